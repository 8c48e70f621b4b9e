#include "roadtest/sensors/scene.hpp"

#include <utility>

namespace roadtest {

StaticLayer::StaticLayer(std::vector<Mesh> meshes, std::vector<Vec3> street_lamps)
    : meshes_(std::move(meshes)), street_lamps_(std::move(street_lamps)) {
  std::vector<Bounds> plans;
  for (const Mesh& mesh : meshes_) plans.push_back({mesh.bounds.low.xy(), mesh.bounds.high.xy()});
  tree_ = BoundsTree(plans);
}

bool is_dark(const Weather& weather) {
  constexpr double dusk = 2;  // The sun's altitude, in degrees.
  return weather.sun_altitude_angle < dusk;
}

}  // namespace roadtest
