#include "generate/streets.hpp"

#include <algorithm>
#include <cmath>

#include "roadtest/geometry/angle.hpp"
#include "roadtest/geometry/units.hpp"

namespace roadtest {
namespace {

constexpr double kerb_radius = 6;
/// From the end of a junction's arm to the middle of its crosswalk.
constexpr double crosswalk_setback = crosswalk_width / 2 + 0.5;

/// A lane where it meets a junction.
struct Port {
  LaneEnd end;
  DraftLane lane;
  Vec2 position;
  Vec2 forward;
};

/// The lanes of an arm that lead into the junction, or out of it, from the centre outward.
std::vector<Port> ports(const Draft& draft, const Arm& arm, bool incoming) {
  const DraftRoad& road = draft.roads[arm.road - 1];
  const double s = arm.end == End::start ? 0 : road.length();
  const CurvePoint tip = record_at(road.plan_view(), s).at(s);
  const bool forward = incoming == (arm.end == End::end);
  const Vec2 travel = forward ? tip.forward : -tip.forward;
  const Vec2 outward = draft.left_hand_traffic ? -right_of(travel) : right_of(travel);

  std::vector<Port> found;
  double edge = 0;
  for (const DraftLane& lane : forward ? road.sections.front().forward : road.sections.front().backward) {
    found.push_back({{arm.road, arm.end, forward, static_cast<int>(found.size()) + 1},
                     lane,
                     tip.position + outward * (edge + lane.width.a / 2),
                     travel});
    edge += lane.width.a;
  }
  return found;
}

/// Straight on, or the widest quarter circle that fits, with a straight for what is left over.
std::vector<Bend> bends_between(const Port& from, const Port& to) {
  const double ahead = dot(from.forward, to.position - from.position);
  const double aside = cross(from.forward, to.position - from.position);
  if (dot(from.forward, to.forward) > 0.5) return {{ahead, 0}};
  const double radius = std::min(ahead, std::abs(aside));
  std::vector<Bend> bends{{ahead - radius, 0},
                          {radius * pi / 2, std::copysign(1 / radius, aside)},
                          {std::abs(aside) - radius, 0}};
  std::erase_if(bends, [](const Bend& bend) { return bend.length < 1e-6; });
  return bends;
}

void connect(const Draft& draft, DraftJunction& junction, const Port& from, const Port& to) {
  const DraftLane lane{from.lane.type, from.lane.width};
  junction.connectors.push_back({{.id = 100 * junction.id + static_cast<int>(junction.connectors.size()) + 1,
                                  .start = from.position,
                                  .heading = angle_of(from.forward),
                                  .bends = bends_between(from, to),
                                  .speed_limit = draft.roads[from.end.road - 1].speed_limit,
                                  .sections = {{.forward = {lane}}}},
                                 from.end,
                                 to.end});
}

/// Every lane goes straight on, or round a corner. Otherwise a turn is made from the lane on that side.
void connect_arms(const Draft& draft, DraftJunction& junction, const Arm& from, const Arm& to,
                  bool only_way) {
  std::vector<Port> in = ports(draft, from, true);
  std::vector<Port> out = ports(draft, to, false);
  for (auto* side : {&in, &out})
    std::erase_if(*side, [](const Port& port) { return port.lane.type != LaneType::driving; });
  const double turn = cross(in.front().forward, out.front().forward);
  if (only_way || std::abs(turn) < 0.5) {
    for (std::size_t i = 0; i < std::min(in.size(), out.size()); ++i) connect(draft, junction, in[i], out[i]);
  } else if ((turn < 0) == draft.left_hand_traffic) {
    connect(draft, junction, in.back(), out.back());
  } else {
    connect(draft, junction, in.front(), out.front());
  }
}

void furnish(Draft& draft, int junction, const Arm& arm) {
  DraftRoad& road = draft.roads[arm.road - 1];
  const bool at_end = arm.end == End::end;
  const auto back_from_tip = [&](double by) { return at_end ? road.length() - by : by; };
  (at_end ? road.end_junction : road.start_junction) = junction;
  if (arm.crosswalk) road.crosswalks.push_back(back_from_tip(crosswalk_setback));
  if (!arm.signal) return;
  const int id = 10 * junction + arm.number;
  road.signals.push_back(
      {id, *arm.signal, back_from_tip(arm.crosswalk ? crosswalk_setback + stop_line_gap : 1), at_end});
  if (arm.signal == SignalKind::light) draft.controllers.push_back({id, {id}, junction});
}

}  // namespace

std::vector<DraftLane> carriageway(int lanes, double lane_width) {
  std::vector<DraftLane> side(lanes, {LaneType::driving, {.a = lane_width}, MarkType::broken});
  side.back().outer_mark = MarkType::solid;
  return side;
}

DraftSection street_section(const StreetStyle& style) {
  std::vector<DraftLane> side = carriageway(style.lanes, style.lane_width);
  if (style.parking) {
    side.back().outer_mark = MarkType::none;
    side.push_back({LaneType::parking, {.a = parking_width}, MarkType::solid});
  }
  if (style.sidewalks) {
    side.back().outer_mark = MarkType::curb;
    side.push_back({LaneType::sidewalk, {.a = sidewalk_width}});
  }
  return {0, side, side, style.lanes > 1 ? MarkType::solid_solid : MarkType::broken};
}

double junction_reach(const StreetStyle& style) { return style.lanes * style.lane_width + kerb_radius; }

void add_junction(Draft& draft, int id, std::span<const Arm> arms) {
  DraftJunction junction{id};
  for (const Arm& from : arms) {
    for (const Arm& to : arms) {
      if (&from != &to) connect_arms(draft, junction, from, to, arms.size() == 2);
    }
    furnish(draft, id, from);
  }
  for (std::size_t i = 0; i < arms.size(); ++i) {
    const Arm& kerbside = arms[(i + (draft.left_hand_traffic ? 1 : arms.size() - 1)) % arms.size()];
    const Port from = ports(draft, arms[i], true).back();
    if (from.lane.type == LaneType::sidewalk)
      connect(draft, junction, from, ports(draft, kerbside, false).back());
  }
  draft.junctions.push_back(std::move(junction));
}

}  // namespace roadtest
