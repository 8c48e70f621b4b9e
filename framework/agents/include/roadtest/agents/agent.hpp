#pragma once

#include <memory>
#include <stdexcept>

#include "roadtest/agents/roaming_way.hpp"
#include "roadtest/base/random.hpp"
#include "roadtest/model/search_report.hpp"
#include "roadtest/model/town_view.hpp"
#include "roadtest/world/world.hpp"

namespace roadtest {

class ActorManager;

/// What every agent is constructed from, besides its own options. The town must outlive the agent.
struct AgentContext {
  const TownView& town;
  ActorId vehicle{};
  Random random{1};  ///< The vehicle's own random stream.
  SearchBudget budget;
  /// The run's actor manager, for an agent that commands other actors; null outside a run.
  ActorManager* actors = nullptr;
  RoamingWay way{};  ///< Leads through the scenario's site, if the vehicle has no goal and starts before one.
};

struct LaneChange {
  Side side = Side::left;
  double duration = 2;  ///< How long the lane change takes, in seconds.
  bool forced = false;  ///< True if an autopilot must not wait for a gap. No other agent waits for one.
};

/// Thrown when a user's agent crashes, hangs or gives an invalid answer. Only that agent's case fails.
class AgentFailure : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// The driver of one vehicle. An agent keeps no reference to the world, which is passed to each call.
class Agent {
 public:
  virtual ~Agent() = default;

  /// The control for the coming tick.
  virtual Control run_step(World& world) = 0;

  /// Takes the place of `run_step` on a tick when something else controls the vehicle.
  virtual void observe(World& /*world*/) {}

  /// Shows an outside agent each Frame as the trace has it, before the coming tick's actions change the
  /// world.
  virtual void sense(const World& /*world*/) {}

  /// Plans a route from where the vehicle is, and reports it to the world as an event. With no route the
  /// vehicle stays put, and the agent is done. An agent that was never given a destination roams.
  virtual void set_destination(World& world, Waypoint goal) = 0;

  /// Follows the given route, which must start where the vehicle is, instead of planning one.
  virtual void set_route(World& world, const Route& route) = 0;

  /// Sets the target speed, in m/s.
  virtual void set_speed(double speed) = 0;

  /// Moves to the next lane, then continues to the destination or roams. Throws InputError when there is no
  /// driving lane on that side.
  virtual void change_lane(World& world, const LaneChange& change) = 0;

  /// True once the vehicle has reached the end of its route.
  virtual bool done() const = 0;

  /// An independent copy in the same state, for a copy of the run. Null if the agent cannot be copied.
  virtual std::unique_ptr<Agent> clone() const { return nullptr; }
};

}  // namespace roadtest
