#include "roadtest/suites/route_file.hpp"

#include <cmath>
#include <set>

#include <fmt/core.h>
#include <pugixml.hpp>

#include "roadtest/base/encoding.hpp"
#include "roadtest/base/files.hpp"
#include "roadtest/base/text.hpp"
#include "roadtest/geometry/units.hpp"

namespace roadtest {
namespace {

constexpr std::size_t max_file_bytes = 16'000'000;
constexpr std::size_t max_routes = 2000;
constexpr std::size_t max_key_points = 5000;
constexpr std::size_t max_hazards = 1000;
constexpr double max_coordinate = 1e8;

class RouteFile {
 public:
  explicit RouteFile(const std::filesystem::path& file)
      : name_(file), text_(read_text_file(file, max_file_bytes)) {
    const pugi::xml_parse_result parsed =
        document_.load_buffer(text_.data(), text_.size(), pugi::parse_default, pugi::encoding_utf8);
    if (!parsed) {
      throw InputError(position(parsed.offset), fmt::format("the XML is malformed or cut short: {}",
                                                            lower_case(parsed.description())));
    }
  }

  std::vector<ListedRoute> routes() const {
    const pugi::xml_node root = document_.document_element();
    if (!root.child("route")) refuse(root, fmt::format("<{:.40}> holds no <route>", root.name()));
    std::vector<ListedRoute> routes;
    std::set<std::string> names;
    for (const pugi::xml_node node : children(root, "route", max_routes)) {
      routes.push_back(route_of(node));
      if (!routes.back().fault && !names.insert(routes.back().name()).second)
        refuse(node, fmt::format("there is already a route {}", routes.back().name()));
    }
    return routes;
  }

 private:
  ListedRoute route_of(pugi::xml_node node) const {
    const pugi::xml_node list = node.child("waypoints");
    const char* town = node.attribute("map") && !node.attribute("town") ? "map" : "town";
    ListedRoute route{.id = printable(trimmed(node.attribute("id").value())),
                      .town = printable(trimmed(node.attribute(town).value())),
                      .format = list ? LeaderboardRules::v2_0 : LeaderboardRules::v1_0,
                      .source = position(node)};
    try {
      text(node, "id");
      text(node, town);
      for (const pugi::xml_node point :
           list ? children(list, "position", max_key_points) : children(node, "waypoint", max_key_points)) {
        route.key_points.push_back({point_of(point)});
        if (point.attribute("yaw")) route.key_points.back().yaw = from_degrees(number(point, "yaw"));
      }
      if (route.key_points.size() < 2) refuse(node, "a route needs at least two key points");
      for (const pugi::xml_node hazard : children(node.child("scenarios"), "scenario", max_hazards))
        route.hazards.push_back(hazard_of(hazard));
    } catch (const InputError& error) {
      route.fault = error.diagnostic();
    }
    return route;
  }

  Hazard hazard_of(pugi::xml_node node) const {
    const pugi::xml_node trigger = node.child("trigger_point");
    if (!trigger) refuse(node, "<scenario> has no <trigger_point>");
    Hazard hazard{text(node, "name"), text(node, "type"), point_of(trigger)};
    for (const pugi::xml_node child : node.children()) {
      if (const pugi::xml_attribute value = child.attribute("value"))
        hazard.values[child.name()] = trimmed(value.value());
    }
    return hazard;
  }

  std::vector<pugi::xml_node> children(pugi::xml_node parent, const char* name, std::size_t limit) const {
    const std::vector<pugi::xml_node> found(parent.children(name).begin(), parent.children(name).end());
    if (found.size() > limit)
      refuse(found[limit], fmt::format("too many <{}>: the limit is {}", name, limit));
    return found;
  }

  Vec3 point_of(pugi::xml_node node) const {
    return {number(node, "x"), number(node, "y"), number(node, "z")};
  }

  std::string text(pugi::xml_node node, const char* attribute) const {
    const std::string_view value = trimmed(node.attribute(attribute).value());
    if (value.empty()) refuse(node, fmt::format("<{}> has no {}", node.name(), attribute));
    if (has_invalid_bytes(value) || printable(value) != value)
      refuse(node, fmt::format("its {} is not text in UTF-8", attribute));
    return std::string(value);
  }

  double number(pugi::xml_node node, const char* attribute) const {
    const std::string written = text(node, attribute);
    const std::optional<double> value = parse_number(written);
    if (!value || std::abs(*value) > max_coordinate)
      refuse(node, fmt::format("{}=\"{:.40}\" is not a number such as -12.5", attribute, written));
    return *value;
  }

  SourcePosition position(std::ptrdiff_t offset) const {
    if (offset < 0) return {.file = name_};
    return position_in(name_, text_, std::min(static_cast<std::size_t>(offset), text_.size()));
  }
  SourcePosition position(pugi::xml_node node) const { return position(node.offset_debug() - 1); }

  [[noreturn]] void refuse(pugi::xml_node node, std::string message) const {
    throw InputError(position(node), std::move(message));
  }

  std::string name_;
  std::string text_;
  pugi::xml_document document_;
};

}  // namespace

std::string ListedRoute::map() const {
  constexpr std::string_view layered = "_Opt";
  return town.substr(0, town.size() - (town.ends_with(layered) ? layered.size() : 0));
}

std::vector<ListedRoute> read_route_file(const std::filesystem::path& file) {
  return RouteFile(file).routes();
}

}  // namespace roadtest
