#pragma once

#include "roadtest/sensors/mesh_builder.hpp"

namespace roadtest::shapes {

enum class BodyStyle : std::uint8_t {
  saloon,
  coupe,
  hatchback,
  suv,
  pick_up,
  taxi,
  police_car,
  van,
  minibus,
  ambulance,
  bus,
  train,  ///< Or a tram.
  lorry,
  fire_engine,
  bicycle,
  motorcycle,
};

// Each shape is drawn in metres, at about the usual size of its style and in the proportions of `size`.

/// Any style from `saloon` to `ambulance`.
void add_car(MeshBuilder& builder, BodyStyle style, Vec3 size);
void add_bus(MeshBuilder& builder, Vec3 size);
void add_lorry(MeshBuilder& builder, Vec3 size);
void add_fire_engine(MeshBuilder& builder, Vec3 size);

}  // namespace roadtest::shapes
