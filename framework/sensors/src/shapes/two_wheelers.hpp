#pragma once

#include "shapes/people.hpp"

namespace roadtest::shapes {

/// `crank` is the direction of the right pedal, as seen from the side.
void add_bicycle(MeshBuilder& builder, Vec3 size, Vec2 crank, const Outfit& rider);
void add_motorcycle(MeshBuilder& builder, Vec3 size, const Outfit& rider);

/// Draws a rider's clothes, whose surfaces have the tag `rider` and take no paint.
Outfit random_rider(Random& random);

}  // namespace roadtest::shapes
