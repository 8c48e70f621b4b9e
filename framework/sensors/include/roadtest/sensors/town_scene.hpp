#pragma once

#include <memory>
#include <span>
#include <vector>

#include "roadtest/map/map.hpp"
#include "roadtest/sensors/scene.hpp"

namespace roadtest {

class Terrain;

/// The part of a traffic light that has its lamps, in the world's axes.
struct SignalHead {
  SignalId signal{};
  Mesh mesh;
};

/// A map's triangles. Get it from `town.derived<TownScene>()`, which builds it once.
class TownScene {
 public:
  /// Throws InputError for a map that needs too many triangles, or has too many roads in one place.
  explicit TownScene(const Map& map);

  /// What the map holds: roads with their marks, sidewalks, signs, poles and objects, and the terrain.
  const StaticLayer& roads() const { return *roads_; }
  /// The generated buildings, walls, fences, trees and street lamps, which are built at the first call.
  const StaticLayer& scenery() const;
  std::span<const SignalHead> signal_heads() const { return signal_heads_; }
  /// How far the lane's surface is drawn above the map's: a kerb's height, or 0.
  double surface_rise(LaneId lane) const;

 private:
  Map map_;
  std::shared_ptr<const Terrain> terrain_;
  std::vector<SignalHead> signal_heads_;
  std::unique_ptr<const StaticLayer> roads_;
  mutable Lazy<std::unique_ptr<const StaticLayer>> scenery_;
};

}  // namespace roadtest
