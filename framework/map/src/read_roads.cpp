#include <algorithm>

#include "left_out.hpp"
#include "map_limits.hpp"
#include "read.hpp"
#include "roadtest/base/text.hpp"

namespace roadtest {
namespace {

/// Reads a piecewise cubic profile, which is zero before its first record.
Profile read_profile(const Element& parent, const char* name, double factor) {
  Profile profile;
  for (const Element& record : parent.children(name)) {
    profile.push_back(read_cubic(record, record.number("s"), factor));
  }
  sort_by_s(profile);
  constexpr double rounding = 1e-3;
  if (profile.empty() || profile.front().s > rounding) profile.insert(profile.begin(), Cubic{});
  return profile;
}

std::optional<End> read_contact(const Element& element) {
  const auto word = element.choice("contactPoint", {"start", "end"});
  if (!word) return std::nullopt;
  return *word == 0 ? End::start : End::end;
}

std::optional<RoadLink> read_link(const Element& link) {
  if (!link.has("elementId") || link.text("elementId") == "-1") return std::nullopt;
  if (link.has("elementS")) {
    link.warn("a link into the middle of a road (a virtual junction) is not followed");
    return std::nullopt;
  }
  const bool to_junction = link.choice("elementType", {"road", "junction"}) == 1;
  // A junction has no ends, and exporters write anything as its contact point.
  return RoadLink{.where = link.offset(),
                  .to_junction = to_junction,
                  .id = link.required_text("elementId"),
                  .contact = to_junction ? std::nullopt : read_contact(link)};
}

RoadRecord read_road(const Element& road) {
  // The nested aggregate names its type: otherwise GCC 12 destroys it twice when a later member throws.
  RoadRecord record{.where = road.offset(),
                    .road = Road{.id = road.required_text("id"),
                                 .name = std::string(road.text("name")),
                                 .length = road.extent("length", map_limits::road_length),
                                 .left_hand_traffic = road.choice("rule", {"RHT", "LHT"}) == 1},
                    .predecessor = read_link(road.child("link").child("predecessor")),
                    .successor = read_link(road.child("link").child("successor"))};
  if (road.text("junction") != "-1") record.junction = road.text("junction");
  record.shape = {.plan_view = read_plan_view(road, record.road.length),
                  .elevation = read_profile(road.child("elevationProfile"), "elevation", 1),
                  .lane_offset = read_profile(road.child("lanes"), "laneOffset", -1)};
  for (const Element& type : road.children("type")) {
    record.speeds.push_back(read_speed(type.child("speed"), type.number("s", 0)));
  }
  sort_by_s(record.speeds);
  record.sections = read_sections(road, record.road.length);
  read_signals(road, record);
  read_objects(road, record);
  return record;
}

std::optional<int> read_sequence(const Element& controller) {
  return controller.has("sequence") ? std::optional(controller.integer("sequence")) : std::nullopt;
}

JunctionRecord read_junction(const Element& junction) {
  JunctionRecord record{.where = junction.offset(), .id = junction.required_text("id")};
  for (const Element& connection : junction.children("connection")) {
    if (connection.text("type") == "virtual" || junction.text("type") == "virtual" ||
        !connection.has("incomingRoad")) {
      continue;
    }
    const char* onward = connection.has("linkedRoad") ? "linkedRoad" : "connectingRoad";
    ConnectionRecord& added = record.connections.emplace_back(
        ConnectionRecord{connection.offset(), connection.required_text("incomingRoad"),
                         connection.required_text(onward), read_contact(connection)});
    added.id = connection.text("id");
    for (const Element& link : connection.children("laneLink")) {
      added.lanes.emplace_back(link.integer("from"), link.integer("to"));
    }
  }
  for (const Element& priority : junction.children("priority")) {
    if (priority.has("high") && priority.has("low")) {
      record.priorities.push_back(
          {priority.offset(), priority.required_text("high"), priority.required_text("low")});
    } else {
      priority.warn("a <priority> that does not name both `high` and `low` is left out");
    }
  }
  for (const Element& section : junction.children("roadSection")) {
    record.crossing.push_back({section.offset(), section.required_text("roadId"), section.number("sStart"),
                               section.number("sEnd")});
  }
  for (const Element& controller : junction.children("controller")) {
    record.controllers.emplace_back(controller.required_text("id"), read_sequence(controller));
  }
  return record;
}

ControllerRecord read_controller(const Element& controller) {
  ControllerRecord record{controller.offset(), controller.required_text("id"),
                          read_sequence(controller).value_or(0)};
  for (const Element& control : controller.children("control")) {
    record.signals.push_back(control.required_text("signalId"));
  }
  return record;
}

}  // namespace

Cubic read_cubic(const Element& element, double s, double factor) {
  return {s, factor * element.number("a"), factor * element.number("b", 0), factor * element.number("c", 0),
          factor * element.number("d", 0)};
}

MapRecords read_records(const Element& root) {
  MapRecords records{.geo_reference =
                         std::string(trimmed(root.child("header").child("geoReference").content()))};
  for (const Element& road : root.children("road")) records.roads.push_back(read_road(road));
  if (records.roads.empty()) root.fail("the map has no <road>");
  for (const Element& junction : root.children("junction"))
    records.junctions.push_back(read_junction(junction));
  for (const Element& controller : root.children("controller")) {
    records.controllers.push_back(read_controller(controller));
  }
  warn_of_left_out_parts(root);
  return records;
}

}  // namespace roadtest
