#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "guide.hpp"
#include "measurements.hpp"

/// The two lines of each tick, as docs/own-agent.md gives them.
namespace roadtest::process {

/// Writes what a driver sees.
class Observer {
 public:
  explicit Observer(ActorId vehicle) : vehicle_(vehicle) {}

  /// With its newline. It lasts until the next call.
  std::string_view line(const World& world, const Guide& guide, const Measurements& measured,
                        double target_speed);

 private:
  void write_ego(const World& world, const Measurements& measured);
  void write_route(const World& world, const Guide& guide);
  void write_points(std::span<const RoutePoint> route);
  void write_actors(const World& world);
  void write_body(const Frame& frame, ActorId actor);
  void write(std::string_view before, double value);

  ActorId vehicle_;
  std::string text_;
  std::vector<Vec2> points_;
  std::string points_text_;
  std::vector<ActorId> near_;
  std::vector<std::string> identities_;  ///< By ActorId: the keys that never change, as JSON.
};

/// Throws AgentFailure, with what the program did wrong: "answered ...".
Control read_control(std::string_view line);

}  // namespace roadtest::process
