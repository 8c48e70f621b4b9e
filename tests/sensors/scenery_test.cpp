#include <map>
#include <set>

#include <gmock/gmock.h>

#include "paper_class.hpp"
#include "roadtest/sensors/mesh_builder.hpp"
#include "roadtest/sensors/ray_caster.hpp"
#include "town_checks.hpp"

namespace roadtest::scenery_test {
namespace {

using namespace town_checks;

std::vector<Face> scenery_of(const Map& map) {
  const TownScene town(map);
  return faces_of(town.scenery().meshes());
}

void expect_lanes_clear(const Map& map) {
  const std::vector<Face> faces = scenery_of(map);
  EXPECT_GT(faces.size(), 100U);
  EXPECT_EQ(first_on_a_lane(map, faces, LaneTypes::all()), "");
}

void expect_all_static_classes(const Map& map) {
  using enum PaperClass;
  const TownScene town(map);
  std::set<PaperClass> classes;
  for (const auto meshes : {town.roads().meshes(), town.scenery().meshes()}) {
    for (const Face& face : faces_of(meshes)) classes.insert(paper_class_of(face.surface.tag));
  }
  EXPECT_THAT(classes, testing::UnorderedElementsAre(building, fence, other, pole, lane_marking, road,
                                                     sidewalk, vegetation, wall, traffic_sign));
}

/// Under each corner of a facade, a wall or a trunk, something reaches into the terrain, and not a lane.
void expect_grounded(const TownScene& town) {
  const std::vector<Face> faces = faces_of(town.scenery().meshes());
  std::map<std::pair<double, double>, double> lowest;
  for (const Face& face : faces) {
    for (const Vec3 corner : face.corners) {
      double& z = lowest.try_emplace({corner.x, corner.y}, corner.z).first->second;
      z = std::min(z, corner.z);
    }
  }
  const Scene ground{.layers = {&town.roads()}};
  RayCaster caster(ground);
  int checked = 0;
  for (const auto& [corners, surface] : faces) {
    const bool is_trunk = surface.tag == Tag::vegetation && surface.material == Material::concrete;
    const bool is_wall = surface.tag == Tag::wall && surface.material == Material::brick;
    if (surface.material != Material::facade && !is_trunk && !is_wall) continue;
    const Vec3 low = std::ranges::min(corners, {}, &Vec3::z);
    const Vec3 above{low.x, low.y, lowest.at({low.x, low.y}) + 50};
    const std::optional<RayHit> hit = caster.cast({above, {0, 0, -1}});
    ASSERT_TRUE(hit);
    ASSERT_LT(hit->distance, 50) << "it floats at " << low.x << ", " << low.y;
    ASSERT_EQ(hit->tag, Tag::terrain) << "at " << low.x << ", " << low.y;
    ++checked;
  }
  EXPECT_GT(checked, 100);
}

TEST(Scenery, TheLaneCheckFindsABoxThatReachesOntoTheSidewalk) {
  const auto box_at = [](double y) {
    MeshBuilder builder;
    builder.box({.centre = {40, y, 1}, .half_size = {1, 1, 1}}, {Tag::building});
    return faces_of(builder.chunks());
  };
  EXPECT_NE(first_on_a_lane(street_with(""), box_at(6.4), LaneTypes::all()), "");
  EXPECT_EQ(first_on_a_lane(street_with(""), box_at(6.6), LaneTypes::all()), "");
}

TEST(Scenery, KeepsOffABendingStreet) {
  expect_lanes_clear(generated(StreetOptions{.length = 60, .radius = 35, .grade = 0.08, .lights = true}));
}

TEST(Scenery, SoakKeepsOffTheLanesOfTheBuiltInMaps) {
  expect_lanes_clear(built_in_town());
  expect_lanes_clear(generated(GridOptions{.blocks = {2, 1}, .block_size = 45}));
  expect_lanes_clear(generated(RoundaboutOptions{.arms = 5, .radius = 25, .arm_length = 40}));
  expect_lanes_clear(generated(HighwayOptions{.length = 400, .radius = -300, .on_ramp = 120}));
  expect_lanes_clear(generated(StreetOptions{.length = 150, .radius = 25, .sidewalks = false}));
}

TEST(Scenery, SoakTheTownHasTheTenStaticClasses) { expect_all_static_classes(built_in_town()); }

TEST(Scenery, SoakNothingFloatsOnAHill) {
  expect_grounded(TownScene(generated(StreetOptions{.length = 250, .radius = 120, .grade = 0.15})));
}

TEST(Scenery, SoakNoTwoBuildingsCross) {
  // The grid is level, so the edges that are under the ground are the bottoms of plinths.
  std::vector<Segment> walls;
  for (const auto& [corners, surface] : scenery_of(generated(GridOptions{.block_size = 60}))) {
    for (std::size_t i = 0; i < 3 && surface.tag == Tag::building; ++i) {
      const Vec3 next = corners[(i + 1) % 3];
      if (std::max(corners[i].z, next.z) < -0.2) walls.push_back({corners[i].xy(), next.xy()});
    }
  }
  ASSERT_GT(walls.size(), 200U);
  for (const Segment& a : walls) {
    for (const Segment& b : walls) {
      if (a.to == b.from || a.from == b.to || a.from == b.from) continue;
      ASSERT_FALSE(crossing(a, b)) << "near " << a.from.x << ", " << a.from.y;
    }
  }
}

TEST(Scenery, KeepsOutOfTheMapsObjects) {
  const auto faces_in_the_hall = [](const Map& map) {
    return std::ranges::count_if(scenery_of(map), [](const Face& face) {
      bool inside = false;
      for_each_sample(
          face, [&](Vec3 at) { inside = inside || (std::abs(at.x - 40) < 15 && std::abs(at.y - 16) < 10); });
      return inside;
    });
  };
  EXPECT_GT(faces_in_the_hall(street_with("")), 0);
  EXPECT_EQ(faces_in_the_hall(street_with(R"(<objects>
    <object id="1" type="building" s="40" t="-16" length="30" width="20" height="5"/></objects>)")),
            0);
}

TEST(Scenery, FollowsFromTheMapAndNotFromItsName) {
  const auto corners = [](double length, const std::string& name) {
    std::vector<std::array<Vec3, 3>> all;
    for (const Face& face : scenery_of(parse_opendrive(to_opendrive(StreetOptions{.length = length}), name)))
      all.push_back(face.corners);
    return all;
  };
  const auto first = corners(30, "a.xodr");
  EXPECT_TRUE(first == corners(30, "b.xodr"));
  EXPECT_FALSE(first == corners(31, "a.xodr"));
}

TEST(Scenery, EachStreetLampShinesFromItsLantern) {
  const TownScene town(street_with(""));
  const std::vector<Face> faces = faces_of(town.scenery().meshes());
  ASSERT_GE(town.scenery().street_lamps().size(), 4U);
  for (const Vec3 lamp : town.scenery().street_lamps()) {
    EXPECT_TRUE(std::ranges::any_of(faces, [&](const Face& face) {
      return face.surface.lamp == Lamp::street && distance(face.corners[0], lamp) < 1;
    }));
  }
}

TEST(Scenery, AHighwayHasGuardRailsAndTreesButNoStreetLamps) {
  const TownScene town(generated(HighwayOptions{.length = 100}));
  std::set<Tag> tags;
  for (const Face& face : faces_of(town.scenery().meshes())) tags.insert(face.surface.tag);
  EXPECT_THAT(tags, testing::IsSupersetOf({Tag::guard_rail, Tag::vegetation}));
  EXPECT_TRUE(town.scenery().street_lamps().empty());
}

TEST(Scenery, ARoadWithNoLanesHasNone) {
  const TownScene town(parse_opendrive(R"(<OpenDRIVE><header revMajor="1" revMinor="6"/>
    <road id="1" length="80" junction="-1">
    <planView><geometry s="0" x="0" y="0" hdg="0" length="80"><line/></geometry></planView>
    <lanes><laneSection s="0"><center><lane id="0" type="none"/></center></laneSection></lanes>
    </road></OpenDRIVE>)"));
  EXPECT_TRUE(town.scenery().meshes().empty());
}

using ReferenceScenery = test::NeedsReferenceData;

TEST_F(ReferenceScenery, SoakKeepsOffTheLanesAndStandsOnTheTerrain) {
  for (const char* name :
       {"carla/Town01", "carla/Town02", "carla/Town03", "carla/Town04", "carla/Town05", "carla/Town10HD",
        "esmini/soderleden", "netconvert/grid", "cases/utm_coordinates"}) {
    SCOPED_TRACE(name);
    const Map map = reference_map(name);
    const TownScene town(map);
    EXPECT_EQ(first_on_a_lane(map, faces_of(town.scenery().meshes()), LaneTypes::all()), "");
    expect_grounded(town);
  }
}

TEST_F(ReferenceScenery, SoakThePapersTownsHaveTheTenStaticClasses) {
  expect_all_static_classes(reference_map("carla/Town01"));
  expect_all_static_classes(reference_map("carla/Town02"));
}

}  // namespace
}  // namespace roadtest::scenery_test
