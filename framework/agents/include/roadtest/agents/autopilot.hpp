#pragma once

#include "roadtest/agents/agent.hpp"
#include "roadtest/agents/agent_options.hpp"

namespace roadtest {

namespace autopilot {
class Driver;
}

class Traffic;

/// A careful driver: the background traffic, and a baseline for other agents. This class is a cheap handle to
/// one vehicle's autopilot, whose state a Traffic owns. The handle lasts until that Traffic is moved or
/// destroyed, and each call throws InputError if the vehicle has no autopilot there.
class Autopilot final : public Agent {
 public:
  Autopilot(Traffic& traffic, ActorId vehicle) : traffic_(&traffic), vehicle_(vehicle) {}

  Control run_step(World& world) override;
  void set_destination(World& world, Waypoint goal) override;
  void set_route(World& world, const Route& route) override;
  void set_speed(double speed) override;
  AutopilotOptions options() const;
  void set_options(const AutopilotOptions& options);
  /// True if that side has a driving lane of the same direction, which `change_lane` needs.
  bool has_lane_on(const World& world, Side side);
  /// Changes lane once the target lane has a gap, or at once with `forced` or `ignore_vehicles`.
  void change_lane(World& world, const LaneChange& change) override;
  bool done() const override;

 private:
  autopilot::Driver driver() const;

  Traffic* traffic_;
  ActorId vehicle_;
};

}  // namespace roadtest
