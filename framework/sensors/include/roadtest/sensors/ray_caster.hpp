#pragma once

#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "roadtest/sensors/scene.hpp"

namespace roadtest {

struct Ray {
  Vec3 origin;
  Vec3 direction;  ///< A unit vector.
  double range = infinity;
};

struct RayHit {
  double distance = 0;
  Vec3 normal;  ///< The triangle's, a unit vector.
  Tag tag = Tag::none;
  const Instance* instance = nullptr;  ///< Null for a static layer.
};

/// What a cast leaves out.
struct RayFilter {
  std::optional<ActorId> ignored{};
  bool only_actors = false;
};

/// Casts rays in a Scene. They pass through markings, the backs of triangles and the surface that they start
/// on, but never between neighbouring triangles. Of equally near triangles, the first in the Scene's order is
/// hit.
///
/// A caster indexes each instance's mesh when a ray first comes near it, so each thread needs its own. The
/// scene must outlive it, unchanged.
class RayCaster {
 public:
  explicit RayCaster(const Scene& scene, const RayFilter& filter = {});
  explicit RayCaster(Scene&& scene, const RayFilter& filter = {}) = delete;
  RayCaster(RayCaster&& other) noexcept;
  ~RayCaster();

  /// The nearest hit, as in CARLA's `project_point`.
  std::optional<RayHit> cast(const Ray& ray);
  /// Overwrites `hits` with what `cast` gives for each direction. It is several times as fast where
  /// successive directions lie close together.
  void cast(Vec3 origin, std::span<const Vec3> directions, double range,
            std::vector<std::optional<RayHit>>& hits);
  /// The first contact of a sphere whose centre moves along the ray, with a triangle that faces the ray's
  /// origin. The distance is the centre's, and 0 if the sphere touches from the start.
  std::optional<RayHit> sweep_sphere(const Ray& ray, double radius);

 private:
  struct State;

  std::unique_ptr<State> state_;
};

}  // namespace roadtest
