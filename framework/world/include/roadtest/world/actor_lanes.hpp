#pragma once

#include "roadtest/map/map.hpp"
#include "roadtest/model/actor.hpp"

namespace roadtest {

/// The lane types that an actor of this kind is matched to.
constexpr LaneTypes lanes_for(ActorKind kind) {
  return kind == ActorKind::vehicle ? driving_lanes : LaneTypes::all();
}

}  // namespace roadtest
