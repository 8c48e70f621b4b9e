#include "scene/scenery.hpp"

#include "scene/scenery/countryside.hpp"
#include "scene/scenery/streets.hpp"

namespace roadtest::scenery {
namespace {

std::uint64_t seed_of(const Map& map) {
  std::uint64_t seed = map.lanes().size();
  for (const Road& road : map.roads()) seed += static_cast<std::uint64_t>(std::llround(road.length));
  return seed;
}

}  // namespace

void add_scenery(const Map& map, const Terrain& terrain, MeshBuilder& builder,
                 std::vector<Vec3>& street_lamps) {
  Site site(map, terrain, Random::stream(seed_of(map), "scenery"), builder);
  const std::vector<Roadside> roadsides = find_roadsides(map, site.lanes());
  // What must be at the road's edge comes first, and then what only fills the space that is left.
  for (const Roadside& roadside : roadsides) {
    site.try_bridge_rail(roadside);
    if (roadside.kind() == RoadsideKind::street)
      add_street_lamps(roadside, site, street_lamps);
    else
      add_road_barrier(roadside, site);
  }
  for (const Roadside& roadside : roadsides) {
    if (roadside.kind() == RoadsideKind::street) add_frontage(roadside, site);
  }
  for (const Roadside& roadside : roadsides) {
    if (roadside.kind() == RoadsideKind::street)
      add_back_lots(roadside, site);
    else
      add_countryside(roadside, site);
  }
}

}  // namespace roadtest::scenery
