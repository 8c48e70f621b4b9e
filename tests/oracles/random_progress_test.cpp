// Random drives to a goal, and random standstills.

#include <algorithm>
#include <array>
#include <cmath>
#include <span>

#include "random_drives.hpp"
#include "roadtest/map/generators.hpp"
#include "roadtest/map/opendrive.hpp"
#include "roadtest/oracles/progress.hpp"
#include "roadtest/oracles/referees.hpp"
#include "roadtest/oracles/routes.hpp"
#include "roadtest/routing/route_planner.hpp"
#include "support/routing_town.hpp"

namespace roadtest::test {
namespace {

TEST(RandomDrives, NotBlocked) {
  for_many_seeds([](Random& random) {
    const double step = random.uniform(0.02, 1);
    const auto limit = static_cast<double>(5 + random.below(60));  // In steps, as are the other times.
    const auto before = static_cast<double>(random.below(30));
    const auto standing = static_cast<double>(1 + random.below(40));
    const bool moves_again = toss(random);
    const Vec2 velocity = direction(random.uniform(-pi, pi)) * random.uniform(0.2, 40);

    FrameBuilder run;
    const Vec3 start{random.uniform(-500, 500), random.uniform(-500, 500), 0};
    const Vec2 driven = velocity * (before * step);
    const bool is_at_goal = length(driven) > 10 && random.below(4) == 0;
    run.car("ego", start);
    run.frame().events = {
        {ego,
         GoalSet{start + with_z(is_at_goal ? driven : -normalized(velocity) * random.uniform(0, 9), 0)}}};
    run.drive(ego, velocity, before * step, step);
    run.drive(ego, normalized(velocity) * random.uniform(0, 0.09), standing * step, step);
    if (moves_again) {
      run.advance(step, step);
      run.set_velocity(ego, velocity);
    }

    const Verdict verdict = run.judge(NotBlocked{.actor = "ego", .duration = limit * step});
    if (is_at_goal) {
      EXPECT_TRUE(passes(verdict, limit * step));
      return true;
    }
    const bool undecided = !moves_again && before + standing < limit;
    EXPECT_EQ(verdict.untested, undecided) << verdict.message;
    EXPECT_EQ(verdict.passed, standing < limit && !undecided) << verdict.message;
    return standing < limit && !undecided;
  });
}

TEST(RandomDrives, ArrivesWithinItsRadiusAndItsTime) {
  for_many_seeds([](Random& random) {
    const Vec2 start{random.uniform(-500, 500), random.uniform(-500, 500)};
    const Vec2 heading = direction(random.uniform(-pi, pi));
    const double speed = random.uniform(5, 60);
    const double step = random.uniform(0.1, 2);
    const double radius = random.uniform(0.5, 4);
    const double along = random.uniform(10, 100);
    const double aside = random.uniform(-1.3, 1.3) * radius;
    const double wait = whole_number(random, 0, 10) * step;

    FrameBuilder run;
    run.car("ego", with_z(start, 0));
    run.advance(wait, step);
    run.frame().events = {{ego, GoalSet{with_z(start + heading * along + right_of(heading) * aside, 0)}}};
    run.drive(ego, heading * speed, std::ceil(110 / speed / step) * step, step);

    const Verdict at_any_time = run.judge(Arrives{.actor = "ego", .radius = radius});
    EXPECT_EQ(at_any_time.passed, std::abs(aside) <= radius);
    EXPECT_NEAR(*at_any_time.margin, radius - std::abs(aside), 1e-6);
    if (std::abs(aside) > radius) return false;
    const double arrival = wait + (along - std::sqrt(radius * radius - aside * aside)) / speed;
    const double within = arrival * random.uniform(0.5, 1.5);
    const Verdict in_time = run.judge(Arrives{"ego", within, radius});
    EXPECT_EQ(in_time.passed, arrival <= within);
    EXPECT_NEAR(*in_time.margin, within - arrival, 1e-6);
    return arrival <= within;
  });
}

/// A grid of 2 by 2 blocks, with traffic on the right or on the left.
const RoutingTown& random_grid(Random& random) {
  static const std::array towns{
      RoutingTown(parse_opendrive(to_opendrive(GridOptions{}))),
      RoutingTown(parse_opendrive(to_opendrive(GridOptions{.left_hand_traffic = true})))};
  return towns.at(random.below(2));
}

/// The middle part of a lane outside junctions.
Waypoint random_place(const Map& map, Random& random) {
  for (;;) {
    const auto id = id_at<LaneId>(random.below(map.lanes().size()));
    const Lane& lane = map.lane(id);
    if (lane.type == LaneType::driving && !lane.junction && lane.length() > 50)
      return {id, lane.s_after(random.uniform(0.3, 0.7) * lane.length())};
  }
}

/// The ego is sent along `route`, and drives along `driven`.
FrameBuilder sent_along(const Route& route, std::span<const RoutePoint> driven, Random& random) {
  const std::size_t stride = 1 + random.below(5);
  const double step = static_cast<double>(stride) * route.resolution / random.uniform(3, 30);
  FrameBuilder run;
  run.car("ego", driven.front().pose.position);
  run.advance(static_cast<double>(random.below(10)) * step, step);
  run.frame().events = {{ego, GoalSet{route.points.back().pose.position}}, {ego, route}};
  for (std::size_t i = 0; i < driven.size() + stride; i += stride) {
    run.advance(step, step);
    run.place(ego, driven[std::min(i, driven.size() - 1)].pose.position);
  }
  return run;
}

TEST(RandomDrives, ArrivesOnlyByItsViaPlaces) {
  for_many_seeds([](Random& random) {
    const RoutingTown& town = random_grid(random);
    const Map& map = town.map();
    RoutePlanner planner(town);
    const Waypoint start = random_place(map, random);
    const Waypoint other = random_place(map, random);
    const Waypoint goal = toss(random) || other.lane == start.lane ? start : other;
    const Route direct = planner.plan(start, goal);
    Route detour;
    for (bool is_aside = false; !is_aside;) {
      const Waypoint via = random_place(map, random);
      detour = route_through(planner, std::array{start, via, goal});
      is_aside = length(detour) > length(direct) + 50 &&
                 std::ranges::none_of(direct.points, [&](const RoutePoint& point) {
                   return distance(point.pose.position, map.pose(via).position) < 25;
                 });
    }

    const auto passes_on = [&](const Route& route, std::span<const RoutePoint> driven) {
      return sent_along(route, driven, random).judge(Arrives{"ego"}, town).passed;
    };
    EXPECT_TRUE(passes_on(direct, detour.points)) << "without `via`, any way will do";
    EXPECT_FALSE(passes_on(detour, direct.points));
    const std::size_t missing = toss(random) ? 0 : 15 + random.below(detour.points.size() - 15);
    EXPECT_EQ(passes_on(detour, std::span(detour.points).first(detour.points.size() - missing)),
              missing == 0);
    return missing == 0;
  });
}

TEST(RandomDrives, ArrivesOnlyPastAViaPlaceInTheNextLaneAtMost) {
  const RoutingTown town(parse_opendrive(to_opendrive(StreetOptions{})));
  const Route route =
      RoutePlanner(town).plan(town.map().waypoint("1", -1, 10), town.map().waypoint("1", -1, 210));
  for_many_seeds([&](Random& random) {
    const double aside = random.uniform(-12, 12);
    const double speed = random.uniform(5, 40);
    FrameBuilder run;
    run.car("ego", {10, 1.75, 0});
    run.frame().events = {{ego, GoalSet{{random.uniform(30, 190), 1.75 + aside, 0}}},
                          {ego, GoalSet{{210, 1.75, 0}}},
                          {ego, route}};
    run.drive(ego, {speed, 0}, 200 / speed + 1, random.uniform(0.02, 1));
    EXPECT_EQ(run.judge(Arrives{"ego"}, town).passed, std::abs(aside) <= 5);
    return std::abs(aside) <= 5;
  });
}

TEST(Arrives, ViaCountsAlsoOnAShortestRoute) {
  const RoutingTown town(parse_opendrive(to_opendrive(StreetOptions{})));
  const Route route =
      RoutePlanner(town).plan(town.map().waypoint("1", -1, 10), town.map().waypoint("1", -1, 210));
  for (const bool has_via : {false, true}) {
    FrameBuilder run;
    run.car("ego", {10, 1.75, 0});
    run.frame().events = {{ego, GoalSet{{210, 1.75, 0}}}, {ego, route}};
    if (has_via) run.frame().events.insert(run.frame().events.begin(), {ego, GoalSet{{110, 1.75, 0}}});
    run.drive(ego, {10, 5}, 10);
    run.drive(ego, {10, -5}, 10);
    EXPECT_EQ(run.judge(Arrives{"ego"}, town).passed, !has_via);
  }
}

/// A run in which the ego reports `route` after a while.
FrameBuilder planning(const Route& route, Random& random) {
  const double step = random.uniform(0.02, 1);
  FrameBuilder run;
  run.car("ego", {0, 0, 0});
  run.advance(whole_number(random, 0, 10) * step, step);
  run.frame().events = {{ego, route}};
  return run;
}

TEST(RandomDrives, RouteHasItsStatusAndLength) {
  for_many_seeds([](Random& random) {
    const Carriageway road(random);
    const auto town = two_way_road({}, road.left_hand_traffic);
    const double start = random.uniform(10, 990);
    const double goal = random.uniform(10, 990);
    const auto place = [&](double along) { return town->map().nearest(road.point(along))->waypoint; };
    const FrameBuilder run = planning(RoutePlanner(*town).plan(place(start), place(goal)), random);

    const bool is_ahead = goal > start;
    EXPECT_EQ(run.judge(ExpectRoute{.actor = "ego", .status = SearchStatus::unreachable}, *town).passed,
              !is_ahead);
    const Verdict optimal = run.judge(RouteOptimal{"ego"}, *town);
    EXPECT_TRUE(passes(optimal));
    EXPECT_EQ(optimal.exercised, is_ahead);
    const double max_length = random.uniform(0, 800);
    const Verdict verdict = run.judge(ExpectRoute{.actor = "ego", .max_length = max_length}, *town);
    const bool lawful = is_ahead && goal - start <= max_length;
    EXPECT_TRUE(lawful ? passes(verdict, max_length - (goal - start))
                       : fails_at(verdict, run.frames().back().time, "expected"));
    return lawful;
  });
}

TEST(RandomDrives, RouteOptimalFailsADetour) {
  for_many_seeds([](Random& random) {
    const RoutingTown& town = random_grid(random);
    RoutePlanner planner(town);
    const Waypoint start = random_place(town.map(), random);
    const Waypoint goal = random_place(town.map(), random);
    const Route direct = planner.plan(start, goal);
    const Route other = route_through(planner, std::array{start, random_place(town.map(), random), goal});
    // Costs count samples, so only a way that is longer by most of a block surely costs more.
    const bool is_detour = length(other) > length(direct) + 80;
    const FrameBuilder run = planning(is_detour ? other : direct, random);
    const Verdict verdict = run.judge(
        RouteOptimal{"ego", toss(random) ? RouteOracle::dijkstra : RouteOracle::floyd_warshall}, town);
    EXPECT_TRUE(is_detour ? fails_at(verdict, run.frames().back().time, "expected the least")
                          : passes(verdict));
    return !is_detour;
  });
}

TEST(RandomDrives, ScoresTheShareDrivenTimesItsPenalties) {
  for_many_seeds([](Random& random) {
    const Carriageway road(random);
    const double start = random.uniform(10, 500);
    const double route_length = random.uniform(200, 400);
    const auto town = two_way_road({{"1000001", road.x(start + random.uniform(20, 60)), road.with_s}},
                                   road.left_hand_traffic);
    const auto place = [&](double along) { return town->map().nearest(road.point(along))->waypoint; };
    const double share = toss(random) ? 1 : random.uniform(0.5, 0.95);
    const double steps = whole_number(random, 20, 100);
    const double speed = random.uniform(5, 40);
    const double step = share * route_length / steps / speed;
    const bool is_red = toss(random);
    const bool collides = toss(random);

    FrameBuilder run;
    run.car("ego", road.point(start), road.yaw_degrees());
    run.frame().lights = {is_red ? LightState::red : LightState::green};
    run.advance(whole_number(random, 0, 10) * step, step);
    run.frame().events = {{ego, RoutePlanner(*town).plan(place(start), place(start + route_length))}};
    const double steps_before = whole_number(random, 1, 15);
    run.drive(ego, road.velocity(speed).xy(), steps_before * step, step);
    if (collides) run.frame().events = {{ego, Collision{}}};
    run.advance((steps - steps_before) * step, step);

    const double score = 100 * share * (is_red ? 0.7 : 1) * (collides ? 0.65 : 1);
    const double at_least = random.uniform(20, 100);
    const Verdict verdict = run.judge(Scores{"ego", at_least}, *town);
    EXPECT_EQ(verdict.passed, score >= at_least) << verdict.message;
    EXPECT_NEAR(*verdict.margin, score - at_least, 0.01) << verdict.message;
    return score >= at_least;
  });
}

}  // namespace
}  // namespace roadtest::test
