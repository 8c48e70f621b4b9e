#include "vocabulary/replaced_agent.hpp"

#include <algorithm>
#include <array>

#include <fmt/core.h>

#include "patch.hpp"
#include "roadtest/agents/basic_agent.hpp"
#include "roadtest/agents/behavior_agent.hpp"
#include "roadtest/agents/constant_velocity_agent.hpp"
#include "roadtest/agents/process_agent.hpp"
#include "roadtest/base/overloaded.hpp"
#include "vocabulary/definitions.hpp"
#include "vocabulary/scalars.hpp"

namespace roadtest::dsl {
namespace {

/// The speed that an agent aims for: none that is known, a fixed one, or one that depends on the limit.
using TargetSpeed = std::variant<std::monostate, double, CruiseRule>;

TargetSpeed target_speed_of(const BasicAgentOptions& options) {
  if (options.planner.follow_speed_limits) return CruiseRule{};
  return options.planner.target_speed;
}

/// The target speed of an agent that has inherited already. An outside agent is not decoded, because its
/// program does not run, and need not exist.
TargetSpeed target_speed_of(const Node& agent, Context& context) {
  const std::string name = type_in(agent);
  constexpr std::array states_its_speed{"process", "python", "walker", "aeb", "null_brake", "null_cruise"};
  if (std::ranges::find(states_its_speed, name) != states_its_speed.end()) {
    if (const Node* stated = stated_speed_of(agent)) return speed().read(*stated, context);
    return name == "process" ? ProcessOptions().speed : TargetSpeed();
  }
  const Overloaded of_driver{
      [](const BasicAgentOptions& options) { return target_speed_of(options); },
      [](const ConstantVelocityOptions& options) { return TargetSpeed(options.basic.planner.target_speed); },
      [](const BehaviorOptions& options) {
        return TargetSpeed(CruiseRule{options.behavior.max_speed, options.behavior.speed_lim_dist});
      },
      [](const AutopilotOptions& options) {
        if (options.speed && options.ignore_speed_limits) return TargetSpeed(*options.speed);
        return TargetSpeed(CruiseRule{.top_speed = options.speed.value_or(infinity)});
      },
      [](const auto& /*handled_above*/) { return TargetSpeed(); },
  };
  return std::visit(of_driver, read_agent(agent, context).driver);
}

/// A null Node if the agent has none.
Node sensing_of(const Node& agent) {
  const Node* replaced = agent.find("replaces");
  const Node inherited = replaced != nullptr ? sensing_of(*replaced) : Node{};
  const Node* own = agent.find("sensing");
  return own != nullptr ? merged_sensing(inherited, *own) : inherited;
}

}  // namespace

void inherit_sensing(Node& agent) {
  const Node sensing = sensing_of(agent);
  if (sensing.is(Node::Kind::null)) return agent.erase("sensing");
  if (const std::string type = type_in(agent); type != "process") {
    sensing.refuse(
        fmt::format(R"(only a process agent can use "sensing", and this one is of type {}; to let it )"
                    "see everything, give it `sensing: null`",
                    type));
  }
  agent.set("sensing", sensing);
}

std::optional<CruiseRule> inherit_from_replaced(Node& agent, Context& context) {
  if (agent.find("replaces") == nullptr) return std::nullopt;
  Node replaced = typed_mapping(*agent.find("replaces"));
  agent.erase("replaces");
  const std::optional<CruiseRule> inherited = inherit_from_replaced(replaced, context);
  for (const char* key : {"to", "via"}) {
    if (agent.find(key) == nullptr && replaced.find(key) != nullptr) agent.set(key, *replaced.find(key));
  }

  TargetSpeed target = inherited ? *inherited : target_speed_of(replaced, context);
  // A Python class that is told no speed chooses its own. Another class can too, and the rest take the limit.
  if (std::holds_alternative<std::monostate>(target) && type_in(replaced) == "python" &&
      type_in(agent) != "python")
    target = CruiseRule{};
  if (chooses_its_speed(agent)) return std::nullopt;
  // A parked actor says nothing of how fast to drive, and an agent that is told 0 would pass by standing
  // still.
  if (const auto* rule = std::get_if<CruiseRule>(&target); rule != nullptr && rule->top_speed > 0)
    return *rule;
  if (const auto* fixed = std::get_if<double>(&target); fixed != nullptr && *fixed > 0)
    agent.set("speed", scalar(fmt::format("{} m/s", *fixed), replaced.origin));
  return std::nullopt;
}

Driver following_speed_limit(const Driver& driver, const CruiseRule& rule) {
  const auto following = [&](AgentFactory make) -> Driver {
    return [make = std::move(make), rule](World& world, const AgentContext& context) {
      return std::make_unique<SpeedLimitFollower>(make(world, context), context.vehicle, rule);
    };
  };
  const Overloaded convert{
      [&](const BasicAgentOptions& options) { return following(factory_of<BasicAgent>(options)); },
      [&](const BehaviorOptions& options) { return following(factory_of<BehaviorAgent>(options)); },
      [&](const ConstantVelocityOptions& options) {
        return following(factory_of<ConstantVelocityAgent>(options));
      },
      [&](const AgentFactory& factory) { return following(factory); },
      [&](AutopilotOptions options) {  // The autopilot reads the limits itself, and ahead of time.
        if (rule.top_speed < infinity) options.speed = rule.top_speed;
        return Driver(options);
      },
      [](const WalkerOptions& options) { return Driver(options); },
  };
  return std::visit(convert, driver);
}

}  // namespace roadtest::dsl
