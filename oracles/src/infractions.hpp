#pragma once

#include <optional>

#include "roadtest/oracles/referees.hpp"

namespace roadtest {

/// The infraction of a vehicle that hit `other`, or else a part of the map.
Infraction collision_with(const Frame& frame, ActorId vehicle, std::optional<ActorId> other);

}  // namespace roadtest
