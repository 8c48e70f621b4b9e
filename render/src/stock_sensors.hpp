#pragma once

#include <vector>

#include "roadtest/model/actor.hpp"
#include "roadtest/model/sensor_spec.hpp"

/// The sensors that are rendered for an actor that carries none, and the places of the views.
namespace roadtest::render {

/// One of each type, the most usual first. The lidars turn once in each `step`.
std::vector<SensorOptions> stock_sensors(double step);

/// Behind the actor and above it.
Mount chase_mount(const ActorInfo& actor);
/// Straight down, with the actor heading up the picture.
Mount top_mount(const ActorInfo& actor);

}  // namespace roadtest::render
