#pragma once

#include "roadtest/sensors/camera.hpp"
#include "roadtest/sensors/mesh_builder.hpp"

/// A small scene whose pictures have closed forms.
namespace roadtest::yard {

inline constexpr Surface asphalt{Tag::road, Material::asphalt, {110, 110, 110}};
inline constexpr Surface line{Tag::road_line, Material::marking, {240, 240, 240}};
inline constexpr Surface facade{Tag::building, Material::facade, {200, 170, 140}};
inline constexpr Surface bodywork{Tag::car, Material::gloss, {}, Lamp::none, true};

inline void add_ground(MeshBuilder& builder, const Surface& surface = asphalt, Vec3 centre = {}) {
  builder.quad(centre + Vec3{-2000, -2000, 0}, centre + Vec3{2000, -2000, 0}, centre + Vec3{2000, 2000, 0},
               centre + Vec3{-2000, 2000, 0}, {0, 0, 1}, surface);
}

inline Mesh car_mesh() {
  MeshBuilder builder;
  builder.box({.centre = {0, 0, 0.75}, .half_size = {2, 1, 0.75}}, bodywork);
  return builder.mesh();
}

inline std::vector<Mesh> street_meshes() {
  MeshBuilder builder;
  add_ground(builder);
  builder.quad({0, -2.1, 0}, {90, -2.1, 0}, {90, -1.9, 0}, {0, -1.9, 0}, {0, 0, 1}, line);
  builder.box({.centre = {24, 12, 4.5}, .half_size = {6, 3, 4.5}}, facade);
  builder.box({.centre = {20, -6, 0.05}, .half_size = {20, 1.5, 0.05}},
              {Tag::sidewalk, Material::paving, {170, 170, 160}});
  builder.ellipsoid({30, -10, 4}, {3, 3, 3}, 8, {Tag::vegetation, Material::foliage, {70, 120, 50}});
  return builder.chunks();
}

/// A street along x with a house, a tree, a street lamp and a red car.
struct Street {
  StaticLayer layer{street_meshes(), {{8, -4, 7}}};
  Mesh car = car_mesh();
  Scene scene{
      .layers = {&layer},
      .instances = {
          {.mesh = &car, .transform = {.position = {14, 2, 0}}, .id = 0x1234, .paint = {200, 20, 20}}}};
};

inline Image picture(const Scene& scene, const CameraOptions& options, const Mount& mount,
                     VectorWidth vectors = VectorWidth::widest) {
  Image image;
  Camera(options, vectors).render(scene, transform_of(mount), image);
  return image;
}

}  // namespace roadtest::yard
