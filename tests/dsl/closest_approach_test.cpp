#include <fmt/core.h>

#include "roadtest/base/random.hpp"
#include "roadtest/world/blueprint.hpp"
#include "scenarios.hpp"

namespace roadtest::test {
namespace {

/// `ego` passes a parked car of its own kind, which stands `offset` to the side of its path.
CaseResult pass_by(double step, double speed, double ahead, double offset, const std::string& expectations) {
  return run_one(fmt::format(R"yaml(
map: {{street: {{length: 1 km}}}}
step: {0}
duration: {1}
actors:
  ego: {{blueprint: vehicle.audi.tt, at: {{road: 1, lane: -1, s: 20}}, speed: {2} m/s}}
  other: {{blueprint: vehicle.audi.tt, at: {{road: 1, lane: -1, s: {3}, offset: {4}}}}}
events: [{{when: time >= 0, action: {{set_speed: {{actor: ego, speed: {2} m/s}}}}}}]
expect: [{5}]
)yaml",
                             step, ahead / speed + 3, speed, 20 + ahead, offset, expectations));
}

TEST(ClosestApproach, IsFoundAtAnyStepAndSpeed) {
  const double width = 2 * find_blueprint("vehicle.audi.tt").half_size.y;
  for (int seed = 0; seed < 60; ++seed) {
    SCOPED_TRACE(seed);
    Random random = Random::stream(seed, "near misses");
    const double step = random.uniform(0.05, 1);
    const double speed = random.uniform(5, 60);
    const double ahead = random.uniform(30, 150);
    const double offset = random.uniform(2.5, 4) * (seed % 2 == 0 ? 1 : -1);
    const CaseResult result = pass_by(step, speed, ahead, offset,
                                      "always: {value: 'clearance(ego, other)', above: 0}, "
                                      "always: {value: 'distance(other, ego)', above: 0}");
    ASSERT_EQ(result.status(), CaseStatus::passed) << explain(result);
    EXPECT_NEAR(result.outcomes.at(0).verdict.margin.value_or(0), std::abs(offset) - width, 0.002);
    EXPECT_NEAR(result.outcomes.at(1).verdict.margin.value_or(0), std::abs(offset), 0.002);
  }
}

TEST(ClosestApproach, IsExactlyZeroInEveryCollision) {
  for (int seed = 0; seed < 100; ++seed) {
    Random random = Random::stream(seed, "crashes");
    const double speed = random.uniform(3, 30);
    const double ahead = random.uniform(10, 40);
    const CaseResult result =
        pass_by(0.05, speed, ahead, 0, "no_collision: ego, never: 'clearance(other, ego) == 0'");
    ASSERT_EQ(failures(result), "no_collision never ") << seed;
    const auto tick_of = [&](std::size_t i) {
      return result.outcomes[i].verdict.moment.value_or(Moment{}).tick;
    };
    EXPECT_EQ(tick_of(0), tick_of(1)) << seed;
  }
}

TEST(ClosestApproach, IsThePresentDistanceOnEveryOtherTick) {
  const std::string exact = "math.abs(distance(ego, other) - math.sqrt((ego.x - other.x)^2 + 9)) < 1e-6";
  const std::string just_passed = "ego.x > other.x and ego.x - other.x < 10";
  EXPECT_EQ(failures(pass_by(0.5, 20, 55, 3, fmt::format("always: '{} or {}'", exact, just_passed))), "");
  EXPECT_EQ(failures(pass_by(0.5, 20, 55, 3, fmt::format("always: '{}'", exact))), "always ");
}

}  // namespace
}  // namespace roadtest::test
