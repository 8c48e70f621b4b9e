#include "roadtest/dsl/from_trace.hpp"

#include <algorithm>
#include <cmath>
#include <vector>

#include <fmt/format.h>

#include "roadtest/base/text.hpp"
#include "roadtest/dsl/compose.hpp"
#include "roadtest/geometry/units.hpp"
#include "roadtest/runner/place.hpp"
#include "roadtest/runner/recorded_blueprints.hpp"
#include "roadtest/trace/sampler.hpp"
#include "roadtest/trace/summary.hpp"

namespace roadtest {
namespace {

/// How far the goal lies beyond the hero's last place, so that what ended the recording is no arrival.
constexpr double run_out = 50;
/// In metres from a driving lane's centre. A hero that is never nearer was recorded on another map.
constexpr double furthest_from_a_lane = 10;

struct Hero {
  ActorId id{};
  std::string name;  ///< In the scenario.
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
    const auto is_it = [&](const ActorSummary& actor) {
      return actor.info.name == usual || actor.info.role == usual;
    };
    if (std::ranges::any_of(trace.actors, is_it)) return choose_hero(trace, usual);
  }
  if (vehicles.size() == 1) return choose_hero(trace, vehicles.front());
  throw InputError(vehicles.empty() ? "this trace has no vehicle to hand to an agent"
                                    : "no vehicle is called hero; give --hero one of " + listed(vehicles));
}

/// What the hero did, as far as an agent needs to know.
class Journey {
 public:
  explicit Journey(const Map& map) : map_(map) {}

  /// False once the hero has been put elsewhere, which no agent could follow.
  bool add(const TimedState& now) {
    const Vec3 position = now.state.pose.position;
    if (first_ && is_jump(last_.state.pose.position, position, now.time - last_.time)) {
      if (distance(first_->state.pose.position.xy(), last_.state.pose.position.xy()) > 1) return false;
      first_.reset();  // It only waited there to be placed.
      visits_.clear();
    }
    const std::optional<LanePosition> lane = map_.nearest(position);
    const bool near = lane && distance(lane->centre, position) <= furthest_from_a_lane;
    if (!first_ && !near) return true;
    if (!first_) first_ = now;
    last_ = now;
    top_speed_ = std::max(top_speed_, length(now.state.velocity.xy()));
    if (near) visit(*lane, now.state.forward);
    return true;
  }

  const std::optional<TimedState>& first() const { return first_; }
  const TimedState& last() const { return last_; }
  double top_speed() const { return top_speed_; }

  /// One on each road between the first and the last, and then the goal. Empty if it kept to no lane.
  std::vector<Waypoint> stops() const {
    std::vector<Waypoint> stops;
    if (visits_.empty()) return stops;
    for (std::size_t i = 1; i + 1 < visits_.size(); ++i) stops.push_back(visits_[i][visits_[i].size() / 2]);
    const Waypoint end = visits_.back().back();
    if (visits_.size() > 1) stops.push_back(end);
    stops.push_back(beyond(end));
    return stops;
  }

 private:
  /// Lanes overlap in junctions, and a place on an oncoming lane would send the route round the block.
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

  /// Of the ways on, the one that passes nearest to where the hero was last seen, and then the straightest.
  Waypoint beyond(Waypoint from) const {
    constexpr double stride = 2;
    const ActorState& end = last_.state;
    const double reach = run_out + distance(map_.pose(from).position, end.pose.position);
    for (int i = 0; i * stride < std::min(reach, 4 * run_out); ++i) {
      const std::vector<Waypoint> ways = map_.next(from, stride);
      if (ways.empty()) break;
      from = *std::ranges::min_element(ways, {}, [&](Waypoint way) { return misfit(way.lane, end); });
    }
    return from;
  }

  double misfit(LaneId lane, const ActorState& end) const {
    constexpr double on_it = 2;
    double apart = on_it;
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
  std::vector<std::vector<Waypoint>> visits_;  ///< For each road in turn, its places there.
};

Journey journey_of(ActorId hero, const Reenactment& options, const Map& map) {
  Journey journey(map);
  const std::unique_ptr<TraceReader> reader = open_trace(options.trace);
  while (const Frame* frame = reader->next()) {
    if (frame->time > options.to.value_or(infinity) + same_time) break;
    const bool wanted = frame->time >= options.from.value_or(-infinity) - same_time;
    if (!wanted || index_of(hero) >= frame->actors.size() || !frame->state(hero).present) continue;
    if (!journey.add({frame->time, frame->state(hero)})) break;
  }
  return journey;
}

std::string agent_of(const Journey& journey, const Map& map) {
  constexpr double least_kmh = 10;
  std::string yaml = fmt::format("      type: autopilot\n      speed: {} km/h\n",
                                 std::max(least_kmh, std::ceil(to_kmh(journey.top_speed()))));
  const std::vector<Waypoint> stops = journey.stops();
  if (stops.size() > 1) yaml += "      via:\n";
  for (const Waypoint& stop : stops)
    yaml += fmt::format("      {} {}\n", &stop == &stops.back() ? "to:" : "  -", yaml_place(map, stop));
  return yaml;
}

std::string start_of(const ActorInfo& info, const ActorState& state) {
  const Blueprint* blueprint = recorded_blueprint(info.blueprint);
  const bool usable = blueprint != nullptr && blueprint->kind == ActorKind::vehicle;
  const Vec3& at = state.pose.position;
  return fmt::format("{}    at: {{x: {:.3f}, y: {:.3f}, z: {:.3f}, yaw: {:.3f}}}\n    speed: {:.2f} m/s\n",
                     usable ? fmt::format("    blueprint: {}\n", blueprint->id) : "", at.x, at.y, at.z,
                     to_degrees(state.pose.yaw), std::max(0.0, dot(state.velocity.xy(), state.forward)));
}

/// With no end given, an agent that is a little behind the hero has time to finish what it is doing.
double duration_of(const Journey& journey, const Reenactment& options) {
  constexpr double afterward = 3;
  return journey.last().time - journey.first()->time + (options.to ? 0 : afterward);
}

constexpr std::string_view outline = R"(name: {name}
description: The others and the lights follow the recording, and react to nothing.
map: {map}
duration: {duration:.3f} s
replay:
  file: {trace}
  except: [{recorded}]
  from: {from:.6f} s
actors:
  {hero}:
{start}    agent:
{agent}expect:
  - no_collision: {hero}
)";

}  // namespace

ReenactedScenario scenario_from_trace(const Reenactment& options, const Map& map) {
  return with_source_location({.file = options.trace.string()}, [&]() -> ReenactedScenario {
    const TraceSummary summary = summarize(*open_trace(options.trace));
    const Hero hero = choose_hero(summary, options.hero);
    const ActorInfo& info = summary.actors[index_of(hero.id)].info;
    const Journey journey = journey_of(hero.id, options, map);
    const std::optional<TimedState>& first = journey.first();
    constexpr double shortest = 0.001;
    if (!first || journey.last().time - first->time < shortest) {
      throw InputError(fmt::format("{} is not on a road of the map {} from {:g} s to {:g} s", hero.name,
                                   map.name(), options.from.value_or(summary.start),
                                   options.to.value_or(summary.end)));
    }
    using fmt::arg;
    return {fmt::format(outline, arg("name", yaml_text(options.file.stem().string())),
                        arg("map", options.map), arg("duration", duration_of(journey, options)),
                        arg("trace", yaml_text(path_from(options.file, options.trace).string())),
                        arg("recorded", yaml_text(info.name)), arg("from", first->time),
                        arg("hero", yaml_text(hero.name)), arg("start", start_of(info, first->state)),
                        arg("agent", agent_of(journey, map))),
            hero.name};
  });
}

}  // namespace roadtest
