#pragma once

#include <filesystem>
#include <memory>
#include <string>
#include <vector>

#include "roadtest/agents/agent.hpp"
#include "roadtest/geometry/units.hpp"

namespace roadtest {

/// Rises when a line changes in a way that could break a driver. New keys do not count.
inline constexpr int process_protocol_version = 1;

struct ProcessOptions {
  std::vector<std::string> command;  ///< The program and its arguments. No shell reads them.
  std::filesystem::path folder;      ///< Where it runs; the present folder when empty.
  double timeout = 10;               ///< Seconds of wall time for each answer.
  double speed = from_kmh(20);       ///< What the program is asked to drive at.
};

/// A program that drives: each tick it reads one JSON line and writes one. docs/own-agent.md has the keys.
/// The program and all that it started end with the agent.
class ProcessAgent : public Agent {
 public:
  /// Starts the program. Throws InputError when it cannot be found or run.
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
  /// Whether it has come within 1 m of its goal, or has no route there.
  bool done() const override;

 private:
  struct State;

  std::unique_ptr<State> state_;
};

}  // namespace roadtest
