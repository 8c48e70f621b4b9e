#include <algorithm>

#include "map_limits.hpp"
#include "read.hpp"
#include "roadtest/base/text.hpp"
#include "roadtest/geometry/units.hpp"

namespace roadtest {
namespace {

/// RoadRunner writes a speed sign as an object named like `Speed_30` or `SpeedLimit30Assembly`, in km/h.
std::optional<SignalRecord> as_speed_sign(const Element& object) {
  const std::string name = lower_case(object.text("name"));
  if (!name.starts_with("speed_") && !name.starts_with("speedlimit")) return std::nullopt;
  constexpr std::string_view digits = "0123456789";
  const std::size_t first = name.find_first_of(digits);
  if (first == std::string::npos) return std::nullopt;
  const std::string number = name.substr(first, name.find_first_not_of(digits, first) - first);
  const double kmh = parse_number(number).value_or(0);
  if (kmh == 0) return std::nullopt;
  return SignalRecord{.signal = {.id = std::string(object.text("id")),
                                 .name = std::string(object.text("name")),
                                 .type = "274",
                                 .kind = SignalKind::speed_limit,
                                 .speed_limit = from_kmh(kmh),
                                 .placement = read_placement(object),
                                 .subtype = number,
                                 .country = "OpenDRIVE",
                                 .value = kmh,
                                 .unit = "km/h",
                                 .height = object.number("height", 0),
                                 .width = object.number("width", 0),
                                 .z_offset = object.number("zOffset", 0),
                                 .heading_offset = object.number("hdg", 0)},
                      .infer_orientation = true};
}

std::vector<Corner> read_outline(const Element& outline) {
  std::vector<Corner> corners;
  for (const Element& corner : outline.children("cornerRoad")) {
    corners.push_back(
        {true, {corner.number("s"), corner.number("t"), corner.number("dz", 0)}, corner.number("height", 0)});
  }
  for (const Element& corner : outline.children("cornerLocal")) {
    corners.push_back(
        {false, {corner.number("u"), corner.number("v"), corner.number("z", 0)}, corner.number("height", 0)});
  }
  constexpr double same_corner = 1e-6;
  if (corners.size() > 1 && distance(corners.front().at, corners.back().at) < same_corner) corners.pop_back();
  return corners;
}

RepeatRecord read_repeat(const Element& repeat, const ObjectMeasures& object) {
  const auto measures = [&](double s, const std::string& end) {
    const auto number = [&](const char* name, double fallback) {
      return repeat.number((name + end).c_str(), fallback);
    };
    const double diameter = 2 * number("radius", 0);
    return ObjectMeasures{s,
                          number("t", object.t),
                          number("zOffset", object.z_offset),
                          diameter > 0 ? diameter : number("length", object.length),
                          diameter > 0 ? diameter : number("width", object.width),
                          number("height", object.height)};
  };
  const double s = repeat.number("s", object.s);
  return {measures(s, "Start"), measures(s + repeat.extent("length", map_limits::road_length), "End"),
          std::max(0.0, repeat.number("distance", 0))};
}

ObjectRecord read_object(const Element& object, bool crosswalk) {
  const double diameter = 2 * object.number("radius", 0);
  const auto size = [&](const char* attribute) {
    const double written = object.number(attribute, 0);
    return written > 0 ? written : std::max(diameter, 0.0);
  };
  ObjectRecord record{.where = object.offset(),
                      .id = std::string(object.text("id")),
                      .name = std::string(object.text("name")),
                      .type = std::string(object.text("type")),
                      .crosswalk = crosswalk,
                      .measures = {object.number("s"), object.number("t", 0), object.number("zOffset", 0),
                                   size("length"), size("width"), object.number("height", 0)},
                      .heading = object.number("hdg", 0)};
  for (const Element& parent : {object, object.child("outlines")}) {
    for (const Element& outline : parent.children("outline")) {
      if (auto corners = read_outline(outline); !corners.empty())
        record.outlines.push_back(std::move(corners));
    }
  }
  for (const Element& repeat : object.children("repeat")) {
    record.repeats.push_back(read_repeat(repeat, record.measures));
  }
  return record;
}

/// True for flat object types, although some exporters give them a height for rendering.
bool is_paint(const std::string& type) {
  return type == "roadmark" || type == "parkingspace" || type == "patch" || type == "roadsurface";
}

bool is_crosswalk(const Element& object, const std::string& type) {
  if (type == "crosswalk") return true;
  // A sign or a lamp may be named after the crosswalk beside it.
  const bool has_outline = object.child("outline") || object.child("outlines");
  return has_outline && lower_case(object.text("name")).find("crosswalk") != std::string::npos;
}

}  // namespace

void read_objects(const Element& road, RoadRecord& record) {
  for (const Element& object : road.child("objects").children("object")) {
    if (auto sign = as_speed_sign(object)) record.signals.push_back(std::move(*sign));
    const std::string type = lower_case(object.text("type"));
    const bool crosswalk = is_crosswalk(object, type);
    if (crosswalk || !is_paint(type)) record.objects.push_back(read_object(object, crosswalk));
  }
}

}  // namespace roadtest
