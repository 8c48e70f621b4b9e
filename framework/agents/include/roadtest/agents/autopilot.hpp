#pragma once

#include <memory>
#include <optional>

#include "roadtest/agents/agent.hpp"
#include "roadtest/agents/traffic.hpp"

namespace roadtest {

namespace autopilot {
class Driver;
}

struct AutopilotOptions {
  std::optional<double> speed;  ///< An upper bound in m/s; it keeps to the speed limit in any case.
  double headway = 1.2;         ///< Seconds behind the vehicle ahead, on top of `min_gap`.
  double min_gap = 2.5;         ///< Metres between bodies, at rest; never under 0.5.
  bool overtakes = true;        ///< Whether it changes lane to pass what is slow or stands in its way.

  /// These make an adversary of it.
  bool ignore_traffic_lights = false;
  bool ignore_stop_signs = false;
  bool ignore_speed_limits = false;  ///< It then drives at `speed`, if that is given.
  bool ignore_vehicles = false;      ///< It neither follows them nor gives way.
  bool ignore_walkers = false;

  double share_of_limit = 1;  ///< What it takes each speed limit for.
};

/// A careful driver: the background traffic, and a baseline for other agents.
class Autopilot : public Agent {
 public:
  Autopilot(World& world, const AgentContext& context, Traffic& traffic,
            const AutopilotOptions& options = {});
  ~Autopilot() override;

  Control run_step(World& world) override;
  void set_destination(World& world, Waypoint goal) override;
  void set_route(World& world, const Route& route) override;
  void set_speed(double speed) override;
  void set_options(const AutopilotOptions& options);
  /// Whether a driving lane on that side goes its way, as `change_lane` needs.
  bool has_lane_on(const World& world, Side side);
  /// It waits for a gap in that lane first, unless it ignores vehicles.
  void change_lane(World& world, const LaneChange& change) override;
  bool done() const override;

 private:
  std::unique_ptr<autopilot::Driver> driver_;
};

}  // namespace roadtest
