// Claims and hooks on a car at a constant speed, held to the times that a closed form gives.

#include <algorithm>
#include <array>
#include <cmath>

#include <fmt/core.h>

#include "roadtest/base/random.hpp"
#include "scenarios.hpp"

namespace roadtest::test {
namespace {

/// A car drives along a straight street from s = 500, in either direction, under either traffic rule. It is
/// in a zone of the street from one tick to another, both included.
struct ZoneCrossing {
  double step;
  double speed;
  int lane;
  bool left_hand;
  int last_tick;
  int enters;
  int leaves;

  explicit ZoneCrossing(Random& random)
      : step(std::array{0.02, 0.05, 0.1, 0.25}.at(random.below(4))),
        speed(random.uniform(2, 30)),
        lane(random.below(2) == 0 ? -1 : 1),
        left_hand(random.below(2) == 0),
        last_tick(10 + static_cast<int>(random.below(40))),
        enters(1 + static_cast<int>(random.below(60))),
        leaves(enters + static_cast<int>(random.below(20))) {}

  /// The time halfway to the next tick, where rounding cannot matter.
  double just_after(int tick) const { return (tick + 0.5) * step; }

  std::string is_in_zone() const {
    const double sign = (lane < 0) != left_hand ? 1 : -1;
    const double one_end = 500 + sign * speed * just_after(enters - 1);
    const double other_end = 500 + sign * speed * just_after(leaves);
    return fmt::format("ego.s > {} and ego.s < {}", std::min(one_end, other_end),
                       std::max(one_end, other_end));
  }

  CaseResult run(const std::string& expectation) const {
    return run_one(fmt::format(R"lua(
return {{map = {{street = {{length = 1000, left_hand_traffic = {0}}}}}, step = {1}, duration = {2},
  actors = {{ego = {{at = {{road = 1, lane = {3}, s = 500}}, speed = "{4} m/s"}}}},
  events = {{{{when = "time >= 0", action = {{set_speed = {{actor = "ego", speed = "{4} m/s"}}}}}}}},
  expect = {{{{{5}}}}}}})lua",
                               left_hand, step, last_tick * step, lane, speed, expectation),
                   "case.lua");
  }
};

/// Checks the verdict, and the tick of a violation. Returns whether the case should pass.
bool expect_verdict(const CaseResult& result, bool should_pass, std::optional<int> violation) {
  EXPECT_EQ(result.status(), should_pass ? CaseStatus::passed : CaseStatus::failed) << explain(result);
  if (violation && !result.outcomes.empty()) {
    const Verdict& verdict = result.outcomes.front().verdict;
    EXPECT_FALSE(verdict.untested);
    EXPECT_EQ(verdict.moment.value_or(Moment{}).tick, *violation);
  }
  return should_pass;
}

class RandomClaims : public testing::TestWithParam<std::string> {};

TEST_P(RandomClaims, GetTheVerdictOfTheClosedForm) {
  constexpr int trials = 150;
  const std::string& kind = GetParam();
  int passes = 0;
  for (int seed = 0; seed < trials && !HasFailure(); ++seed) {
    SCOPED_TRACE(seed);
    Random random = Random::stream(seed, "claims");
    const ZoneCrossing car(random);
    const int opens = kind == "hook" ? 0 : 1 + static_cast<int>(random.below(20));
    const int closes = kind == "hook" ? car.last_tick : opens + static_cast<int>(random.below(25));
    const int first_seen = std::max(opens, car.enters);
    const bool seen = first_seen <= std::min({closes, car.leaves, car.last_tick});

    const std::string expectation =
        kind == "hook"
            ? fmt::format("hook = {{on_tick = function() if {} then fail() end end}}", car.is_in_zone())
            : fmt::format(R"lua({} = {{value = "{}({})", after = "time > {}", within = {}}})lua", kind,
                          kind == "always" ? "not " : "", car.is_in_zone(), car.just_after(opens - 1),
                          car.just_after(closes - opens));
    const bool is_safety = kind != "eventually";
    const bool should_pass = is_safety ? !seen && closes <= car.last_tick : seen;
    const auto violation = is_safety && seen ? std::optional(first_seen) : std::nullopt;
    passes += expect_verdict(car.run(expectation), should_pass, violation) ? 1 : 0;
  }
  EXPECT_GT(passes, trials / 10);
  EXPECT_LT(passes, trials - trials / 10);
}

INSTANTIATE_TEST_SUITE_P(Kind, RandomClaims, testing::Values("always", "never", "eventually", "hook"),
                         [](const auto& kind) { return kind.param; });

}  // namespace
}  // namespace roadtest::test
