// `trace check` on CSV logs whose heights, fixes, clocks, sizes or speeds are faulty.

#include <algorithm>
#include <cmath>
#include <functional>
#include <utility>

#include <fmt/core.h>
#include <gmock/gmock.h>

#include "roadtest/base/random.hpp"
#include "roadtest/dsl/check_trace.hpp"
#include "support/command.hpp"
#include "support/files.hpp"

namespace roadtest::test {
namespace {

using testing::HasSubstr;

/// A row's cells. NaN is not known.
struct LoggedState {
  double x = 0;
  double y = 1.75;
  double z = 0;
  double yaw = 0;
  double speed = NAN;
  double length = 4.5;
  double width = 1.9;
};

class FaultyLog : public testing::Test {
 protected:
  /// Adds `rate` rows a second. `who` is the cells for the name and the role.
  void add(const char* who, const std::function<LoggedState(double)>& state_at, double seconds = 6,
           int rate = 10, double start = 0) {
    for (int i = 0; i <= seconds * rate; ++i) {
      const double time = static_cast<double>(i) / rate;
      const auto [x, y, z, yaw, speed, length, width] = state_at(time);
      rows +=
          fmt::format("{},{},{},{},{},{},{},{},{}\n", start + time, who, x, y, z, yaw, speed, length, width);
    }
  }

  /// A hero that drives along the street at 10 m/s, through x = 40 at 3 s.
  void add_hero(double z = 0, double y = 1.75) {
    add("e,hero", [=](double time) { return LoggedState{.x = 10 + 10 * time, .y = y, .z = z}; });
  }

  void add_parked(LoggedState state, double start = 0) {
    add("k,", [=](double /*time*/) { return state; }, 6, 10, start);
  }

  /// The error's message, or else `passed` or `failed`.
  std::string judge(const std::string& expectation, const std::string& map = "") {
    const auto log = folder.write("log.csv", "time,actor,role,x,y,z,yaw,speed,length,width\n" + rows);
    const TraceCheck check =
        check_trace(log, folder.write("rules.yaml", "expect: [" + expectation + "]"), {.map = map});
    warnings.clear();
    for (const Diagnostic& warning : check.warnings) warnings += warning.message;
    const CaseResult& result = check.results.at(0);
    if (result.error) return result.error->message;
    return result.status() == CaseStatus::passed ? "passed" : "failed";
  }

  /// Noise with a standard deviation of 2 cm.
  double noise() { return random.uniform(-0.035, 0.035); }

  static constexpr const char* street = "{street: {}}";
  TempDir folder;
  std::string rows;
  std::string warnings;
  Random random = Random::stream(1, "noise");
};

TEST_F(FaultyLog, AClaimDoesNotPassOverAGapInItsActorsRows) {
  add_hero();
  add("e,hero", [](double time) { return LoggedState{.x = 170 + 10 * time}; }, 6, 10, 16);
  add("k,", [](double /*time*/) { return LoggedState{.y = 900}; }, 22);
  EXPECT_THAT(judge("always: hero.speed < 30"), HasSubstr("\"e\" has no row between 6 s and 16 s"));
  EXPECT_EQ(judge("always: k.speed < 30, eventually: hero.x > 200"), "passed");
  EXPECT_EQ(judge("always: hero.speed < 5"), "failed");
}

TEST_F(FaultyLog, IsNotConvertedToATraceThatWouldHideItsFault) {
  const auto convert = [&] {
    const auto log =
        folder.write("log.csv", "time,actor,role,x,y,z,yaw,speed,length,width\n" + std::exchange(rows, ""));
    return roadtest({"trace", "convert", log, "-o", folder.path() / "log.trace"});
  };
  add_hero();
  add("e,hero", [](double time) { return LoggedState{.x = 170 + 10 * time}; }, 6, 10, 16);
  EXPECT_THAT(convert().err, HasSubstr("has no row between 6 s and 16 s. A .trace would hide that"));
  add("e,hero", [](double time) { return LoggedState{.x = 10 * time, .speed = 1}; });
  EXPECT_THAT(convert().err, HasSubstr("A .trace would hide that"));
  add("e,hero", [](double time) { return LoggedState{.length = 1 + time}; });
  EXPECT_THAT(convert().err, HasSubstr("changes its size. A .trace would hide that"));
  EXPECT_FALSE(std::filesystem::exists(folder.path() / "log.trace"));
  add_hero();
  EXPECT_EQ(convert().status, 0);
}

TEST_F(FaultyLog, HeightsKeepNobodyApartWhereTheMapHasOneLevel) {
  for (const double z : {-7.0, 3.5, 12.0, 48.0}) {
    rows.clear();
    add_hero(z);
    add_parked({.x = 40});
    EXPECT_EQ(judge("no_collision: hero", street), "failed") << z;
    EXPECT_EQ(judge("always: 'clearance(hero, k) > 1'", street), "failed") << z;
  }
}

TEST_F(FaultyLog, AnOverpassGetsAWarningWithoutAMap) {
  add_hero(12);
  add_parked({.x = 40});
  EXPECT_EQ(judge("no_collision: hero"), "passed");
  EXPECT_THAT(warnings, HasSubstr("as on a bridge"));
}

TEST_F(FaultyLog, TheLevelsOfAMappedBridgeStayApart) {
  const auto road = [](int id, double x, double y, double heading, double z) {
    return fmt::format(R"(<road id="{}" length="100" junction="-1"><planView>
<geometry s="0" x="{}" y="{}" hdg="{}" length="100"><line/></geometry></planView>
<elevationProfile><elevation s="0" a="{}" b="0" c="0" d="0"/></elevationProfile>
<lanes><laneSection s="0"><center><lane id="0" type="none"/></center><right><lane id="-1" type="driving">
<width sOffset="0" a="3.5" b="0" c="0" d="0"/></lane></right></laneSection></lanes></road>)",
                       id, x, y, heading, z);
  };
  const std::string map =
      folder.write("bridge.xodr", "<OpenDRIVE><header/>" + road(1, 0, 0, 0, 0) +
                                      road(2, 38.25, -50, 1.5707963, 5.5) + "</OpenDRIVE>");
  // The hero's z is at its wheels or on a lorry's roof.
  for (const double z : {0.0, 3.8}) {
    for (const auto& [other, verdict] : {std::pair{5.5, "passed"}, {7.0, "passed"}, {0.7, "failed"}}) {
      rows.clear();
      add_hero(z);
      add_parked({.x = 40, .z = other, .yaw = -90});
      EXPECT_EQ(judge("no_collision: hero", map), verdict) << z << " " << other;
      EXPECT_EQ(warnings, "");
    }
  }
}

TEST_F(FaultyLog, AnImpossibleJumpInHeightHidesNoCollision) {
  for (const double placeholder : {0.0, -9999.0}) {
    rows.clear();
    add("e,hero", [&](double time) {
      return LoggedState{.x = 10 + 10 * time, .z = std::abs(time - 3) < 0.6 ? placeholder : 12};
    });
    add_parked({.x = 40, .z = 12});
    EXPECT_EQ(judge("no_collision: hero"), "failed") << placeholder;
    EXPECT_EQ(judge("always: hero.speed < 11"), "passed") << placeholder;
  }
}

TEST_F(FaultyLog, AHeightFarUnderTheOthersHidesNoCollision) {
  add_hero(2);
  add_parked({.x = 40, .z = -95});
  EXPECT_EQ(judge("no_collision: hero"), "failed");
  EXPECT_THAT(warnings, HasSubstr("another datum"));
  EXPECT_EQ(judge("no_collision: hero", street), "failed");
}

TEST_F(FaultyLog, AMapThatOverrulesTheHeightsGetsAWarning) {
  add_hero();
  add_parked({.x = 40, .z = 6.5});
  EXPECT_EQ(judge("no_collision: hero", street), "failed");
  EXPECT_THAT(warnings, testing::AllOf(HasSubstr("0.0 and 6.5"), HasSubstr("the map {street: {}}")));
  rows.clear();
  add_hero(6.5);
  add_parked({.x = 40, .z = 6.5});
  EXPECT_EQ(judge("no_collision: hero", street), "failed");
  EXPECT_EQ(warnings, "");
}

TEST_F(FaultyLog, LaneRulesHoldAtAnyHeight) {
  for (const double z : {-3.1, 3.1, 4.8, 80.0}) {
    rows.clear();
    add_hero(z);
    EXPECT_EQ(judge("stays_on_road: hero, keeps_direction: hero", street), "passed") << z;
    rows.clear();
    add_hero(z, -1.75);
    EXPECT_EQ(judge("keeps_direction: hero", street), "failed") << z;
  }
}

TEST_F(FaultyLog, AHeldFixIsNeitherAHaltNorALeap) {
  for (const int fixes : {1, 5, 10}) {
    rows.clear();
    add(
        "e,hero",
        [&](double time) { return LoggedState{.x = 10 + 20 * std::floor(time * fixes + 1e-6) / fixes}; }, 6,
        50);
    add("k,", [](double /*time*/) { return LoggedState{.x = 40}; }, 6, 50);
    EXPECT_EQ(judge("always: hero.speed > 19.99 and hero.speed < 20.01"), "passed") << fixes;
    EXPECT_EQ(judge("no_collision: hero"), "failed") << fixes;
  }
}

TEST_F(FaultyLog, NoiseIsNoMotion) {
  add(
      "e,hero",
      [&](double time) {
        return LoggedState{.x = 10 + 10 * std::min(time, 6.0) + noise(), .y = 1.75 + noise()};
      },
      30);
  add(
      "k,", [&](double /*time*/) { return LoggedState{.x = 40 + noise(), .y = 4.4 + noise(), .yaw = NAN}; },
      30);
  EXPECT_EQ(judge("not_blocked: {actor: hero, duration: 20 s}"), "failed");
  EXPECT_EQ(judge("always: hero.speed < 10.2"), "passed");
  EXPECT_EQ(judge("no_collision: hero"), "passed");
}

TEST_F(FaultyLog, AVehicleWithoutYawReversesWithoutTurning) {
  for (const double acceleration : {-2.0, 2.0}) {
    rows.clear();
    // It drives 16 m and backs 4 m, or backs 4 m and drives 16 m.
    const double cusp = acceleration < 0 ? 4 : 2;
    add("e,hero", [&](double time) {
      return LoggedState{.x = 50 + acceleration / 2 * (time - cusp) * (time - cusp), .yaw = NAN};
    });
    EXPECT_EQ(judge("keeps_direction: hero", street), "passed") << acceleration;
  }
}

TEST_F(FaultyLog, ActorsMustShareAClock) {
  add_hero();
  EXPECT_EQ(judge("no_collision: hero, no_collision: all"), "passed");
  add_parked({.x = 40}, 18);
  EXPECT_THAT(judge("no_collision: hero"), HasSubstr("one clock"));
  EXPECT_THAT(judge("no_collision: all"), HasSubstr("one clock"));
}

TEST_F(FaultyLog, OneFrameCannotPass) {
  rows = "0,e,hero,10,0,0,0,0,4,2\n0,k,,40,0,0,0,0,4,2\n";
  EXPECT_THAT(judge("no_collision: hero"), HasSubstr("shows no motion"));
}

TEST_F(FaultyLog, EachRowHasItsOwnSize) {
  for (const bool grows : {true, false}) {
    rows.clear();
    add_hero();
    // The hero's side is at y = 2.7, and the other reaches to y = 0.5 when long and to 4 when short.
    add("k,", [&](double time) {
      return LoggedState{.x = 40, .y = 4.5, .yaw = 90, .length = (time > 1) == grows ? 8.0 : 1.0};
    });
    EXPECT_EQ(judge("no_collision: hero"), grows ? "failed" : "passed");
  }
}

TEST_F(FaultyLog, ARoleInTwoSpellingsCannotPass) {
  add_hero();
  add("b,Hero", [](double /*time*/) { return LoggedState{.y = 20}; });
  EXPECT_THAT(judge("no_collision: hero"), HasSubstr(R"("b" has the role "Hero")"));
}

TEST_F(FaultyLog, DegreesAreRefused) {
  add("e,hero", [](double time) { return LoggedState{.x = 8.4 + 1e-4 * time, .y = 49}; });
  EXPECT_THAT([&] { judge("no_collision: hero"); },
              testing::ThrowsMessage<InputError>(HasSubstr("longitude")));
}

TEST_F(FaultyLog, SpeedsThatThePositionsContradictCannotPassALimit) {
  add("e,hero", [](double time) {
    return LoggedState{.x = 10 + 10 * time + 15 * std::clamp(time - 2, 0.0, 2.0), .speed = 10};
  });
  EXPECT_THAT(judge("obeys_speed_limit: hero", street), HasSubstr("moves faster from 2 s on"));
  EXPECT_EQ(judge("stays_on_road: hero", street), "passed");
  rows.clear();
  for (int i = 0; i < 60; ++i) rows += fmt::format("{},e,hero,{},1.75,0,0,,4,2\n", 100 * i, 10 + 3 * i);
  EXPECT_THAT(judge("obeys_speed_limit: hero", street), HasSubstr("milliseconds"));
}

TEST_F(FaultyLog, AParameterThatChangedSinceTheRunGetsAWarning) {
  const auto scenario = [&](int limit) {
    return folder.write("drive.yaml", fmt::format(R"(
map: {{street: {{}}}}
duration: 1 s
params: {{limit: {}}}
actors: {{ego: {{at: {{road: 1, lane: -1, s: 10}}, speed: 10 m/s}}}}
expect: [always: ego.speed < limit]
)",
                                                  limit));
  };
  ASSERT_EQ(roadtest({"run", scenario(20), "--trace", folder.path()}).status, 0);
  const auto trace = folder.path() / "drive.trace";
  EXPECT_TRUE(check_trace(trace, scenario(20)).warnings.empty());
  EXPECT_TRUE(check_trace(trace, scenario(5), {.set = {"limit=7"}}).warnings.empty());
  EXPECT_THAT(check_trace(trace, scenario(5)).warnings.at(0).message,
              HasSubstr("limit is 5 here, but the trace is judged with its run's 20"));
}

}  // namespace
}  // namespace roadtest::test
