// Random drives past lights, stop signs, obstacles and speed signs.

#include <algorithm>
#include <array>
#include <cmath>
#include <vector>

#include "random_drives.hpp"
#include "roadtest/oracles/progress.hpp"
#include "roadtest/oracles/traffic_rules.hpp"

namespace roadtest::test {
namespace {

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
    if (is_light && !lawful) {
      EXPECT_NEAR(*verdict.margin, gap - steps_driven * speed * step, 1e-6);
    }
    if (!faces_the_car && !in_oncoming_lane) {
      EXPECT_FALSE(verdict.exercised) << verdict.message;
    }
    return lawful;
  });
}

/// Drives the ego's front along a Carriageway, from one exact place to the next.
struct StagedDrive {
  StagedDrive(Random& random, const Carriageway& carriageway)
      : road(carriageway), speed(random.uniform(5, 30)), step(random.uniform(0.1, 0.5)) {
    run.advance(whole_number(random, 0, 10) * step, step);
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
      const bool waits_too_far = !runs_it && !creeps_too_near && random.below(8) == 0;
      if (toss(random)) drive.rest_at(line - random.uniform(20, 40));  // It moves up from here.
      if (!runs_it)
        drive.rest_at(line - (waits_too_far ? random.uniform(5.1, 19) : random.uniform(1.1, 4.9)));
      if (creeps_too_near) drive.rest_at(line - random.uniform(0.1, 0.9));
      if (!runs_it) drive.run.frame().lights[i] = LightState::green;
      drive.go_to(line + 5);
      lawful = lawful && !runs_it && !creeps_too_near && !waits_too_far;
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

TEST(RandomDrives, ObeysTheLastSpeedSign) {
  for_many_seeds([](Random& random) {
    const Carriageway road(random);
    const std::array limits{random.uniform(20, 100), random.uniform(20, 100)};
    const double first = random.uniform(300, 500);
    const double second = first + random.uniform(5, 40);
    const auto town = two_way_road({{"274", road.x(first), road.with_s, limits[0]},
                                    {"274", road.x(second), road.with_s, limits[1]},
                                    {"274", road.x(second + 5), !road.with_s, 20}},
                                   road.left_hand_traffic);
    const double start = first - random.uniform(10, 50);
    const double step = random.uniform(0.2, 5);

    FrameBuilder run;
    run.car("ego", road.point(start, toss(random)), road.yaw_degrees(toss(random)));
    run.advance(whole_number(random, 0, 10) * step, step);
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

TEST(RandomDrives, ObeysTheSpeedSignBehindItsStart) {
  for_many_seeds([](Random& random) {
    const Carriageway road(random);
    const std::array limits{random.uniform(20, 100), random.uniform(20, 100)};
    const std::array places{random.uniform(100, 300), random.uniform(400, 600)};
    const auto town = two_way_road({{"274", road.x(places[0]), road.with_s, limits[0]},
                                    {"274", road.x(places[1]), road.with_s, limits[1]},
                                    {"274", road.x(random.uniform(0, 1000)), !road.with_s, 5}},
                                   road.left_hand_traffic);
    const std::size_t signs_behind = random.below(3);
    const double start =
        signs_behind == 0 ? random.uniform(10, 60) : places.at(signs_behind - 1) + random.uniform(0.1, 60);
    const double limit = signs_behind == 0 ? 50 : limits.at(signs_behind - 1);
    const double speed = random.uniform(20, 100);
    const double step = random.uniform(0.02, 1);

    FrameBuilder run;
    run.advance(whole_number(random, 0, 10) * step, step);
    const double spawn_time = run.frame().time;
    run.drive(run.car("ego", road.point(start, toss(random)), road.yaw_degrees()),
              road.velocity(from_kmh(speed)).xy(), step, step);

    const Verdict verdict = run.judge(ObeysSpeedLimit{.actor = "ego", .tolerance = 0}, *town);
    EXPECT_TRUE(speed <= limit ? passes(verdict) : fails_at(verdict, spawn_time, "drove at"));
    EXPECT_NEAR(*verdict.margin, from_kmh(limit - speed), 1e-6);
    return speed <= limit;
  });
}

}  // namespace
}  // namespace roadtest::test
