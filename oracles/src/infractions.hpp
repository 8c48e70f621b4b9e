#pragma once

#include <optional>

#include "roadtest/oracles/referees.hpp"

namespace roadtest {

/// The infraction for a collision with `other`, or with a part of the map if `other` is empty.
Infraction collision_with(const Frame& frame, ActorId vehicle, std::optional<ActorId> other);

}  // namespace roadtest
