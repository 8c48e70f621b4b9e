#pragma once

#include "roadtest/geometry/vector.hpp"

/// Trigonometry that gives the same bits on every machine. The C library's last digit varies with its version
/// and with the processor, so any value that reaches a Frame must use these functions instead.
namespace roadtest {

/// The unit vector (cos angle, sin angle).
Vec2 direction(double angle);

/// The angle from the x axis to `v`, in [-pi, pi]; 0 for the zero vector.
double angle_of(Vec2 v);

/// The signed angle from `a` to `b`, in [-pi, pi], positive to the right.
inline double angle_between(Vec2 a, Vec2 b) { return angle_of({dot(a, b), cross(a, b)}); }

/// `angle` wrapped into [-pi, pi].
double wrapped(double angle);

}  // namespace roadtest
