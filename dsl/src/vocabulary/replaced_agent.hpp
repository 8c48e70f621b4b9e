#pragma once

#include <optional>

#include "roadtest/agents/speed_limit_follower.hpp"
#include "roadtest/runner/actor_spec.hpp"
#include "vocabulary/decoder.hpp"

/// What an agent takes from the one under its key `replaces`.
namespace roadtest::dsl {

/// Adds the replaced agent's `to`, `via` and speed to an agent's mapping, unless it has its own. If that
/// speed depends on the speed limit, it is returned as a rule. Throws InputError.
std::optional<CruiseRule> inherit_from_replaced(Node& agent, Context& context);

/// The same driver, with its target speed set by the rule.
Driver following_speed_limit(const Driver& driver, const CruiseRule& rule);

}  // namespace roadtest::dsl
