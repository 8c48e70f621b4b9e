#pragma once

#include <optional>
#include <span>

#include "roadtest/runner/actor_manager.hpp"

namespace roadtest {

/// Reports an actor's paint and sensors. Throws InputError for a sensor that `validate` refuses.
void equip(ActorManager& actors, ActorId actor, std::span<const SensorSpec> sensors,
           std::optional<Colour> colour = {});

/// Starts the clocks and histories of an actor's sensors anew, if a Frame has already shown them.
void restart_sensors(World& world, ActorId actor);

}  // namespace roadtest
