#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "measurements.hpp"
#include "plan_tracker.hpp"

/// The JSON lines exchanged with a driver program on each tick, as specified in docs/own-agent.md.
namespace roadtest::process {

/// Formats the observation that a driver program is sent on each tick.
class ObservationWriter {
 public:
  explicit ObservationWriter(ActorId vehicle) : vehicle_(vehicle) {}

  /// This tick's observation, with its newline. The view lasts until the next call.
  std::string_view line(const World& world, const PlanTracker& tracker, const Measurements& measured,
                        double target_speed);

 private:
  void write_ego(const World& world, const Measurements& measured);
  void write_route(const World& world, const PlanTracker& tracker);
  void write_points(std::span<const RoutePoint> route);
  void write_actors(const World& world);
  void write_body(const Frame& frame, ActorId actor);
  void write(std::string_view before, double value);

  ActorId vehicle_;
  std::string text_;
  std::vector<Vec2> points_;
  std::string points_text_;
  std::vector<ActorId> near_;
  std::vector<std::string> identities_;  ///< By ActorId: each actor's name, kind and blueprint, as JSON.
};

/// Parses a program's answer. Throws AgentFailure, with a message that begins "answered", if it is invalid.
Control read_control(std::string_view line);

}  // namespace roadtest::process
