#include <algorithm>
#include <array>

#include <fmt/format.h>

#include "findings.hpp"
#include "motion.hpp"
#include "roadtest/oracles/lane_keeping.hpp"
#include "subjects.hpp"
#include "wording.hpp"

namespace roadtest {
namespace {

/// A step may skip this many short lane sections.
constexpr int most_links = 3;

/// One corner of a vehicle, and the lane that it belongs to until it leaves over a mark that it may cross.
struct Corner {
  std::optional<LanePosition> position;
  std::optional<LaneId> home;
  bool was_inside = false;
  /// It came out of a junction, or started, in another lane than the vehicle's centre, and may go back.
  bool astray = false;
};

struct Outline {
  std::optional<Vec2> centre;
  std::array<Corner, 4> corners;
};

bool leads_to(const Map& map, LaneId from, LaneId to, std::vector<LaneId> Lane::* links, int most) {
  if (from == to) return true;
  return most > 0 && std::ranges::any_of(map.lane(from).*links, [&](LaneId next) {
           return leads_to(map, next, to, links, most - 1);
         });
}

/// The lane that carries `home` on, in the same section as `lane`.
std::optional<LaneId> continuation(const Map& map, LaneId home, LaneId lane) {
  if (home == lane) return home;
  const Lane& here = map.lane(lane);
  for (int links = 0; links <= most_links; ++links) {
    const auto continues = [&](LaneId id) {
      return map.lane(id).section == here.section && (leads_to(map, home, id, &Lane::successors, links) ||
                                                      leads_to(map, home, id, &Lane::predecessors, links));
    };
    if (continues(lane)) return lane;
    const std::vector<LaneId>& lanes = map.road(here.road).lanes;
    if (const auto found = std::ranges::find_if(lanes, continues); found != lanes.end()) return *found;
  }
  return std::nullopt;
}

/// The next lane that has a width, on the way across a section.
LaneId next_toward(const Map& map, LaneId from, Waypoint to) {
  constexpr double no_width = 0.01;
  const int goal = map.lane(to.lane).number;
  for (Waypoint at{from, to.s};;) {
    const Lane& lane = map.lane(at.lane);
    const auto next = map.beside(at, (goal > lane.number) == lane.with_s ? Side::left : Side::right);
    if (!next || next->lane == to.lane) return to.lane;
    at = *next;
    if (map.width(at) > no_width) return at.lane;
  }
}

/// How far a point lies beyond one edge of a lane; negative on the lane's side of it.
double beyond(const LaneEdges& edges, Side side, Vec2 point) {
  const Vec2 rightward = normalized(edges.right.xy() - edges.left.xy());
  return side == Side::left ? dot(edges.left.xy() - point, rightward)
                            : dot(point - edges.right.xy(), rightward);
}

class SolidLineJudge final : public CopyableExpectation<SolidLineJudge> {
 public:
  SolidLineJudge(const NoSolidLineCrossing& options, const Map& map)
      : map_(&map), subjects_(options.actor, {ActorKind::vehicle}), tolerance_(options.tolerance) {}

  void observe(const FrameContext& now) override {
    const Frame& frame = now.frame;
    const double elapsed = frame.time - std::exchange(time_, frame.time);
    for (const ActorId vehicle : subjects_.update(frame)) {
      if (findings_.has_failed()) return;
      Outline& outline = outlines_[vehicle];
      const Box body = frame.body(vehicle);
      const bool is_present = frame.state(vehicle).present;
      if (!is_present || (outline.centre && jumped(*outline.centre, body.centre.xy(), elapsed))) outline = {};
      if (!is_present) continue;
      outline.centre = body.centre.xy();
      const std::array<Vec2, 4> points = corners(body);
      for (std::size_t i = 0; i < points.size(); ++i) move(frame, vehicle, outline.corners[i], points[i]);
    }
  }

  Verdict conclude(const FrameContext& end) override {
    const Frame& last = end.frame;
    if (subjects_.empty()) return subjects_.never_appeared(last);
    return findings_.verdict(fmt::format("{} crossed no solid line", subjects_.who(last)));
  }

 private:
  void move(const Frame& frame, ActorId vehicle, Corner& corner, Vec2 point) {
    const ActorState& state = frame.state(vehicle);
    corner.position = match_to_lane(*map_, corner.position, with_z(point, state.pose.position.z),
                                    state.forward, roadway_lanes);
    if (!corner.position || map_->lane(corner.position->waypoint.lane).junction) return corner.home.reset();

    const Waypoint under = corner.position->waypoint;
    if (corner.home) corner.home = continuation(*map_, *corner.home, under.lane);
    if (!corner.home)
      corner = {.position = corner.position, .home = under.lane, .was_inside = false, .astray = true};

    // At a coarse step it can pass whole lanes, and each one's marks count.
    while (!stays_home(frame, vehicle, corner, point) && corner.home != under.lane) {
      corner.home = next_toward(*map_, *corner.home, under);
      const bool has_arrived = corner.home == under.lane;
      corner.was_inside = !has_arrived || std::abs(corner.position->offset) <= corner.position->width / 2;
      if (has_arrived) return;
    }
  }

  /// Judges the marks of the corner's own lane.
  bool stays_home(const Frame& frame, ActorId vehicle, Corner& corner, Vec2 point) {
    const Waypoint home{*corner.home, corner.position->waypoint.s};
    const LaneEdges edges = map_->edges(home);
    const Vec2 centre = frame.body(vehicle).centre.xy();

    bool is_inside = true;
    bool is_astray = false;
    for (const Side side : {Side::left, Side::right}) {
      const double over = beyond(edges, side, point);
      const bool leads_back = corner.astray && beyond(edges, side, centre) > 0;
      const bool is_barred = !leads_back && map_->mark(home, side).solid;
      is_astray = is_astray || leads_back;
      is_inside = is_inside && over <= (is_barred ? tolerance_ : 0);
      if (is_barred && corner.was_inside) judge(frame, vehicle, home, side, over);
    }
    corner.astray = is_astray;
    corner.was_inside = is_inside;
    return is_inside;
  }

  void judge(const Frame& frame, ActorId vehicle, Waypoint home, Side side, double over) {
    findings_.note(tolerance_ - over);
    if (over <= tolerance_ || findings_.has_failed()) return;
    const Lane& lane = map_->lane(home.lane);
    findings_.fail(moment_of(frame, vehicle),
                   fmt::format("{} went {} over the solid line on the {} of lane {} of road {}; expected {}",
                               called(frame, vehicle), metres(over), side == Side::left ? "left" : "right",
                               lane.number, map_->road(lane.road).id,
                               tolerance_ > 0 ? "at most " + metres(tolerance_) : "it to stay inside"));
  }

  const Map* map_;
  Subjects subjects_;
  double tolerance_;
  double time_ = 0;
  PerActor<Outline> outlines_;
  Findings findings_;
};

}  // namespace

std::unique_ptr<Expectation> expect(const NoSolidLineCrossing& options, const OracleContext& context) {
  require(context, &TraceChannels::bodies, "no_solid_line_crossing");
  return std::make_unique<SolidLineJudge>(options, context.town.map());
}

}  // namespace roadtest
