#pragma once

#include <memory>
#include <span>
#include <string>
#include <string_view>

#include "roadtest/model/actor.hpp"
#include "roadtest/world/vehicle.hpp"

namespace roadtest {

/// A type of actor that can be spawned, with CARLA's id and size.
struct Blueprint {
  std::string id;
  ActorKind kind = ActorKind::vehicle;
  Vec3 half_size;
  /// A vehicle's dynamics. If null, the default car's physics is scaled to `half_size`.
  std::shared_ptr<const VehicleModel> model;
};

/// The default physics, with the axles, the mass and all the forces scaled to a box of this size.
VehiclePhysics physics_for_size(Vec3 half_size);

/// All blueprints, sorted by id.
std::span<const Blueprint> blueprints();

/// Throws InputError, with a suggestion, for an unknown id.
const Blueprint& find_blueprint(std::string_view id);

}  // namespace roadtest
