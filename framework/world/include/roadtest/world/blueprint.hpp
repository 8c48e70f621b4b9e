#pragma once

#include <span>
#include <string>
#include <string_view>

#include "roadtest/model/actor.hpp"

namespace roadtest {

/// A kind of actor that can be spawned, under CARLA's id and with CARLA's size.
struct Blueprint {
  std::string id;
  ActorKind kind = ActorKind::vehicle;
  Vec3 half_size;
};

/// Sorted by id.
std::span<const Blueprint> blueprints();

/// Throws InputError, with a suggestion, for an unknown id.
const Blueprint& find_blueprint(std::string_view id);

}  // namespace roadtest
