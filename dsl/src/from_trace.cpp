#include "roadtest/dsl/from_trace.hpp"

#include <algorithm>
#include <cmath>
#include <vector>

#include <fmt/core.h>

#include "roadtest/base/text.hpp"
#include "roadtest/geometry/units.hpp"
#include "roadtest/map/lane_use.hpp"
#include "roadtest/model/appearance_state.hpp"
#include "roadtest/runner/actor_spec.hpp"
#include "roadtest/runner/place.hpp"
#include "roadtest/runner/recorded_blueprints.hpp"
#include "roadtest/trace/sampler.hpp"
#include "roadtest/trace/summary.hpp"
#include "vocabulary/sensor.hpp"

namespace roadtest {
namespace {

/// Metres from the hero's last position to the goal, so that the agent does not stop short of a recorded
/// crash.
constexpr double goal_overshoot = 50;
/// A hero that never comes within this many metres of a driving lane's centre was recorded on another map.
constexpr double furthest_from_a_lane = 10;

struct Hero {
  ActorId id{};
  std::string name;  ///< The hero's actor name in the generated scenario.
};

Hero choose_hero(const TraceSummary& trace, const std::string& wanted) {
  if (!wanted.empty()) {
    const ActorId id = trace.find(wanted);
    if (trace.actors[index_of(id)].info.kind != ActorKind::vehicle)
      throw InputError(fmt::format("the hero must be a vehicle, and {} is not", wanted));
    return {id, wanted.starts_with("traffic.") ? "hero" : wanted};
  }
  std::vector<std::string> vehicles;
  for (const ActorSummary& actor : trace.actors) {
    if (actor.info.kind == ActorKind::vehicle) vehicles.push_back(actor.info.name);
  }
  for (const std::string usual : {"hero", "ego", "ego_vehicle"}) {
    const auto matches = [&](const ActorSummary& actor) {
      return actor.info.name == usual || actor.info.role == usual;
    };
    if (std::ranges::any_of(trace.actors, matches)) return choose_hero(trace, usual);
  }
  if (vehicles.size() == 1) return choose_hero(trace, vehicles.front());
  throw InputError(vehicles.empty() ? "this trace has no vehicle for an agent to drive"
                                    : "no vehicle is called hero; give --hero one of " + listed(vehicles));
}

/// The hero's recorded drive: its start, end, top speed and the roads that it took, and how things looked.
class RecordedDrive {
 public:
  explicit RecordedDrive(const Map& map) : map_(map) {}

  /// Returns false when the hero is teleported in mid-drive, which no agent could reproduce.
  bool add(const TimedState& now) {
    const Vec3 position = now.state.pose.position;
    if (first_ && is_jump(last_.state.pose.position, position, now.time - last_.time)) {
      if (distance(first_->state.pose.position.xy(), last_.state.pose.position.xy()) > 1) return false;
      first_.reset();  // The hero had not moved yet, so this jump only puts it at its start.
      visits_.clear();
    }
    const std::optional<LanePosition> lane = map_.nearest(position);
    const bool near = lane && distance(lane->centre, position) <= furthest_from_a_lane;
    if (!first_ && !near) return true;
    if (!first_) first_ = now;
    last_ = now;
    top_speed_ = std::max(top_speed_, length(now.state.velocity.xy()));
    if (near) visit(facing(map_, *lane, now.state.forward), now.state.forward);
    return true;
  }

  void observe(const Frame& frame) { appearance_.observe(frame); }

  const AppearanceState& appearance() const { return appearance_; }
  const std::optional<TimedState>& first() const { return first_; }
  const TimedState& last() const { return last_; }
  double top_speed() const { return top_speed_; }

  /// The agent's route: a waypoint on each road after the first, then the goal. Empty if the hero never drove
  /// along a lane.
  std::vector<Waypoint> stops() const {
    std::vector<Waypoint> stops;
    if (visits_.empty()) return stops;
    for (std::size_t i = 1; i + 1 < visits_.size(); ++i) stops.push_back(visits_[i][visits_[i].size() / 2]);
    const Waypoint end = visits_.back().back();
    if (visits_.size() > 1) stops.push_back(end);
    stops.push_back(goal_beyond(end));
    return stops;
  }

 private:
  /// Records a waypoint, unless it is in a junction, where lanes overlap, or on an oncoming lane, which would
  /// send the route round the block.
  void visit(const LanePosition& at, Vec2 heading) {
    constexpr double least_alignment = 0.7;
    constexpr double spacing = 1;
    const Lane& lane = map_.lane(at.waypoint.lane);
    if (lane.junction || dot(at.forward, heading) < least_alignment) return;
    if (visits_.empty() || map_.lane(visits_.back().back().lane).road != lane.road) {
      visits_.push_back({at.waypoint});
    } else if (std::abs(at.waypoint.s - visits_.back().back().s) >= spacing) {
      visits_.back().push_back(at.waypoint);
    }
  }

  /// Chooses a goal by following the lanes from `from` to a little past the recorded vehicle's last position.
  /// A fork is decided by the distance to that position, and then by straightness.
  Waypoint goal_beyond(Waypoint from) const {
    constexpr double stride = 2;
    const ActorState& end = last_.state;
    const double reach = goal_overshoot + distance(map_.pose(from).position, end.pose.position);
    for (int i = 0; i * stride < std::min(reach, 4 * goal_overshoot); ++i) {
      const std::vector<Waypoint> branches = map_.next(from, stride);
      if (branches.empty()) break;
      from = *std::ranges::min_element(branches, {},
                                       [&](Waypoint branch) { return branch_cost(branch.lane, end); });
    }
    return from;
  }

  /// Ranks a lane at a fork; the lowest cost is taken. The cost is the lane's distance from the hero's last
  /// position, capped at 2 m, less a small bonus for straightness.
  double branch_cost(LaneId lane, const ActorState& end) const {
    constexpr double farthest_counted = 2;
    double apart = farthest_counted;
    const auto line = map_.centre_line(lane);
    const auto nearest = map_.follow(map_.position({lane, line.front().s}), end.pose.position, end.forward);
    if (nearest.waypoint.lane == lane)
      apart = std::min(apart, distance(nearest.centre.xy(), end.pose.position.xy()));
    return apart - dot(line.front().forward, line.back().forward) / 10;
  }

  const Map& map_;
  std::optional<TimedState> first_;
  TimedState last_;
  double top_speed_ = 0;
  AppearanceState appearance_;
  std::vector<std::vector<Waypoint>> visits_;  ///< The hero's waypoints, grouped by road, in driving order.
};

RecordedDrive read_drive(ActorId hero, const FromTraceOptions& options, const Map& map) {
  RecordedDrive drive(map);
  const std::unique_ptr<TraceReader> reader = open_trace(options.trace, blueprint_extent);
  while (const Frame* frame = reader->next()) {
    if (frame->time > options.to.value_or(infinity) + same_time) break;
    drive.observe(*frame);
    const bool wanted = frame->time >= options.from.value_or(-infinity) - same_time;
    if (!wanted || index_of(hero) >= frame->actors.size() || !frame->state(hero).present) continue;
    if (!drive.add({frame->time, frame->state(hero)})) break;
  }
  return drive;
}

ScenarioNode autopilot_for(const RecordedDrive& drive, const Map& map) {
  constexpr double least_kmh = 10;
  ScenarioNode agent{
      {"type", "autopilot"},
      {"speed", number_node(std::max(least_kmh, std::ceil(to_kmh(drive.top_speed()))), "km/h")}};
  std::vector<ScenarioNode> stops;
  for (const Waypoint& stop : drive.stops()) stops.push_back(place_node(map, stop));
  if (stops.size() > 1) agent.set("via", ScenarioNode::list({stops.begin(), stops.end() - 1}));
  if (!stops.empty()) agent.set("to", stops.back());
  return agent;
}

/// True if the recorded body is known, and in plan differs from that which the blueprint would spawn.
bool needs_own_size(const ActorInfo& info, const Blueprint& blueprint) {
  constexpr double tolerance = 0.005;
  return info.half_size != Vec3{} && distance(info.half_size.xy(), blueprint.half_size.xy()) > tolerance;
}

ScenarioNode size_node(Vec3 half_size) {
  const auto side = [](double half) { return rounded_node(std::max(2 * half, 0.01), 3, "m"); };
  return ScenarioNode::list({side(half_size.x), side(half_size.y), side(half_size.z)});
}

void add_appearance(ScenarioNode& actor, const ActorAppearance& recorded) {
  if (const std::optional<Colour>& paint = recorded.paint)
    actor.set("colour", ScenarioNode::list({paint->r, paint->g, paint->b}));
  ScenarioNode sensors;
  for (const SensorAttached& sensor : recorded.sensors)
    sensors.set(printable(sensor.spec.name), ScenarioNode(dsl::sensor_node(sensor.spec)));
  if (!recorded.sensors.empty()) actor.set("sensors", sensors);
}

ScenarioNode hero_actor(ActorId id, const ActorInfo& info, const RecordedDrive& drive, const Map& map) {
  ScenarioNode actor;
  const Blueprint* blueprint = recorded_blueprint(info.blueprint);
  const bool is_known = blueprint != nullptr && blueprint->kind == ActorKind::vehicle;
  if (is_known) actor.set("blueprint", blueprint->id);
  if (needs_own_size(info, is_known ? *blueprint : ActorSpec{}.blueprint))
    actor.set("vehicle", ScenarioNode{{"size", size_node(info.half_size)}});
  const ActorState& start = drive.first()->state;
  const Vec3& at = start.pose.position;
  actor.set("at", {{"x", rounded_node(at.x, 3)},
                   {"y", rounded_node(at.y, 3)},
                   {"z", rounded_node(at.z, 3)},
                   {"yaw", rounded_node(to_degrees(start.pose.yaw), 3)}});
  actor.set("speed", rounded_node(std::max(0.0, dot(start.velocity.xy(), start.forward)), 2, "m/s"));
  actor.set("agent", autopilot_for(drive, map));
  add_appearance(actor, drive.appearance().of(id));
  return actor;
}

/// Unless `to` is given, the run lasts a little longer than the recording, for an agent that lags the hero.
double duration_of(const RecordedDrive& drive, const FromTraceOptions& options) {
  constexpr double afterward = 3;
  return drive.last().time - drive.first()->time + (options.to ? 0 : afterward);
}

}  // namespace

ScenarioFromTrace scenario_from_trace(const FromTraceOptions& options, const Map& map) {
  return with_source_location({.file = options.trace.string()}, [&]() -> ScenarioFromTrace {
    const TraceSummary summary = summarize(*open_trace(options.trace, blueprint_extent));
    const Hero hero = choose_hero(summary, options.hero);
    const ActorInfo& info = summary.actors[index_of(hero.id)].info;
    const RecordedDrive drive = read_drive(hero.id, options, map);
    const std::optional<TimedState>& first = drive.first();
    constexpr double shortest = 0.001;
    if (!first || drive.last().time - first->time < shortest) {
      throw InputError(fmt::format("{} is not on a road of the map {} from {:g} s to {:g} s", hero.name,
                                   map.name(), options.from.value_or(summary.start),
                                   options.to.value_or(summary.end)));
    }
    const ScenarioNode scenario{
        {"name", options.file.stem().string()},
        {"description", "The other actors and the lights follow the recording, and react to nothing."},
        {"map", options.map},
        {"duration", rounded_node(duration_of(drive, options), 3, "s")},
        {"quirks", ScenarioNode::list({"carla_physics"})},
        {"replay",
         {{"file", path_from(options.file, options.trace).string()},
          {"except", ScenarioNode::list({info.name})},
          {"from", rounded_node(first->time, 6, "s")}}},
        {"actors", {{hero.name, hero_actor(hero.id, info, drive, map)}}},
        {"expect", ScenarioNode::list({ScenarioNode{{"no_collision", hero.name}}})}};
    return {scenario, hero.name};
  });
}

}  // namespace roadtest
