#include <gmock/gmock.h>

#include "roadtest/sensors/camera.hpp"
#include "roadtest/sensors/lidar.hpp"
#include "street_frame.hpp"
#include "town_checks.hpp"

namespace roadtest::extreme_scenes_test {
namespace {

using namespace street_frame;
using namespace town_checks;
using testing::AllOf;
using testing::HasSubstr;

struct StraightRoads {
  int count = 1;
  double turn = 0;  ///< From each road to the next. They all start at the origin.
  double length = 100;
  int lanes = 1;
  double width = 3.5;
  std::string_view mark = "none";
  double grade = 0;
  std::string_view elements{};
};

Map map_of(const StraightRoads& roads) {
  std::string lanes;
  for (int lane = 1; lane <= roads.lanes; ++lane) {
    lanes += fmt::format(R"(<lane id="-{}" type="driving"><width sOffset="0" a="{}" b="0" c="0" d="0"/>
                            <roadMark sOffset="0" type="{}"/></lane>)",
                         lane, roads.width, roads.mark);
  }
  std::string xml = R"(<OpenDRIVE><header revMajor="1" revMinor="6"/>)";
  for (int road = 0; road < roads.count; ++road) {
    xml += fmt::format(R"(<road id="{0}" length="{1}" junction="-1">
        <planView><geometry s="0" x="0" y="0" hdg="{2}" length="{1}"><line/></geometry></planView>
        <elevationProfile><elevation s="0" a="0" b="{3}" c="0" d="0"/></elevationProfile>
        <lanes><laneSection s="0"><center><lane id="0" type="none"/></center><right>{4}</right></laneSection>
        </lanes>{5}</road>)",
                       road, roads.length, road * roads.turn, roads.grade, lanes, roads.elements);
  }
  return parse_opendrive(xml + "</OpenDRIVE>", "odd.xodr");
}

std::string refusal_of(const StraightRoads& roads) {
  const Map map = map_of(roads);
  try {
    const TownScene town(map);
  } catch (const InputError& error) {
    return error.what();
  }
  return "";
}

std::ptrdiff_t count_of(Tag tag, const StaticLayer& layer) {
  return std::ranges::count(faces_of(layer.meshes()), tag, [](const Face& face) { return face.surface.tag; });
}

TEST(ExtremeMaps, ASteepRoadIsDividedByItsLengthInPlan) {
  const TownScene town(map_of({.length = 20, .grade = 900'000}));
  // Each of the two cells has three slabs of at most six triangles.
  EXPECT_THAT(count_of(Tag::bridge, town.roads()), AllOf(testing::Gt(0), testing::Le(36)));
  EXPECT_EQ(count_of(Tag::building, town.scenery()), 0);
}

TEST(ExtremeMaps, SoakTooManyMarksAreRefused) {
  EXPECT_THAT(refusal_of({.count = 2, .turn = 1, .length = 100'000, .lanes = 16, .mark = "botts dots"}),
              AllOf(HasSubstr("the map odd "), HasSubstr("limit of 3006400 triangles")));
}

TEST(ExtremeMaps, SoakTooManyRoadsInOnePlaceAreRefused) {
  EXPECT_THAT(refusal_of({.count = 3000}),
              AllOf(HasSubstr("the map odd "), HasSubstr("limit of 16000000 comparisons")));
}

TEST(ExtremeMaps, SoakTooManyObjectsAreRefused) {
  EXPECT_THAT(refusal_of({.count = 2, .turn = 1, .length = 100'000, .elements = R"(<objects>
      <object id="1" type="fence" s="0" t="5" length="16" width="0.1" height="1">
      <repeat s="0" length="100000" distance="8"/></object></objects>)"}),
              HasSubstr("limit of 3000400 triangles"));
}

TEST(ExtremeMaps, SoakAHighwayOf100KmIsDrawn) {
  const TownScene town(generated(HighwayOptions{.length = 100'000, .two_way = true}));
  EXPECT_GT(count_of(Tag::road_line, town.roads()), 4 * 2 * 100'000 / 7);
}

TEST(ExtremeMaps, ASignalWithNoFreeGroundNearHasAFaceAndNoPole) {
  const TownScene town(map_of({.length = 200, .width = 150, .elements = R"(<signals>
      <signal id="1" s="60" t="-75" orientation="+" type="206"/>
      <signal id="2" s="100" t="-75" orientation="+" type="1000001" dynamic="yes"/>
      <signal id="3" s="130" t="-75" orientation="+" type="1000001" dynamic="yes" zOffset="6"/></signals>)"}));
  EXPECT_GT(count_of(Tag::traffic_sign, town.roads()), 0);
  EXPECT_EQ(count_of(Tag::pole, town.roads()), 0);
  std::vector<std::size_t> lights;
  for (const SignalHead& head : town.signal_heads()) lights.push_back(index_of(head.signal));
  EXPECT_THAT(lights, testing::UnorderedElementsAre(1, 1, 2));
}

void expect_finite_readings(const Scene& scene) {
  for (const Instance& instance : scene.instances) {
    EXPECT_FALSE(instance.mesh->triangles.empty());
    for (std::size_t i = 0; i < instance.mesh->vertices.size(); ++i)
      ASSERT_TRUE(is_finite(instance.mesh->vertex(i)));
  }
  const Transform eye = transform_of(Mount{.position = {10, 1.75, 2}});
  Image image;
  Camera({.width = 16, .height = 8}).render(scene, eye, image);
  PointCloud<SemanticLidarPoint> cloud;
  scan_lidar(scene, {.options = {.channels = 4, .points_per_second = 2000}, .pose = eye, .step = 0.1}, cloud);
  EXPECT_FALSE(cloud.points.empty());
  for (const SemanticLidarPoint& point : cloud.points)
    EXPECT_TRUE(std::isfinite(point.x + point.y + point.z));
}

TEST(ExtremeActors, ABoxOfAnySizeGivesAFiniteShapeAndReadings) {
  SceneComposer composer(street());
  for (const double odd : {0.0, -1.0, 1e-320, 1e6, 1e39, -1e300, 1.7e308, infinity, std::nan("")}) {
    SCOPED_TRACE(odd);
    Frame frame;
    for (const std::string_view id : {"vehicle.mitsubishi.fusorosa", "vehicle.bh.crossbike",
                                      "walker.pedestrian.0001", "static.prop.constructioncone"}) {
      for (const auto& [half_size, centre] : {std::pair<Vec3, Vec3>{{odd, odd, odd}, {0, 0, odd}},
                                              {{odd, 1, 1}, {0, 0, 1}},
                                              {{1, 1, 1}, {odd, odd, odd}}}) {
        ActorInfo info = info_of(id);
        info.half_size = half_size;
        info.box_centre = centre;
        add_actor(frame, info, on_road);
      }
    }
    expect_finite_readings(composer.compose(frame, without_scenery()));
  }
}

TEST(ExtremeActors, AnActorWithACorruptPoseIsLeftOut) {
  Frame frame = frame_of(info_of(lincoln));
  for (const double odd : {1e39, -infinity, std::nan("")}) add_actor(frame, info_of(lincoln), {20, 0, odd});
  add_actor(frame, info_of(lincoln), on_road).pose.yaw = std::nan("");
  SceneComposer composer(street());
  const Scene& scene = composer.compose(frame, without_scenery());
  EXPECT_EQ(std::ranges::count_if(scene.instances, [](const Instance& one) { return one.actor.has_value(); }),
            1);
}

}  // namespace
}  // namespace roadtest::extreme_scenes_test
