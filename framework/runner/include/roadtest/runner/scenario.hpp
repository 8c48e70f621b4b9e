#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "roadtest/model/expression.hpp"
#include "roadtest/runner/action.hpp"
#include "roadtest/runner/actor_spec.hpp"
#include "roadtest/runner/check.hpp"
#include "roadtest/runner/measures.hpp"
#include "roadtest/runner/town.hpp"
#include "roadtest/runner/trace_follower.hpp"
#include "roadtest/walkers/walk_planner.hpp"

namespace roadtest {

/// Seeded actors in the background. They are named `traffic.vehicle.N` and `traffic.walker.N`.
struct TrafficSpec {
  std::size_t vehicles = 0;
  std::size_t walkers = 0;
  double cross_factor = 0;  ///< The probability that a walker may cross the road anywhere.
  SourcePosition source{};
};

namespace story {
struct Storyboard;
}

/// Actions that are carried out when a condition comes to hold.
struct EventSpec {
  std::string name;  ///< Unique among the scenario's events.
  Condition when;
  std::vector<Action> actions;
  bool optional = false;  ///< True if the case can pass although this event never fires.
  SourcePosition source{};
  double delay = 0;        ///< Seconds from the condition to the actions.
  std::int64_t times = 1;  ///< The most times that the event fires.
};

/// Makes the state in which one run evaluates the scenario's expressions and hooks.
using InterpreterFactory = std::function<std::unique_ptr<Interpreter>(const OracleContext&)>;

/// The description of a run. It is const data: any number of runs and threads may share it.
struct Scenario {
  std::shared_ptr<const Town> town;
  std::uint64_t seed = 1;
  double step = 0.05;
  double duration = 60;
  std::optional<Condition> end_when{};
  double friction = 1;  ///< The coefficient between tyres and road.
  std::optional<Weather> weather{};
  bool scenery = true;  ///< Whether sensors see generated buildings and trees.
  Quirks quirks{};
  SearchBudget route_budget{};
  SearchBudget walk_budget = roadtest::walk_budget;

  std::vector<std::pair<SignalId, LightState>> held_lights{};
  std::vector<ActorSpec> actors{};  ///< Actors get their ids in the order of their names.
  TrafficSpec traffic{};
  std::optional<ReplayOptions> replay{};  ///< Actors and lights that follow a recording.
  std::vector<EventSpec> events{};
  /// Further actors, and what they do. A run that has a storyboard does not end when its actors arrive.
  std::shared_ptr<const story::Storyboard> storyboard{};
  std::vector<Check> checks{};
  std::vector<MeasureSpec> measures{};
  std::vector<std::string> under_test{};  ///< The names of the actors whose agent `--agent` chose.
  InterpreterFactory interpreter{};       ///< Empty when no expression or hook needs an interpreter.

  bool judges(const ActorInfo& actor) const {
    return std::ranges::any_of(checks, [&](const Check& check) { return check.judges(actor); });
  }
  /// The first tick at or after the duration, allowing for rounding.
  std::int64_t last_tick() const { return static_cast<std::int64_t>(std::ceil(duration / step - 1e-6)); }
};

}  // namespace roadtest
