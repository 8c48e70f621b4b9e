#pragma once

#include <memory>
#include <span>
#include <string>
#include <string_view>

#include "roadtest/model/actor.hpp"
#include "roadtest/world/vehicle.hpp"

namespace roadtest {

/// A kind of actor that can be spawned, under CARLA's id and with CARLA's size.
struct Blueprint {
  std::string id;
  ActorKind kind = ActorKind::vehicle;
  Vec3 half_size;
  /// How a vehicle drives. One without it gets a car's physics, scaled to its size.
  std::shared_ptr<const VehicleModel> model;
};

/// The default physics, with the axles, the mass and all the forces scaled to a box of this size.
VehiclePhysics physics_for_size(Vec3 half_size);

/// Sorted by id.
std::span<const Blueprint> blueprints();

/// Throws InputError, with a suggestion, for an unknown id.
const Blueprint& find_blueprint(std::string_view id);

}  // namespace roadtest
