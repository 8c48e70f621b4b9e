#include "roadtest/sensors/town_scene.hpp"

#include <iterator>

#include "scene/furniture.hpp"
#include "scene/ground.hpp"
#include "scene/scenery.hpp"

namespace roadtest {

TownScene::TownScene(const Map& map) : map_(map), terrain_(std::make_shared<const Terrain>(map)) {
  std::vector<Mesh> meshes = ground_meshes(map_, *terrain_);
  MeshBuilder furniture;
  scenery::add_furniture(map_, *terrain_, furniture, signal_heads_);
  std::ranges::move(furniture.chunks(), std::back_inserter(meshes));
  roads_ = std::make_unique<const StaticLayer>(std::move(meshes));
}

const StaticLayer& TownScene::scenery() const {
  return *scenery_.get([this] {
    MeshBuilder builder;
    std::vector<Vec3> street_lamps;
    scenery::add_scenery(map_, *terrain_, builder, street_lamps);
    return std::make_unique<const StaticLayer>(builder.chunks(), std::move(street_lamps));
  });
}

double TownScene::surface_rise(LaneId lane) const { return roadtest::surface_rise(map_, lane); }

}  // namespace roadtest
