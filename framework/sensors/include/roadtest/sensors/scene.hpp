#pragma once

#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "roadtest/base/lazy.hpp"
#include "roadtest/geometry/bounds_tree.hpp"
#include "roadtest/model/actor.hpp"
#include "roadtest/model/weather.hpp"
#include "roadtest/sensors/mesh.hpp"
#include "roadtest/sensors/transform.hpp"

namespace roadtest {

class Bvh;

/// Triangles that never move, in the world's axes. Any number of threads may share a layer.
class StaticLayer {
 public:
  /// `street_lamps` are the points from which the layer's lamps light the ground at night.
  explicit StaticLayer(std::vector<Mesh> meshes, std::vector<Vec3> street_lamps = {});

  std::span<const Mesh> meshes() const { return meshes_; }
  /// The meshes' bounds in plan view, by their index.
  const BoundsTree& tree() const { return tree_; }
  std::span<const Vec3> street_lamps() const { return street_lamps_; }
  /// The index for rays, which is built at the first call.
  const Bvh& bvh() const;

 private:
  std::vector<Mesh> meshes_;
  BoundsTree tree_;
  std::vector<Vec3> street_lamps_;
  mutable Lazy<std::shared_ptr<const Bvh>> bvh_;
};

/// A mesh that moves or changes its lamps: an actor, or the head of a traffic light.
struct Instance {
  const Mesh* mesh = nullptr;
  Transform transform;
  std::optional<ActorId> actor{};
  std::uint32_t id = 0;  ///< What an instance camera and a semantic lidar report; 0 for all but actors.
  Vec3 velocity{};
  LampMask lit = 0;  ///< With `Lamp::head`, the instance also lights the road before its mesh.
  Colour paint{};
};

/// All that sensors can see at one instant. It owns no triangles.
struct Scene {
  std::vector<const StaticLayer*> layers;
  std::vector<Instance> instances;
  Weather weather = default_weather();
  double time = 0;
};

/// True if street lamps and automatic headlamps are on in this weather.
bool is_dark(const Weather& weather);

}  // namespace roadtest
