// An expectation that names a role judges every actor that holds it, not only the first.

#include "frame_builder.hpp"
#include "roadtest/oracles/progress.hpp"
#include "roadtest/oracles/referees.hpp"
#include "roadtest/oracles/routes.hpp"
#include "roadtest/oracles/walkers.hpp"
#include "roadtest/routing/route_planner.hpp"

namespace roadtest::test {
namespace {

ActorId in_role(FrameBuilder& run, ActorId actor) {
  run.frame().actor_info[index_of(actor)].role = "team";
  return actor;
}

TEST(RoleHolders, EachMustPlanArriveAndScore) {
  const Map& map = street().map();
  const Route route = RoutePlanner(street()).plan(map.waypoint("1", -1, 10), map.waypoint("1", -1, 110));
  for (const bool both_are_sent : {false, true}) {
    FrameBuilder run;
    in_role(run, run.car("ego", {10, 1.75, 0}));
    const ActorId late = in_role(run, run.car("late", {10, 5.25, 0}));
    for (const ActorId actor : {ego, late}) {
      if (actor == late && !both_are_sent) continue;
      run.frame().events.push_back({actor, GoalSet{{110, 1.75, 0}}});
      run.frame().events.push_back({actor, route});
    }
    run.set_velocity(late, {5, 0});
    run.drive(ego, {10, 0}, 10);
    EXPECT_EQ(run.judge(ExpectRoute{.actor = "team"}, street()).passed, both_are_sent);
    for (const Verdict& verdict : {run.judge(Arrives{"team"}, street()), run.judge(Scores{"team"}, street())})
      EXPECT_TRUE(both_are_sent ? fails_at(verdict, 10, "late") : is_untested(verdict, "late"));
  }
}

TEST(RoleHolders, OneThatIsNamedAsTheRoleIsScoredOnItsOwnDrive) {
  const Map& map = street().map();
  const Route route = RoutePlanner(street()).plan(map.waypoint("1", -1, 10), map.waypoint("1", -1, 110));
  FrameBuilder run;
  const ActorId first = in_role(run, run.car("first", {10, 1.75, 0}));
  const ActorId parked = in_role(run, run.car("team", {10, 5.25, 0}));
  run.frame().events = {{first, route}, {parked, route}};
  run.drive(first, {10, 0}, 10);
  EXPECT_TRUE(fails_at(run.judge(Scores{"team"}, street()), 10, "team scored 0.0"));
}

TEST(RoleHolders, EachIsAnObstacle) {
  FrameBuilder run;
  run.car("ego", {10, 1.75, 0});
  in_role(run, run.car("far", {200, 1.75, 0}));
  in_role(run, run.car("near", {67, 1.75, 0}));
  run.drive(ego, {10, 0}, 5);
  run.drive(ego, {0, 0}, 1);
  EXPECT_TRUE(passes(run.judge(Stops{"ego", "team"}, street()), 3));
  run.drive(ego, {4, 0}, 1);
  EXPECT_TRUE(fails_at(run.judge(Stops{"ego", "team"}, street()), 6.8, "ran into vehicle \"near\""));
}

TEST(RoleHolders, EachMustCross) {
  FrameBuilder run;
  const ActorId first = in_role(run, run.walker("first", {50, 8}));
  in_role(run, run.walker("second", {60, 8}));
  run.drive(first, {0, -1.25}, 10);
  EXPECT_TRUE(passes(run.judge(Crosses{"all"}, street())));
  EXPECT_TRUE(fails_at(run.judge(Crosses{"team"}, street()), 10, "second never crossed"));
}

}  // namespace
}  // namespace roadtest::test
