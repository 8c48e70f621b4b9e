#include <algorithm>

#include <gmock/gmock.h>

#include "roadtest/geometry/polygon.hpp"
#include "roadtest/walkers/placement.hpp"
#include "scene.hpp"

namespace roadtest::test {
namespace {

using testing::HasSubstr;

double area_of(const NavMesh& mesh, Area area) {
  double sum = 0;
  for (const NavPolygon& polygon : mesh.polygons()) {
    std::vector<Vec2> plan;
    for (const Vec3& corner : polygon.corners) plan.push_back(corner.xy());
    if (polygon.area == area) sum += signed_area(plan);
  }
  return sum;
}

std::string lane_of(const std::string& type, const std::string& width) {
  return R"(<lane id="-2" type=")" + type + R"("><width sOffset="0" a=")" + width +
         R"(" b="0" c="0" d="0"/></lane>)";
}

std::string replaced(std::string text, const std::string& old, const std::string& with) {
  for (auto at = text.find(old); at != std::string::npos; at = text.find(old, at + with.size())) {
    text.replace(at, old.size(), with);
  }
  return text;
}

/// The high street plus a copy of its road with id 2, placed by the geometry attributes in `moved`.
std::string with_second_road(const std::string& moved, const std::string& elevation = "") {
  const std::string street = high_street();
  std::string road = street.substr(street.find("<road"), street.find("<objects>") - street.find("<road"));
  road = replaced(replaced(road, R"(<road id="1")", R"(<road id="2")"), R"(x="0" y="0" hdg="0")", moved);
  return replaced(street, "</OpenDRIVE>", road + elevation + "</road></OpenDRIVE>");
}

TEST(Mesh, CutsEachLaneIntoStripsOfTwoMetres) {
  const WalkingTown town(high_street());
  EXPECT_EQ(town.mesh().polygon_count(), 4 * 150 + 1);
  EXPECT_NEAR(area_of(town.mesh(), Area::sidewalk), 2 * 3 * 300, 1e-6);
  EXPECT_NEAR(area_of(town.mesh(), Area::road), 2 * 3.5 * 300, 1e-6);
  EXPECT_NEAR(area_of(town.mesh(), Area::crosswalk), 4 * (7 + 2 * 1.4), 1e-6);
  EXPECT_EQ(town.mesh().island_count(Crossing::crosswalks), 1);
}

TEST(Mesh, SidewalksWithNoCrosswalkAreIslandsUnlessOneMayCrossAnywhere) {
  const WalkingTown town(to_opendrive(StreetOptions{.length = 100, .radius = 40, .grade = 0.1}));
  EXPECT_EQ(town.mesh().island_count(Crossing::crosswalks), 2);
  EXPECT_EQ(town.mesh().island_count(Crossing::anywhere), 1);
}

TEST(Mesh, AKerbIsSteppedOverButAMedianOrAWideBorderIsAHole) {
  const auto islands = [](const std::string& type, const std::string& width) {
    const std::string no_crosswalk = replaced(high_street(lane_of(type, width)), "crosswalk", "pole");
    return WalkingTown(no_crosswalk).mesh().island_count();
  };
  EXPECT_EQ(islands("curb", "0.3"), 1);
  EXPECT_EQ(islands("border", "0.3"), 1);
  EXPECT_EQ(islands("shoulder", "0"), 1);
  EXPECT_EQ(islands("border", "3"), 2);
  EXPECT_EQ(islands("median", "0.3"), 2);
}

TEST(Mesh, ACrosswalkReachesASidewalkThatItsOutlineStopsShortOf) {
  EXPECT_EQ(WalkingTown(high_street(lane_of("shoulder", "1"))).mesh().island_count(Crossing::crosswalks), 1);
  EXPECT_EQ(WalkingTown(high_street(lane_of("shoulder", "3"))).mesh().island_count(Crossing::crosswalks), 2);
}

TEST(Mesh, ACrosswalkThatIsWiderThanTheRoadStillLeadsAcross) {
  const std::string wide =
      replaced(replaced(high_street(), R"(u="2")", R"(u="5")"), R"(u="-2")", R"(u="-5")");
  EXPECT_NEAR(area_of(WalkingTown(wide).mesh(), Area::crosswalk), 10 * (7 + 2 * 1.4), 1e-6);
}

TEST(Mesh, JoinsRoadsOverASeamButNotOverAGap) {
  EXPECT_EQ(WalkingTown(with_second_road(R"(x="300.05" y="0" hdg="0")")).mesh().island_count(), 1);
  EXPECT_EQ(WalkingTown(with_second_road(R"(x="300.3" y="0" hdg="0")")).mesh().island_count(), 2);
}

TEST(Mesh, JoinsRoadsThatOverlapButNotABridge) {
  const std::string across = R"(x="50" y="-150" hdg="1.5")";
  const std::string raised =
      R"(<elevationProfile><elevation s="0" a="6" b="0" c="0" d="0"/></elevationProfile>)";
  EXPECT_EQ(WalkingTown(with_second_road(across)).mesh().island_count(), 1);
  EXPECT_EQ(WalkingTown(with_second_road(across, raised)).mesh().island_count(), 2);
}

TEST(Mesh, AGridIsOneIslandByItsCrosswalksAndOneForEachBlockWithout) {
  const WalkingTown marked(to_opendrive(GridOptions{.blocks = {3, 2}}));
  EXPECT_EQ(marked.mesh().island_count(Crossing::crosswalks), 1);
  const WalkingTown bare(to_opendrive(GridOptions{.blocks = {3, 2}, .crosswalks = false}));
  EXPECT_EQ(bare.mesh().island_count(Crossing::crosswalks), 3 * 2 + 1);  // Plus the outer sidewalk.
  EXPECT_EQ(bare.mesh().island_count(Crossing::anywhere), 1);
}

TEST(Mesh, EachPortalLiesOnBothItsPolygonsAndHasItsMirrorImage) {
  const WalkingTown town(to_opendrive(GridOptions{.block_size = 60}));
  const NavMesh& mesh = town.mesh();
  for (std::uint32_t index = 0; index < mesh.polygon_count(); ++index) {
    for (const Portal& portal : mesh.polygon(index).portals) {
      const std::vector<Portal>& theirs = mesh.polygon(portal.to).portals;
      ASSERT_EQ(std::ranges::count(theirs, index, &Portal::to), 1);
      ASSERT_EQ(std::ranges::find(theirs, index, &Portal::to)->left, portal.right);
      ASSERT_GT(distance(portal.left, portal.right), 0.05);
      for (const Vec3& end : {portal.left, portal.right}) {
        ASSERT_LT(distance(mesh.polygon(index).nearest(end.xy()).xy(), end.xy()), 0.101);
      }
    }
  }
}

TEST(Mesh, RandomPointsAreUniformOverTheSidewalks) {
  // With a second sidewalk lane, the right side has 12 m of the 15 m of width.
  const WalkingTown town(high_street(lane_of("sidewalk", "9")));
  Random random = Random::stream(1, "points");
  constexpr int draws = 10'000;
  int on_the_right = 0;
  int in_first_half_of_strip = 0;
  for (int i = 0; i < draws; ++i) {
    const Vec3 point = town.mesh().random_point(random)->position;
    ASSERT_GE(std::abs(point.y), 3.5);
    on_the_right += point.y > 0 ? 1 : 0;
    in_first_half_of_strip += std::fmod(point.x, 2) < 1 ? 1 : 0;
  }
  EXPECT_NEAR(on_the_right, 0.8 * draws, 160);  // Four standard deviations.
  EXPECT_NEAR(in_first_half_of_strip, 0.5 * draws, 200);
}

TEST(Mesh, APointOffItIsRefusedWithTheDistanceToTheNearestWalkableOne) {
  const WalkingTown town(high_street());
  const auto snap = [&](Vec3 point, Crossing crossing) {
    return error_message([&] { snap_to_mesh(town.mesh(), point, crossing); });
  };
  EXPECT_NEAR(snap_to_mesh(town.mesh(), {20, 8, 0}, Crossing::crosswalks).position.y, 6.5, 1e-9);
  EXPECT_THAT(snap({20, 36.5, 0}, Crossing::anywhere), HasSubstr("nearest walkable point is 30.0 m away"));
  EXPECT_THAT(snap({20, 0, 0}, Crossing::crosswalks), HasSubstr("cross: anywhere"));
  EXPECT_THAT(snap({20, 5, 9}, Crossing::anywhere), HasSubstr("off the walkers' mesh"));
  EXPECT_THAT(snap({infinity, 0, 0}, Crossing::anywhere), HasSubstr("not a place"));
}

TEST(Placement, SaysWhenTheMapHasNoSidewalk) {
  const WalkingTown town(to_opendrive(HighwayOptions{.length = 100}));
  Scene scene(town);
  EXPECT_THAT(error_message([&] { scene.add_walkers(1, 0, 1); }), HasSubstr("no sidewalk"));
  EXPECT_THAT(error_message([&] { scene.add_walker({10, 2}); }), HasSubstr("no sidewalk"));
}

TEST(Placement, TheCrossFactorIsTheFractionThatMayCrossAnywhere) {
  const WalkingTown town(high_street());
  const World world(town.map());
  const auto jaywalkers = [&](double factor) {
    return std::ranges::count(place_walkers(town.mesh(), world, 400, factor, Random::stream(1, "walkers")),
                              Crossing::anywhere,
                              [](const WalkerPlacement& one) { return one.options.crossing; });
  };
  EXPECT_EQ(jaywalkers(0), 0);
  EXPECT_NEAR(static_cast<double>(jaywalkers(0.25)), 100, 35);
  EXPECT_EQ(jaywalkers(1), 400);
  EXPECT_THAT(error_message([&] { jaywalkers(1.5); }), HasSubstr("from 0 to 1"));
}

TEST(Placement, FillsASidewalkAndRefusesMoreThanFit) {
  const WalkingTown town(high_street());
  Scene scene(town);
  scene.add_walkers(1000, 0, 1);
  EXPECT_EQ(scene.world.frame().actor_info.size(), 1000);
  EXPECT_THAT(error_message([&] { Scene(town).add_walkers(1'000'000, 0, 1); }), HasSubstr("do not fit"));
}

}  // namespace
}  // namespace roadtest::test
