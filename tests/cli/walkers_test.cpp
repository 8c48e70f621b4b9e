#include <gmock/gmock.h>

#include "support/command.hpp"
#include "support/files.hpp"

namespace roadtest::test {
namespace {

using testing::AllOf;
using testing::HasSubstr;

/// Runs a scenario with one walker, `ann`, whose `at` is on line 5 and whose agent is on line 6.
Ran run_ann(const std::string& map, const std::string& at, const std::string& agent) {
  const TempDir folder;
  const std::string scenario = "map: " + map + "\nactors:\n  ann:\n    blueprint: walker.pedestrian.0020\n" +
                               "    at: " + at + "\n    agent: " + agent +
                               "\nexpect: [arrives: ann, route: ann]\n";
  return roadtest({"run", folder.write("ann.yaml", scenario)});
}

auto is_refusal(const std::string& place, const std::string& cause) {
  return AllOf(testing::Field(&Ran::status, 2),
               testing::Field(&Ran::err, AllOf(HasSubstr(place), HasSubstr(cause))));
}

TEST(Walkers, AMapWithNoSidewalkIsRefused) {
  EXPECT_THAT(run_ann("{street: {sidewalks: false}}", "{road: 1, lane: -1, s: 9}",
                      "{type: walker, cross: anywhere, to: {x: 30, y: 2}}"),
              is_refusal("ann.yaml:", "the map has no sidewalk"));
  const TempDir folder;
  const auto crowd =
      folder.write("crowd.yaml", "map: {highway: {}}\ntraffic: {walkers: 1}\nexpect: [no_collision: all]\n");
  EXPECT_THAT(roadtest({"run", crowd}), is_refusal("crowd.yaml:2:", "the map has no sidewalk"));
}

TEST(Walkers, AStartOrAGoalOffTheMeshIsRefusedWithItsDistance) {
  EXPECT_THAT(run_ann("{street: {}}", "{x: 20, y: 16}", "{type: walker, to: {x: 40, y: 5}}"),
              is_refusal("ann.yaml:", "the nearest walkable point is 10.0 m away"));
  EXPECT_THAT(run_ann("{street: {}}", "{x: 20, y: 5}", "{type: walker, to: {x: 40, y: -26}}"),
              is_refusal("ann.yaml:6:", "the nearest walkable point is 20.0 m away"));
}

TEST(Walkers, ACrossingCountsHoweverLongTheStrides) {
  const TempDir folder;
  const Ran ran = roadtest({"run", folder.write("strides.yaml", R"(
map: {street: {}}
params: {pace: [1 m/s, 3 m/s, 4 m/s], tick: [0.05 s, 0.5 s, 1 s]}
step: $tick
actors:
  ann:
    blueprint: walker.pedestrian.0020
    at: {x: 80, y: -4.7}
    agent: {type: walker, cross: anywhere, speed: $pace, to: {x: 80, y: 4.7}}
expect: [crosses: ann]
)")});
  EXPECT_EQ(ran.status, 0) << ran.out;
}

TEST(Walkers, AGoalThatCannotBeReachedFailsAndSaysWhy) {
  const Ran ran = run_ann("{street: {}}", "{x: 20, y: 5}", "{type: walker, to: {x: 20, y: -5}}");
  EXPECT_EQ(ran.status, 1);
  EXPECT_THAT(ran.out, HasSubstr("unreachable"));
}

using ReferenceWalkers = NeedsReferenceData;

TEST_F(ReferenceWalkers, AJaywalkerStepsOntoTheRoadWhereThatCostsLeast) {
  const TempDir folder;
  const Ran ran = roadtest({"run", "--map-path", reference_dir() / "maps/carla", folder.write("ann.yaml", R"(
map: Town03
duration: 1 s
actors:
  ann:
    blueprint: walker.pedestrian.0020
    at: {x: 11.7317, y: -27.8891, z: 0}
    agent: {type: walker, cross: anywhere, to: {x: 2.4823, y: -17.2947, z: 0}}
expect: [route_optimal: ann]
)")});
  EXPECT_EQ(ran.status, 0) << ran.out;
}

}  // namespace
}  // namespace roadtest::test
