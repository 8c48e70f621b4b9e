#pragma once

#include <filesystem>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "roadtest/agents/agent.hpp"
#include "roadtest/geometry/units.hpp"

namespace roadtest {

/// The protocol's version, raised for any change that could break a driver program. A new key does not raise
/// it.
inline constexpr int process_protocol_version = 1;

/// The standard deviations of a sensor's errors.
struct SensorNoise {
  double position = 0;  ///< In metres, on each axis.
  double speed = 0;     ///< In m/s, on each horizontal axis.
  double yaw = 0;       ///< In radians.
};

/// The limits of the sensor through which a program sees other actors.
struct Sensing {
  double range = 100;      ///< Metres from the vehicle's centre.
  double fov = 2 * pi;     ///< The whole horizontal angle about the vehicle's heading, in radians.
  bool occlusion = false;  ///< Whether bodies, the map's objects and roads hide what is behind them.
  double latency = 0;      ///< In seconds. It is rounded up to whole ticks.
  SensorNoise noise;
  double dropout = 0;  ///< The probability that an actor in view is missed, for each actor on each tick.
};

struct ProcessOptions {
  std::vector<std::string> command;  ///< The program and its arguments, not passed through a shell.
  std::filesystem::path folder;      ///< The program's working directory; the current one when empty.
  double timeout = 10;               ///< Seconds of wall time allowed for each answer.
  double speed = from_kmh(20);       ///< The target speed that the program is told, in m/s.
  std::optional<Sensing> sensing{};  ///< With none, the program is told the true state of all actors nearby.
};

/// An agent that is an external program, which reads one JSON line and writes one on each tick; see
/// docs/own-agent.md. Destroying the agent ends the program and its child processes.
class ProcessAgent : public Agent {
 public:
  /// Starts the program. Throws InputError when the program cannot be found or run.
  ProcessAgent(World& world, const AgentContext& context, const ProcessOptions& options);
  ~ProcessAgent() override;
  ProcessAgent(const ProcessAgent&) = delete;
  ProcessAgent& operator=(const ProcessAgent&) = delete;

  /// Throws AgentFailure when the program ends, takes too long, or answers with anything but a control.
  Control run_step(World& world) override;
  void observe(World& world) override;
  void sense(const World& world) override;
  void set_destination(World& world, Waypoint goal) override;
  void set_route(World& world, const Route& route) override;
  void set_speed(double speed) override;
  void change_lane(World& world, const LaneChange& change) override;
  /// True once the vehicle has come within 1 m of its goal, or has no route there.
  bool done() const override;

 private:
  struct State;

  std::unique_ptr<State> state_;
};

}  // namespace roadtest
