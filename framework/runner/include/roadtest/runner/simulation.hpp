#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "roadtest/runner/scenario.hpp"
#include "roadtest/world/world.hpp"

namespace roadtest {

class Stage;

/// A scenario in motion, one tick at a time:
///
///     Simulation simulation(scenario);
///     while (!simulation.over()) simulation.step();
class Simulation {
 public:
  /// Places the actors and plans their routes. The scenario must outlive this. Throws InputError for what
  /// cannot be placed.
  explicit Simulation(const Scenario& scenario);
  ~Simulation();
  Simulation(const Simulation&) = delete;
  Simulation& operator=(const Simulation&) = delete;

  /// Between steps, a caller may drive any actor that has no agent.
  World& world() { return world_; }
  const Frame& frame() const { return world_.frame(); }

  /// Whether the time is up, `end_when` holds, or every agent that was sent somewhere is done.
  bool over() const;

  /// Throws AgentFailure when an outside agent fails, and InputError when an expression does.
  void step();

  /// The events whose condition held, but whose actions could not be carried out. They count as not fired.
  const std::vector<Outcome>& misfires() const { return misfires_; }

 private:
  void fire_events();
  void fire(const EventSpec& event);

  const Scenario& scenario_;
  std::int64_t last_tick_;
  World world_;
  std::optional<TraceFollower> follower_;
  std::unique_ptr<Stage> stage_;
  std::vector<const EventSpec*> waiting_;
  std::vector<const EventSpec*> due_;
  std::vector<Outcome> misfires_;
};

}  // namespace roadtest
