#include "roadtest/sensors/town_scene.hpp"

#include "scene/ground.hpp"
#include "scene/road_surfaces.hpp"

namespace roadtest {

TownScene::TownScene(const Map& map) : map_(map), terrain_(std::make_shared<const Terrain>(map)) {
  MeshBuilder builder;
  add_ground(map_, *terrain_, builder);
  roads_ = std::make_unique<const StaticLayer>(builder.chunks());
}

const StaticLayer& TownScene::scenery() const {
  return *scenery_.get([] { return std::make_unique<const StaticLayer>(std::vector<Mesh>{}); });
}

double TownScene::surface_rise(LaneId lane) const { return roadtest::surface_rise(map_, lane); }

}  // namespace roadtest
