#pragma once

#include <filesystem>
#include <memory>
#include <string>
#include <vector>

#include "roadtest/agents/agent.hpp"
#include "roadtest/geometry/units.hpp"

namespace roadtest {

/// The protocol's version, raised for any change that could break a driver program. A new key does not raise
/// it.
inline constexpr int process_protocol_version = 1;

struct ProcessOptions {
  std::vector<std::string> command;  ///< The program and its arguments, not passed through a shell.
  std::filesystem::path folder;      ///< The program's working directory; the current one when empty.
  double timeout = 10;               ///< Seconds of wall time allowed for each answer.
  double speed = from_kmh(20);       ///< The target speed that the program is told, in m/s.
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
