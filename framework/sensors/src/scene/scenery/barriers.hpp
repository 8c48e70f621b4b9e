#pragma once

#include "roadtest/sensors/mesh_builder.hpp"

namespace roadtest::scenery {

enum class BarrierKind : std::uint8_t { wall, picket_fence, rail_fence, hedge, guard_rail };

struct Barrier {
  BarrierKind kind = BarrierKind::wall;
  Colour colour;
  double height = 1;
  double thickness = 0.1;
};

inline constexpr Barrier guard_rail{BarrierKind::guard_rail, {176, 180, 184}, 0.78, 0.2};

/// One straight piece between two points on the ground. It reaches a little below them.
void add_barrier(const Barrier& barrier, Vec3 from, Vec3 to, MeshBuilder& builder);

}  // namespace roadtest::scenery
