#pragma once

#include <array>

#include "roadtest/base/random.hpp"
#include "roadtest/sensors/mesh_builder.hpp"
#include "scene/scenery/panel.hpp"

namespace roadtest::scenery {

/// The axes of something that faces a road: x runs along the road, y away from it, and z up.
struct LocalAxes {
  Vec3 origin;
  Vec2 away{0, 1};

  Vec2 along() const { return -right_of(away); }
  Vec3 turned(Vec3 local) const { return with_z(along() * local.x + away * local.y, local.z); }
  Vec3 at(Vec3 local) const { return origin + turned(local); }
  LocalAxes moved(Vec3 local) const { return {at(local), away}; }
  Box box(Vec3 low, Vec3 high) const { return {at(lerp(low, high, 0.5)), along(), (high - low) / 2}; }
  /// The plane through a point that is seen from the road.
  Panel panel(MeshBuilder& builder, Vec3 local) const { return {builder, at(local), -away}; }
};

/// A quadrilateral that is seen from both sides.
void add_sheet(const std::array<Vec3, 4>& corners, const Surface& surface, MeshBuilder& builder);

/// The colour, `factor` times as bright.
Colour shaded(Colour colour, double factor);

template <class Choices>
auto pick(const Choices& choices, Random& random) {
  return choices[random.below(choices.size())];
}

inline bool chance(double probability, Random& random) { return random.uniform() < probability; }

}  // namespace roadtest::scenery
