#pragma once

#include "roadtest/geometry/vector.hpp"

/// Trigonometry from additions and multiplications alone. The C library's last digit varies with its
/// version and with the processor, so anything that reaches a Frame uses these in its place.
namespace roadtest {

/// The cosine and the sine, as a unit vector.
Vec2 direction(double angle);

/// The angle from the x axis to `v`, in [-pi, pi]; 0 for the zero vector.
double angle_of(Vec2 v);

/// The turn from `a` to `b`, in [-pi, pi], positive to the right.
inline double angle_between(Vec2 a, Vec2 b) { return angle_of({dot(a, b), cross(a, b)}); }

/// The same angle in [-pi, pi].
double wrapped(double angle);

}  // namespace roadtest
