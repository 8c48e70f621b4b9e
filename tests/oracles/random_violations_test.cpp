// Stages drives at random, and holds each verdict to what the drive's own figures imply.

#include <algorithm>
#include <array>
#include <cmath>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "frame_builder.hpp"
#include "roadtest/base/random.hpp"
#include "roadtest/geometry/angle.hpp"
#include "roadtest/geometry/units.hpp"
#include "roadtest/map/generators.hpp"
#include "roadtest/map/opendrive.hpp"
#include "roadtest/oracles/progress.hpp"
#include "roadtest/oracles/traffic_rules.hpp"
#include "roadtest/routing/route_planner.hpp"
#include "support/routing_town.hpp"

namespace roadtest::test {
namespace {

bool toss(Random& random) { return random.below(2) == 0; }

/// Calls `trial` with many seeded generators. It returns whether the drive that it staged should pass, and
/// both answers must be common.
template <class Trial>
void for_many_seeds(Trial trial) {
  constexpr int trials = 200;
  int lawful = 0;
  for (int seed = 0; seed < trials && !testing::Test::HasFailure(); ++seed) {
    SCOPED_TRACE("seed " + std::to_string(seed));
    Random random = Random::stream(seed, "violations");
    lawful += trial(random) ? 1 : 0;
  }
  EXPECT_GT(lawful, trials / 10);
  EXPECT_LT(lawful, trials - trials / 10);
}

TEST(RandomDrives, NotBlocked) {
  for_many_seeds([](Random& random) {
    const double step = random.uniform(0.02, 1);
    const auto limit = static_cast<double>(5 + random.below(60));  // In steps, as are the other times.
    const auto before = static_cast<double>(random.below(30));
    const auto standing = static_cast<double>(1 + random.below(40));
    const bool moves_again = toss(random);
    const Vec2 velocity = direction(random.uniform(-pi, pi)) * random.uniform(0.2, 40);

    FrameBuilder run;
    run.drive(run.car("ego", {random.uniform(-500, 500), random.uniform(-500, 500), 0}), velocity,
              before * step, step);
    run.drive(ego, normalized(velocity) * random.uniform(0, 0.09), standing * step, step);
    if (moves_again) {
      run.advance(step, step);
      run.set_velocity(ego, velocity);
    }

    const Verdict verdict = run.judge(NotBlocked{.actor = "ego", .duration = limit * step});
    const bool undecided = !moves_again && before + standing < limit;
    EXPECT_EQ(verdict.untested, undecided) << verdict.message;
    EXPECT_EQ(verdict.passed, standing < limit && !undecided) << verdict.message;
    return standing < limit && !undecided;
  });
}

/// One direction of `two_way_road`. Distances are measured from the end at which that direction's traffic
/// enters.
struct Carriageway {
  explicit Carriageway(Random& random) : with_s(toss(random)), left_hand_traffic(toss(random)) {}

  double x(double along) const { return with_s ? along : 1000 - along; }
  Vec3 point(double along, bool oncoming = false) const {
    const double own_y = with_s == left_hand_traffic ? -1.75 : 1.75;
    return {x(along), oncoming ? -own_y : own_y, 10 + grade * x(along)};
  }
  double yaw_degrees(bool backwards = false) const { return with_s == backwards ? 180 : 0; }
  Vec3 velocity(double speed) const { return Vec3{1, 0, grade} * (with_s ? speed : -speed); }

  bool with_s;
  bool left_hand_traffic;
  double grade = 0;
};

TEST(RandomDrives, ObeysLightsAndStopSigns) {
  for_many_seeds([](Random& random) {
    Carriageway road(random);
    road.grade = random.uniform(0, 0.1);
    const double line = random.uniform(400, 600);
    const bool is_light = toss(random);
    const bool faces_the_car = random.below(4) > 0;
    const auto town =
        two_way_road({{is_light ? "1000001" : "206", road.x(line), road.with_s == faces_the_car}},
                     road.left_hand_traffic, road.grade);
    const double speed = toss(random) ? random.uniform(1, 40) : random.uniform(120, 240);
    const double step = random.uniform(0.02, 0.5);
    const auto steps_to_line = static_cast<double>(1 + random.below(3));
    const auto steps_driven = static_cast<double>(1 + random.below(4));
    const double gap = (steps_to_line - random.uniform(0.1, 0.9)) * speed * step;

    FrameBuilder run;
    const bool in_oncoming_lane = toss(random);
    run.car("ego", road.point(line - gap - 2, in_oncoming_lane), road.yaw_degrees(toss(random)));
    run.frame().lights = {LightState::red};
    const bool waits = toss(random);
    if (waits) run.advance(static_cast<double>(1 + random.below(20)) * step, step);
    const double start = run.frame().time;
    run.state(ego).velocity = road.velocity(speed);
    run.advance(steps_driven * step, step);

    // A stop sign's reach is measured to the line's nearest point, which from the oncoming lane is its end.
    const bool halted = !is_light && waits && std::hypot(gap, in_oncoming_lane ? 1.75 : 0) <= 8;
    const bool lawful = !faces_the_car || steps_driven < steps_to_line || halted;
    const Verdict verdict =
        is_light ? run.judge(ObeysLights{"ego"}, *town) : run.judge(ObeysStopSigns{"ego"}, *town);
    EXPECT_TRUE(lawful ? passes(verdict) : fails_at(verdict, start + steps_to_line * step, "passed"));
    return lawful;
  });
}

/// Drives the ego's front along a Carriageway, from one exact place to the next.
struct StagedDrive {
  StagedDrive(Random& random, const Carriageway& carriageway)
      : road(carriageway), speed(random.uniform(5, 30)), step(random.uniform(0.1, 0.5)) {
    run.car("ego", road.point(front - 2), road.yaw_degrees());
  }

  void go_to(double along) {
    const double duration = std::ceil((along - front) / speed / step) * step;
    run.drive(ego, road.velocity((along - front) / duration).xy(), duration, step);
    front = along;
  }
  void rest_at(double along) {
    go_to(along);
    run.drive(ego, {0, 0}, 2 * step, step);
  }

  Carriageway road;
  double speed;
  double step;
  double front = 10;
  FrameBuilder run;
};

TEST(RandomDrives, StopsAtEveryLine) {
  for_many_seeds([](Random& random) {
    const Carriageway road(random);
    const bool is_light = toss(random);
    std::vector<RoadsideSignal> signals;
    StagedDrive drive(random, road);
    drive.run.frame().lights.assign(3, LightState::red);
    bool lawful = true;
    for (std::size_t i = 0; i < 3; ++i) {
      const double line = drive.front + random.uniform(70, 120);
      signals.push_back({is_light ? "1000001" : "206", road.x(line), road.with_s});
      const bool runs_it = random.below(6) == 0;
      const bool creeps_too_near = random.below(8) == 0;
      if (toss(random)) drive.rest_at(line - random.uniform(6, 40));  // As in a queue.
      if (!runs_it) drive.rest_at(line - random.uniform(1.1, 4.9));
      if (creeps_too_near) drive.rest_at(line - random.uniform(0.1, 0.9));
      if (!runs_it) drive.run.frame().lights[i] = LightState::green;
      drive.go_to(line + 5);
      lawful = lawful && !runs_it && !creeps_too_near;
    }
    const Verdict verdict = drive.run.judge(Stops{"ego", is_light ? "red_light" : "stop_sign", 1, 5},
                                            *two_way_road(signals, road.left_hand_traffic));
    EXPECT_EQ(verdict.passed, lawful) << verdict.message;
    EXPECT_FALSE(verdict.untested) << verdict.message;
    return lawful;
  });
}

TEST(RandomDrives, StopsBeforeAnActorForGood) {
  for_many_seeds([](Random& random) {
    const Carriageway road(random);
    const double bumper = random.uniform(50, 200);
    StagedDrive drive(random, road);
    drive.run.car("lead", road.point(bumper + 2), road.yaw_degrees());
    drive.rest_at(bumper - random.uniform(3, 4.9));
    const double last_gap = random.uniform(-1, 2.9);
    drive.rest_at(bumper - last_gap);
    const Verdict verdict =
        drive.run.judge(Stops{"ego", "lead", 1, 5}, *two_way_road({}, road.left_hand_traffic));
    EXPECT_EQ(verdict.passed, last_gap >= 1) << verdict.message;
    EXPECT_EQ(verdict.message.find("ran into") != std::string::npos, last_gap <= 0) << verdict.message;
    return last_gap >= 1;
  });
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
  const std::array towns{RoutingTown(parse_opendrive(to_opendrive(GridOptions{}))),
                         RoutingTown(parse_opendrive(to_opendrive(GridOptions{.left_hand_traffic = true})))};
  for_many_seeds([&](Random& random) {
    const RoutingTown& town = towns.at(random.below(2));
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

TEST(RandomDrives, ObeysTheLastSpeedSign) {
  for_many_seeds([](Random& random) {
    const Carriageway road(random);
    const std::array limits{random.uniform(20, 100), random.uniform(20, 100)};
    const double first = random.uniform(300, 500);
    const double second = first + random.uniform(5, 40);
    const auto town = two_way_road({{"274", road.x(first), road.with_s, limits[0]},
                                    {"274", road.x(second), road.with_s, limits[1]},
                                    {"274", road.x(second + 5), !road.with_s, 5}},
                                   road.left_hand_traffic);
    const double start = first - random.uniform(10, 50);
    const double step = random.uniform(0.2, 5);

    FrameBuilder run;
    run.car("ego", road.point(start, toss(random)), road.yaw_degrees(toss(random)));
    // Walking pace is within every limit, so only the last speed is in question.
    run.drive(ego, road.velocity(4).xy(), std::ceil(std::max(0.0, second + 10 - start) / 4 / step) * step,
              step);
    const double speed = random.uniform(20, 100);
    run.drive(ego, road.velocity(from_kmh(speed)).xy(), step, step);

    const Verdict verdict = run.judge(ObeysSpeedLimit{.actor = "ego", .tolerance = 0, .grace = 0}, *town);
    EXPECT_EQ(verdict.passed, speed <= limits[1]) << verdict.message;
    return speed <= limits[1];
  });
}

}  // namespace
}  // namespace roadtest::test
