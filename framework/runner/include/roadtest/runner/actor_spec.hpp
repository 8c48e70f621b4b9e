#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "roadtest/agents/agent.hpp"
#include "roadtest/agents/agent_options.hpp"
#include "roadtest/runner/place.hpp"
#include "roadtest/walkers/walker_options.hpp"
#include "roadtest/world/blueprint.hpp"

namespace roadtest {

/// Makes an agent of your own, for a vehicle that is already in the world.
using AgentFactory = std::function<std::unique_ptr<Agent>(World&, const AgentContext&)>;

using Driver = std::variant<BasicAgentOptions, BehaviorOptions, ConstantVelocityOptions, AutopilotOptions,
                            WalkerOptions, AgentFactory>;

struct AgentSpec {
  Driver driver;
  std::optional<Place> to{};  ///< The goal. With none, a vehicle roams and a walker wanders.
  std::vector<Place> via{};   ///< The places that a vehicle passes on its way to the goal, in order.
  SourcePosition source{};
};

struct ActorSpec {
  std::string name;
  Blueprint blueprint = find_blueprint("vehicle.lincoln.mkz");
  Place at;
  double speed = 0;                  ///< The initial speed, in m/s.
  std::optional<AgentSpec> agent{};  ///< An actor with no agent is scripted: it keeps its speed.
  SourcePosition source{};
  std::vector<SensorSpec> sensors{};
  std::optional<Colour> colour{};
};

}  // namespace roadtest
