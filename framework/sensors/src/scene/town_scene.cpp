#include "roadtest/sensors/town_scene.hpp"

#include <iterator>
#include <stdexcept>

#include "scene/budget.hpp"
#include "scene/furniture.hpp"
#include "scene/ground.hpp"
#include "scene/scenery.hpp"

namespace roadtest {

TownScene::TownScene(const Map& map) try : map_(map), terrain_(std::make_shared<const Terrain>(map)) {
  std::vector<Mesh> meshes = ground_meshes(map_, *terrain_);
  MeshBuilder furniture(roads::most_triangles(map_));
  scenery::add_furniture(map_, *terrain_, furniture, signal_heads_);
  std::ranges::move(furniture.chunks(), std::back_inserter(meshes));
  roads_ = std::make_unique<const StaticLayer>(std::move(meshes));
} catch (const std::length_error&) {
  // The estimate that comes first leaves out bridges, zebras and objects.
  throw roads::too_many_triangles(map);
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
