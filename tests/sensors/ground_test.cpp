#include <algorithm>
#include <cmath>
#include <set>
#include <string>
#include <vector>

#include <fmt/core.h>
#include <gtest/gtest.h>

#include "roadtest/map/generators.hpp"
#include "roadtest/map/opendrive.hpp"
#include "roadtest/sensors/camera.hpp"
#include "roadtest/sensors/town_scene.hpp"
#include "support/files.hpp"

namespace roadtest::ground_test {
namespace {

constexpr double kerb = 0.103;

std::string mark(std::string_view type, std::string_view colour = "white", double width = 0.2) {
  return fmt::format(R"(<roadMark sOffset="0" type="{}" color="{}" width="{}"/>)", type, colour, width);
}

std::string lane(int id, std::string_view type, double width, std::string_view more = "") {
  return fmt::format(R"(<lane id="{}" type="{}"><width sOffset="0" a="{}" b="0" c="0" d="0"/>{}</lane>)", id,
                     type, width, more);
}

/// A straight road, in OpenDRIVE's frame. Heading along x, its right lanes are at positive y in the world.
struct Straight {
  int id = 1;
  Vec3 start{};
  double heading = 0;
  double length = 60;
  double grade = 0;
  std::string left{};
  std::string centre{};
  std::string right = lane(-1, "driving", 4);
  std::string link{};
  std::string more_geometry{};
  int junction = -1;
};

Map map_of(const std::vector<Straight>& roads) {
  std::string text = R"(<OpenDRIVE><header revMajor="1" revMinor="8"/>)";
  for (const Straight& road : roads) {
    text += fmt::format(
        R"(<road id="{}" length="{}" junction="{}"><link>{}</link><planView>
           <geometry s="0" x="{}" y="{}" hdg="{}" length="{}"><line/></geometry>{}</planView>
           <elevationProfile><elevation s="0" a="{}" b="{}" c="0" d="0"/></elevationProfile>
           <lanes><laneSection s="0"><left>{}</left><center><lane id="0" type="none">{}</lane></center>
           <right>{}</right></laneSection></lanes></road>)",
        road.id, road.length, road.junction, road.link, road.start.x, road.start.y, road.heading, road.length,
        road.more_geometry, road.start.z, road.grade, road.left, road.centre, road.right);
  }
  if (roads.front().junction != -1) text += fmt::format(R"(<junction id="{}"/>)", roads.front().junction);
  return parse_opendrive(text + "</OpenDRIVE>");
}

struct Layer {
  Surface surface;
  double z = 0;
  bool faces_up = true;
};

/// Every triangle that the vertical line through a point meets, from the top down.
std::vector<Layer> layers_at(const TownScene& town, Vec2 point) {
  std::vector<Layer> layers;
  town.roads().tree().for_each_overlapping({point, point}, [&](std::uint32_t index) {
    const Mesh& mesh = town.roads().meshes()[index];
    for (const auto& [corners, surface] : mesh.triangles) {
      const Vec3 a = mesh.vertex(corners[0]);
      const Vec3 ab = mesh.vertex(corners[1]) - a;
      const Vec3 ac = mesh.vertex(corners[2]) - a;
      const double area = cross(ab.xy(), ac.xy());
      if (area == 0) continue;
      const double u = cross(point - a.xy(), ac.xy()) / area;
      const double v = cross(ab.xy(), point - a.xy()) / area;
      if (u >= 0 && v >= 0 && u + v <= 1) layers.push_back({surface, a.z + u * ab.z + v * ac.z, area > 0});
    }
  });
  std::ranges::stable_sort(layers, std::greater{}, &Layer::z);
  return layers;
}

/// The highest ground at a point, without paint, signs and poles. Its tag is `none` if there is a hole.
Layer top_at(const TownScene& town, Vec2 point, double below = infinity) {
  for (const Layer& layer : layers_at(town, point)) {
    const Tag tag = layer.surface.tag;
    const bool is_ground = tag == Tag::road || tag == Tag::sidewalk || tag == Tag::terrain ||
                           tag == Tag::ground || tag == Tag::rail_track;
    if (is_ground && layer.faces_up && layer.z < below) return layer;
  }
  return {};
}

std::vector<Layer> paint_at(const TownScene& town, Vec2 point) {
  std::vector<Layer> layers = layers_at(town, point);
  std::erase_if(layers, [](const Layer& layer) { return layer.surface.tag != Tag::road_line; });
  return layers;
}

/// The share of a segment that is painted.
double painted_share(const TownScene& town, Vec2 from, Vec2 to) {
  constexpr int samples = 140;
  int painted = 0;
  for (int i = 0; i < samples; ++i)
    painted += paint_at(town, lerp(from, to, (i + 0.5) / samples)).empty() ? 0 : 1;
  return static_cast<double>(painted) / samples;
}

std::size_t triangles_of(const TownScene& town) {
  std::size_t count = 0;
  for (const Mesh& mesh : town.roads().meshes()) count += mesh.triangles.size();
  return count;
}

/// Expects asphalt at the map's height across each driving lane, to within 3 cm of its edges. In a
/// junction it may be `deepest` metres lower still.
void expect_lanes_show(const Map& map, double height_tolerance, std::size_t stride = 1, double deepest = 0) {
  const TownScene town(map);
  std::size_t count = 0;
  for (std::size_t i = 0; i < map.lanes().size(); ++i) {
    const Lane& on = map.lanes()[i];
    if (!driving_lanes.contains(on.type)) continue;
    for (int sample = 0; 0.01 + 3.7 * sample < on.length(); ++sample) {
      const double s = on.s_min + 0.01 + 3.7 * sample;
      const auto [left, right] = map.edges({id_at<LaneId>(i), s});
      if (++count % stride != 0 || distance(left, right) < 0.1) continue;
      const Vec3 inward = normalized(right - left) * 0.03;
      for (const Vec3 point : {left + inward, lerp(left, right, 0.5), right - inward}) {
        const Layer top = top_at(town, point.xy(), point.z + 3);
        ASSERT_EQ(top.surface.tag, Tag::road)
            << map.name() << ", road " << map.road(on.road).id << ", s " << s;
        const double sunk = on.junction ? std::clamp(point.z - top.z, 0.0, deepest) : 0;
        ASSERT_NEAR(top.z + sunk, point.z, height_tolerance)
            << map.name() << ", road " << map.road(on.road).id;
      }
    }
  }
  EXPECT_GT(count, 0U);
}

TEST(Ground, EachLaneTypeHasItsTagAndHeight) {
  struct Strip {
    std::string_view type;
    double width;
    Tag tag;
    double z;
    std::string marks{};
  };
  const std::vector<Strip> strips{
      {"driving", 3, Tag::road, 0},         {"median", 2, Tag::sidewalk, kerb, mark("curb")},
      {"biking", 1, Tag::road, 0},          {"median", 2, Tag::ground, 0},
      {"rail", 2, Tag::rail_track, 0},      {"tram", 2, Tag::road, 0},
      {"curb", 0.2, Tag::sidewalk, kerb},   {"parking", 2, Tag::road, 0},
      {"shoulder", 0.5, Tag::road, 0},      {"shoulder", 0.6, Tag::sidewalk, kerb},
      {"sidewalk", 2, Tag::sidewalk, kerb}, {"shoulder", 2.5, Tag::road, 0},
      {"border", 1, Tag::ground, 0},        {"none", 3, Tag::terrain, 0}};
  Straight road{.right = ""};
  int id = 0;
  for (const Strip& strip : strips) road.right += lane(--id, strip.type, strip.width, strip.marks);
  const Map map = map_of({road});
  const TownScene town(map);
  double y = 0;
  id = 0;
  for (const Strip& strip : strips) {
    const Layer top = top_at(town, {17, y + strip.width / 2});
    EXPECT_EQ(top.surface.tag, strip.tag) << strip.type << " at " << y;
    EXPECT_NEAR(top.z, strip.z, 1e-4) << strip.type << " at " << y;
    EXPECT_EQ(town.surface_rise(map.waypoint("1", --id, 0).lane), strip.z) << strip.type << " at " << y;
    y += strip.width;
  }
}

TEST(Ground, AKerbHasAFaceTowardTheRoad) {
  const TownScene town(map_of({{.right = lane(-1, "driving", 4) + lane(-2, "sidewalk", 2)}}));
  Image image;
  Camera({.kind = CameraKind::depth, .width = 1, .height = 1})
      .render({.layers = {&town.roads()}}, transform_of(Mount{.position = {17, 1, 0.05}, .yaw = pi / 2}),
              image);
  EXPECT_NEAR(depth_of(image.at(0, 0)), 3, 1e-3);
}

TEST(Ground, LanesShowOnBendsHillsAndJunctions) {
  const std::vector<std::string> maps{
      to_opendrive(StreetOptions{.length = 80, .radius = 20, .grade = 0.12}),
      to_opendrive(
          HighwayOptions{.length = 200, .radius = -300, .grade = -0.06, .on_ramp = 60, .merge_length = 50}),
      to_opendrive(GridOptions{.blocks = {1, 1}, .block_size = 50, .left_hand_traffic = true}),
      to_opendrive(RoundaboutOptions{.arms = 3, .arm_length = 30})};
  for (const std::string& text : maps) expect_lanes_show(parse_opendrive(text), 0.005, 2);
}

TEST(Ground, AJunctionHasNoHolesButARoundaboutKeepsItsIsland) {
  const TownScene grid(parse_opendrive(to_opendrive(GridOptions{.block_size = 60, .lanes = 2})));
  for (int column = -10; column <= 10; ++column) {
    for (int row = -10; row <= 10; ++row) {
      const double x = 0.7 * column - 0.03;
      const double y = 0.7 * row - 0.01;
      const Layer top = top_at(grid, {60 + x, 60 + y});
      ASSERT_EQ(top.surface.tag, Tag::road) << x << ", " << y;
      ASSERT_EQ(top.z, 0);
    }
  }
  const TownScene roundabout(parse_opendrive(to_opendrive(RoundaboutOptions{.arm_length = 30})));
  EXPECT_EQ(top_at(roundabout, {0.1, 0.2}).surface.tag, Tag::terrain);
}

/// A junction's level lane from y = 0 to 4, and one from x = 28 to 32 that climbs 0.4 m as it crosses toward
/// y = 0, from `height`.
TownScene crossing_at(double height) {
  return TownScene(map_of({{.junction = 9},
                           {.id = 2,
                            .start = {28, -34, height - 3},
                            .heading = pi / 2,
                            .grade = 0.1,
                            .centre = mark("solid"),
                            .junction = 9}}));
}

TEST(Ground, ASlopingJunctionFollowsItsLowestLaneWithoutLedges) {
  const TownScene town = crossing_at(-0.1);
  const auto top = [&](Vec2 point) { return top_at(town, point).z; };
  const auto climbing = [](double y) { return 0.3 - 0.1 * y; };
  for (int i = 0; i < 40; ++i) {
    const double y = 0.05 + 0.1 * i;
    EXPECT_NEAR(top({30.3, y}), std::min(0.0, climbing(y)), 0.03) << y;
  }
  for (int i = -100; i < 100; ++i) {
    const double along = 0.003 + 0.1 * i;
    EXPECT_NEAR(top({30.3, along}), top({30.3, along + 0.1}), 0.05) << along;
    EXPECT_NEAR(top({30 + along, 3.7}), top({30.1 + along, 3.7}), 0.05) << along;
  }
  EXPECT_NEAR(top({30.3, -6.1}), climbing(-6.1), 1e-3);
  EXPECT_NEAR(top({20.3, 3.7}), 0, 1e-3);
  // The line lies on the lowered surface, and only at the lane's edge.
  EXPECT_NEAR(paint_at(town, {28.1, -2.3}).at(0).z, top({28.1, -2.3}), 0.01);
  EXPECT_NEAR(painted_share(town, {28, -2.3}, {32, -2.3}), 0.05, 0.01);
}

TEST(Ground, ABridgeWithinAJunctionKeepsItsHeight) {
  EXPECT_NEAR(top_at(crossing_at(5), {30.3, 2.1}).z, 5.19, 1e-3);
}

TEST(Ground, ASidewalkGivesWayToAnotherRoadsLane) {
  const TownScene town(map_of({{.right = lane(-1, "driving", 4) + lane(-2, "sidewalk", 2)},
                               {.id = 2, .start = {20, -30, 0}, .heading = pi / 2}}));
  EXPECT_EQ(top_at(town, {19.9, 5}).surface.tag, Tag::sidewalk);
  EXPECT_EQ(top_at(town, {20.1, 5}).surface.tag, Tag::road);
  EXPECT_EQ(top_at(town, {23.9, 5}).surface.tag, Tag::road);
  EXPECT_EQ(top_at(town, {24.1, 5}).surface.tag, Tag::sidewalk);
}

TEST(Ground, TheGapBetweenLinkedLanesIsPaved) {
  const auto gap_with = [](const std::string& link) {
    const TownScene town(
        map_of({{.right = lane(-1, "driving", 4, R"(<link><successor id="-1"/></link>)"), .link = link},
                {.id = 2, .start = {60.2, 0, 0}}}));
    return top_at(town, {60.1, 1}).surface.tag;
  };
  EXPECT_EQ(gap_with(R"(<successor elementType="road" elementId="2" contactPoint="start"/>)"), Tag::road);
  EXPECT_EQ(gap_with(""), Tag::terrain);
}

TEST(Ground, NoSurfaceSpansAJumpWithinARoad) {
  const TownScene town(
      map_of({{.centre = mark("solid"),
               .more_geometry = R"(<geometry s="30" x="50" y="0" hdg="0" length="30"><line/></geometry>)"}}));
  EXPECT_EQ(top_at(town, {29.9, 1}).surface.tag, Tag::road);
  EXPECT_EQ(top_at(town, {40, 1}).surface.tag, Tag::terrain);
  EXPECT_TRUE(paint_at(town, {40, 0.05}).empty());
  EXPECT_EQ(top_at(town, {50.1, 1}).surface.tag, Tag::road);
}

TEST(Ground, ARoadOverAnotherIsABridge) {
  const Map map =
      map_of({{.length = 200}, {.id = 2, .start = {100, -100, 7}, .heading = pi / 2, .length = 200}});
  expect_lanes_show(map, 1e-4);
  const TownScene town(map);
  const std::vector<Layer> layers = layers_at(town, {101.3, 2.1});
  ASSERT_EQ(layers.size(), 4U);
  EXPECT_EQ(layers[0].surface.tag, Tag::road);
  EXPECT_EQ(layers[1].surface.tag, Tag::bridge);
  EXPECT_FALSE(layers[1].faces_up);
  EXPECT_GT(layers[1].z, 6);
  EXPECT_EQ(layers[2].surface.tag, Tag::road);
  EXPECT_EQ(layers[3].surface.tag, Tag::terrain);
  // Away from the crossing, the terrain rises to meet the upper road.
  EXPECT_NEAR(top_at(town, {99.9, 60.1}).z, 7, 0.1);
}

TEST(Ground, TheTerrainMeetsAHillsRoadAndHasNoCracks) {
  const TownScene town(map_of({{.heading = 0.6, .length = 150, .grade = 0.1}}));
  for (int s = 1; s < 150; s += 7) {
    const Layer beside = top_at(town, Vec2{std::cos(0.6), -std::sin(0.6)} * s + Vec2{-0.01, -0.01});
    EXPECT_EQ(beside.surface.tag, Tag::terrain);
    EXPECT_NEAR(beside.z, 0.1 * s - 0.05, 0.05);
  }
  // Triangles meet on the lines of a 4 m grid, where a crack would be a step.
  for (int x = -40; x < 200; x += 4) {
    const double y = -0.7 * x + 17.3;
    EXPECT_NEAR(top_at(town, {x - 1e-6, y}).z, top_at(town, {x + 1e-6, y}).z, 1e-4) << x;
  }
  for (const Vec2 far : {Vec2{-1500, -1501}, Vec2{1600, -1601}, Vec2{1600, 1501}, Vec2{-1500, 1501}})
    EXPECT_EQ(top_at(town, far).surface.tag, Tag::terrain);
}

TEST(Ground, TrianglesGrowWithTheRoadsAndNotWithTheirExtent) {
  const Straight near{.start = {690'000, 5'330'000, 500}};
  const Map map = map_of({near, {.id = 2, .start = {790'000, 5'430'000, 500}}});
  expect_lanes_show(map, 1e-4);
  EXPECT_LT(triangles_of(TownScene(map)), 100U);
  EXPECT_LT(triangles_of(TownScene(map_of({{.length = 1000}}))), 200U);
}

TEST(Ground, LanesWithNoWidthOrLengthLeaveOnlyTerrain) {
  const std::string no_width = lane(-1, "driving", 0, mark("solid")) + lane(-2, "sidewalk", 0);
  for (const Straight& road : {Straight{.right = no_width}, Straight{.right = ""}, Straight{.length = 0}}) {
    const TownScene town(map_of({road}));
    for (const Mesh& mesh : town.roads().meshes()) {
      for (const Mesh::Triangle& triangle : mesh.triangles) EXPECT_EQ(triangle.surface.tag, Tag::terrain);
    }
    EXPECT_EQ(top_at(town, {10, 1}).surface.tag, Tag::terrain);
  }
}

TownScene street_with(const std::string& centre) {
  return TownScene(map_of({{.length = 70, .left = lane(1, "driving", 4), .centre = centre}}));
}

TEST(RoadMarks, EachTypeHasItsPattern) {
  constexpr double dashed = 2.0 / 7;
  struct Pattern {
    std::string_view type;
    double left, middle, right;
  };
  for (const auto& [type, left, middle, right] :
       {Pattern{"solid", 0, 1, 0}, Pattern{"broken", 0, dashed, 0}, Pattern{"solid solid", 1, 0, 1},
        Pattern{"solid broken", 1, 0, dashed}, Pattern{"broken solid", dashed, 0, 1},
        Pattern{"broken broken", dashed, 0, dashed}, Pattern{"botts dots", 0, 0.1, 0},
        Pattern{"none", 0, 0, 0}, Pattern{"curb", 0, 0, 0}}) {
    const TownScene town = street_with(mark(type));
    const auto share = [&](double y) { return painted_share(town, {0, y}, {14, y}); };
    EXPECT_NEAR(share(-0.21), left, 0.02) << type;
    EXPECT_NEAR(share(0.01), middle, 0.02) << type;
    EXPECT_NEAR(share(0.21), right, 0.02) << type;
  }
}

TEST(RoadMarks, ALineHasItsWidthAndColourUntilTheNextRecord) {
  const TownScene town =
      street_with(mark("solid", "yellow", 0.3) + R"(<roadMark sOffset="25" type="none"/>)");
  EXPECT_NEAR(painted_share(town, {10, -0.5}, {10, 0.5}), 0.3, 0.01);
  EXPECT_NEAR(painted_share(town, {0, 0.01}, {50, 0.01}), 0.5, 0.01);
  const Surface paint = paint_at(town, {10, 0.01}).at(0).surface;
  EXPECT_EQ(paint.material, Material::marking);
  EXPECT_GT(std::min(paint.colour.r, paint.colour.g), 2 * paint.colour.b);
}

TEST(RoadMarks, AnEdgeLineLiesWhollyOnTheAsphalt) {
  const TownScene town(map_of({{.right = lane(-1, "driving", 4, mark("solid"))}}));
  EXPECT_NEAR(painted_share(town, {10, 3}, {10, 4}), 0.2, 0.01);
}

TEST(RoadMarks, ALineThatTwoRoadsShareIsPaintedOnce) {
  const TownScene town(
      map_of({{.length = 70, .centre = mark("broken")},
              {.id = 2, .start = {70, 0, 0}, .heading = pi, .length = 70, .centre = mark("broken")}}));
  for (const double y : {-0.05, 0.05}) EXPECT_NEAR(painted_share(town, {0, y}, {70, y}), 2.0 / 7, 0.01);
}

TEST(RoadMarks, ACrosswalkIsAZebraAndALightHasAStopLine) {
  const Map map = parse_opendrive(
      to_opendrive(StreetOptions{.length = 100, .grade = 0.1, .crosswalks = {50}, .lights = true}));
  const TownScene town(map);
  EXPECT_NEAR(painted_share(town, {50.3, -3}, {50.3, 3}), 0.5, 0.05);
  EXPECT_EQ(painted_share(town, {49, 1.1}, {51, 1.1}), 1);
  EXPECT_NEAR(paint_at(town, {51, 1.1}).at(0).z, 5.1, 0.005);
  ASSERT_FALSE(map.signal_lines().empty());
  for (const SignalLine& line : map.signal_lines()) {
    const Vec2 back = line.forward * -0.2;
    EXPECT_EQ(painted_share(town, line.across.from + back, line.across.to + back), 1);
    EXPECT_TRUE(paint_at(town, line.centre.xy() - back).empty());
  }
}

using ReferenceGround = test::NeedsReferenceData;

Map carla_town(std::string_view name) {
  return load_opendrive(test::reference_dir() / "maps/carla" / fmt::format("{}.xodr", name));
}

TEST_F(ReferenceGround, SoakNothingCoversALaneOfCarlasTowns) {
  for (const char* level : {"Town01", "Town02", "Town10HD"}) expect_lanes_show(carla_town(level), 1e-4, 7);
  // Where a junction slopes, its lanes cross at heights that differ by this much, and the lowest one shows.
  for (const auto& [name, deepest] :
       {std::pair("Town03", 0.55), std::pair("Town04", 0.2), std::pair("Town05", 0.06)})
    expect_lanes_show(carla_town(name), 0.03, 5, deepest);
}

TEST_F(ReferenceGround, SoakAJunctionThatHasOnlyDrivingLanesGetsAsphaltAndCorners) {
  const Map map = carla_town("Town05");
  const TownScene town(map);
  std::set<Tag> off_lanes;
  for (int x = -60; x < -40; ++x) {
    for (int y = -9; y < 12; ++y) {
      const Vec2 point{x + 0.3, y + 0.4};
      if (!map.lane_under(with_z(point, 0))) off_lanes.insert(top_at(town, point).surface.tag);
    }
  }
  EXPECT_EQ(off_lanes, (std::set{Tag::road, Tag::sidewalk}));
}

}  // namespace
}  // namespace roadtest::ground_test
