#include "html/timeline.hpp"

#include <algorithm>
#include <array>
#include <cmath>

#include <fmt/format.h>

#include "html/curves.hpp"
#include "roadtest/base/overloaded.hpp"
#include "roadtest/oracles/routes.hpp"
#include "roadtest/oracles/walkers.hpp"

namespace roadtest::html {
namespace {

constexpr std::size_t max_listed_events = 400;
constexpr std::size_t max_plans = 24;

template <class... Kinds>
bool is(const Event& event) {
  return (std::holds_alternative<Kinds>(event.what) || ...);
}

bool concerns(const Event& event, std::span<const ActorId> main_actors) {
  return event.actor && std::ranges::find(main_actors, *event.actor) != main_actors.end();
}

/// Up to `most` events that satisfy `wanted` and are nearest to the time `focus`, in order of time.
template <class Predicate>
std::vector<const TimedEvent*> nearest_events(const ReplayData& data, double focus, std::size_t most,
                                              const Predicate& wanted) {
  std::vector<const TimedEvent*> events;
  for (const TimedEvent& entry : data.events) {
    if (wanted(entry)) events.push_back(&entry);
  }
  std::ranges::stable_sort(events, {},
                           [&](const TimedEvent* entry) { return std::abs(entry->time - focus); });
  events.resize(std::min(events.size(), most));
  std::ranges::sort(events);
  return events;
}

std::string search_text(std::string_view what, const SearchReport& report, double metres) {
  if (report.status == SearchStatus::success) return fmt::format("plans a {} of {:.0f} m", what, metres);
  const std::string limit = report.limit ? fmt::format(" ({})", name(*report.limit)) : "";
  return fmt::format("finds no {}: {}{}", what, name(report.status), limit);
}

std::string event_text(const Event& event, const ReplayData& data) {
  const Overloaded words{
      [](const GoalSet& set) { return fmt::format("is sent to ({:.1f}, {:.1f})", set.goal.x, set.goal.y); },
      [](const Route& route) { return search_text("route", route.report, length(route)); },
      [](const Walk& walk) { return search_text("walk", walk.report, length(walk)); },
      [&](const Collision& hit) {
        return "collides with " +
               (hit.other ? data.actor_info.at(index_of(*hit.other)).name : "a part of the map");
      },
      [](const LaneInvasion& invasion) {
        if (invasion.mark == MarkType::none) return std::string("crosses a lane's unmarked edge");
        return fmt::format("crosses a {} mark", name(invasion.mark));
      },
      [](WalkerEvent step) { return std::string(name(step)); },
      [](const Fired& fired) { return fmt::format("\"{}\" fires", fired.name); },
      [](const ActionFailed& failed) {
        return fmt::format("\"{}\" cannot be carried out: {}", failed.event, failed.reason);
      },
      [](const AgentFailed& /*failed*/) { return std::string("stops, because its agent failed"); },
      [](const AgentIdle& agent) {
        return std::string(agent.idle ? "starts without its agent" : "is handed to its agent");
      },
      [](const SensorMounted& sensor) {
        return fmt::format("has a sensor of {:g} m and {:g}°, {:g} s late", sensor.range,
                           to_degrees(sensor.fov), sensor.latency);
      },
      [&](const VisibilityChanged& change) {
        return (change.visibility == Visibility::detected ? "detects " : "loses sight of ") +
               data.actor_info.at(index_of(change.other)).name;
      },
      [](const ActionPending& action) {
        return std::string(action.pending ? "has an action to carry out"
                                          : "has done its part in the meeting");
      },
      [](const StoryTransition& change) {
        const std::string_view verb =
            std::array{"starts", "ends", "is stopped", "is skipped"}.at(index_of(change.transition));
        const std::string_view kind =
            change.kind == ElementKind::maneuver_group ? "maneuver group" : name(change.kind);
        return fmt::format("{} \"{}\" {}", kind, change.name, verb);
      },
      [](const LampSet& set) { return fmt::format("has its {} {}", set.lamp, name(set.mode)); },
      [](const VisibilitySet& set) {
        return std::string(set.sensors ? "shows to sensors" : "is hidden from sensors");
      },
      [](const WeatherSet& /*set*/) { return std::string("the weather is set"); },
      [](const Weather& /*weather*/) { return std::string("the weather is set"); },
      [](const ScenerySet& set) {
        return fmt::format("the scenery is {}", set.shown ? "shown" : "left out");
      },
      [](const PaintSet& /*set*/) { return std::string("is painted"); },
      [](const SensorDetached& sensor) { return "no longer carries the sensor " + sensor.name; },
      [](const SensorAttached& sensor) {
        return fmt::format("carries the {} sensor {}", type_name(sensor.spec.options), sensor.spec.name);
      },
  };
  const std::string who = event.actor ? data.actor_info.at(index_of(*event.actor)).name + " " : "";
  return who + std::visit(words, event.what);
}

Numbers line_of(std::span<const Vec3> points) {
  std::vector<Vec2> plan;
  for (const Vec3& point : points) plan.push_back(point.xy());
  return line_deltas(plan);
}

Numbers line_of(const Map& map, std::span<const RouteLeg> legs) {
  constexpr double spacing = 1;
  std::vector<Vec2> points;
  for (const RouteLeg& leg : legs) {
    const int steps = 1 + static_cast<int>(std::abs(leg.to_s - leg.from_s) / spacing);
    for (int step = 0; step <= steps; ++step) {
      points.push_back(
          map.pose({leg.lane, std::lerp(leg.from_s, leg.to_s, 1.0 * step / steps)}).position.xy());
    }
  }
  return line_deltas(points);
}

/// Encodes a planned goal, route or walk for drawing, together with the oracle's optimal path.
class RouteOverlay {
 public:
  explicit RouteOverlay(const TownView* town) : town_(town) {}

  Json of(const Event& event, const ActorInfo& actor) {
    vehicle_ = VehicleSize::of(actor.half_size);
    return std::visit(*this, event.what);
  }

  Json operator()(const GoalSet& set) const { return {{"goal", line_of({&set.goal, 1})}}; }

  Json operator()(const Route& route) {
    std::vector<Vec3> points;
    for (const RoutePoint& point : route.points) points.push_back(point.pose.position);
    Json plan = planned(route.report, line_of(points), static_cast<double>(route.cost));
    if (town_ == nullptr || !is_on_the_map(route.from) || !is_on_the_map(route.to)) return plan;
    const Map& map = town_->map();
    const Impasses& impasses = town_->derived<ImpasseFinder>().of(vehicle_);
    const LeastRouteCosts& oracle =
        oracles_
            .try_emplace({route.resolution, impasses}, map, town_->route_graph(route.resolution), impasses)
            .first->second;
    if (const auto least = oracle.between(route.from, route.to)) {
      plan["oracle"] = {{"cost", *least}, {"line", line_of(map, oracle.legs_between(route.from, route.to))}};
    }
    return plan;
  }

  Json operator()(const Walk& walk) const {
    Json plan = planned(walk.report, line_of(walk.points), walk.cost);
    if (const auto least = town_ != nullptr ? least_walk(town_->mesh(), walk) : std::nullopt) {
      plan["oracle"] = {{"cost", least->cost}, {"line", line_of(least->points)}};
    }
    return plan;
  }

  template <class Other>
  Json operator()(const Other& /*event*/) const {
    return Json::object();
  }

 private:
  static Json planned(const SearchReport& report, const Numbers& line, double cost) {
    return {{"status", name(report.status)}, {"line", line}, {"cost", cost}};
  }

  /// False for a waypoint on no driving lane, as when a trace is shown on a different map from its own.
  bool is_on_the_map(Waypoint at) const {
    const std::span<const Lane> lanes = town_->map().lanes();
    if (index_of(at.lane) >= lanes.size()) return false;
    const Lane& lane = lanes[index_of(at.lane)];
    return driving_lanes.contains(lane.type) && at.s >= lane.s_min && at.s <= lane.s_max;
  }

  const TownView* town_;
  VehicleSize vehicle_;  ///< Of the event that is being encoded.
  /// By the route graph's resolution and the vehicle's impasses.
  std::map<std::pair<double, Impasses>, LeastRouteCosts> oracles_;
};

}  // namespace

Json events_of(const ReplayData& data, std::span<const ActorId> main_actors, double focus) {
  const auto is_walker = [&](ActorId id) {
    return data.actor_info.at(index_of(id)).kind == ActorKind::walker;
  };
  const auto is_listed = [&](const TimedEvent& entry) {
    const Event& event = entry.event;
    if (is<Weather>(event)) return entry.time > data.samples.front().time;
    if (const auto* change = std::get_if<VisibilityChanged>(&event.what))
      return concerns(event, main_actors) && std::ranges::count(main_actors, change->other) > 0;
    if (!event.actor && is<ActionPending>(event)) return false;
    if (is<PaintSet, SensorAttached, SensorDetached, ScenerySet>(event)) return false;
    const auto* hit = std::get_if<Collision>(&event.what);
    if (hit == nullptr || !event.actor) return !event.actor || concerns(event, main_actors);
    return !(is_walker(*event.actor) && hit->other && is_walker(*hit->other));
  };
  Json events = Json::array();
  for (const TimedEvent* entry : nearest_events(data, focus, max_listed_events, is_listed)) {
    events.push_back(
        {{"time", entry->time}, {"kind", kind_name(entry->event)}, {"text", event_text(entry->event, data)}});
  }
  return events;
}

Json plans_of(const ReplayData& data, std::span<const ActorId> main_actors, double focus,
              const TownView* town) {
  const auto is_plan = [&](const TimedEvent& entry) {
    return is<GoalSet, Route, Walk>(entry.event) && concerns(entry.event, main_actors);
  };
  RouteOverlay overlay(town);
  Json plans = Json::array();
  for (const TimedEvent* entry : nearest_events(data, focus, max_plans, is_plan)) {
    const ActorInfo& actor = data.actor_info.at(index_of(*entry->event.actor));
    Json plan = overlay.of(entry->event, actor);
    plan["time"] = entry->time;
    plan["actor"] = actor.name;
    plans.push_back(std::move(plan));
  }
  return plans;
}

}  // namespace roadtest::html
