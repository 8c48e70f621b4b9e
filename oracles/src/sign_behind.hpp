#pragma once

#include <optional>

#include "roadtest/map/map.hpp"
#include "roadtest/model/actor.hpp"

namespace roadtest {

/// The speed sign that a vehicle must have passed last to be where it is. Null if there is none since the
/// last merge of lanes, before which the vehicle may have been on either.
const Signal* speed_sign_behind(const Map& map, const ActorState& vehicle);

}  // namespace roadtest
