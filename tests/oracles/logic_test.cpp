#include "roadtest/oracles/logic.hpp"

#include <cmath>

#include "frame_builder.hpp"
#include "roadtest/geometry/units.hpp"

namespace roadtest::test {
namespace {

FrameBuilder ten_seconds() {
  FrameBuilder run;
  run.advance(10, 0.5);
  return run;
}

Condition later_than(double time) {
  return {"time > " + std::to_string(std::lround(time)),
          [time](const FrameContext& now) { return now.frame.time > time; }};
}

/// A measure that falls from 25 to 0 at 5 s, and rises again.
Measure parabola() {
  return {"gap", [](const FrameContext& now) { return (now.frame.time - 5) * (now.frame.time - 5); }};
}

Measure constant(std::optional<double> value) {
  return {"ttc", [value](const FrameContext& /*now*/) { return value; }};
}

TEST(Always, FailsAtTheFirstTickOutOfBounds) {
  const Verdict verdict = ten_seconds().judge(Always{{Bounded{parabola(), 4}}});
  EXPECT_TRUE(fails_at(verdict, 3, "`gap` was 4 at 3.00 s; expected it always to be above 4"));
  EXPECT_EQ(verdict.margin, -4);
  EXPECT_TRUE(passes(ten_seconds().judge(Always{{Bounded{parabola(), -3, 27}}}), 2));
  EXPECT_TRUE(fails_at(ten_seconds().judge(Always{{later_than(2)}}), 0, "`time > 2` was false"));
}

TEST(Always, LooksOnlyInItsWindow) {
  EXPECT_TRUE(passes(ten_seconds().judge(Always{{Bounded{parabola(), 4}, later_than(7)}}), 2.25));
  EXPECT_TRUE(passes(ten_seconds().judge(Always{{Bounded{parabola(), 4}, later_than(1), 1}}), 2.25));
  EXPECT_FALSE(ten_seconds().judge(Always{{Bounded{parabola(), 4}, later_than(1), 1.5}}).passed);
}

TEST(Never, IsTheOppositeOfEventually) {
  EXPECT_TRUE(passes(ten_seconds().judge(Never{{Bounded{parabola(), 30}}}), 5));
  EXPECT_TRUE(fails_at(ten_seconds().judge(Never{{Bounded{parabola(), {}, 1}}}), 4.5, "never to be below 1"));
  EXPECT_TRUE(passes(ten_seconds().judge(Never{{later_than(20)}})));
  EXPECT_TRUE(fails_at(ten_seconds().judge(Never{{later_than(2)}}), 2.5, "was true"));
}

TEST(Eventually, FailsWhenItsWindowCloses) {
  EXPECT_TRUE(passes(ten_seconds().judge(Eventually{{Bounded{parabola(), {}, 1}}}), 1));
  EXPECT_TRUE(passes(ten_seconds().judge(Eventually{{later_than(4), later_than(1), 5}}), 2));
  const Verdict verdict = ten_seconds().judge(Eventually{{Bounded{parabola(), {}, 1}, {}, 3}});
  EXPECT_TRUE(fails_at(verdict, 3, "never below 1 from 0.00 s to 3.00 s (nearest: 4 at 3.00 s)"));
  EXPECT_EQ(verdict.margin, -3);
  EXPECT_TRUE(fails_at(ten_seconds().judge(Eventually{{later_than(20)}}), 10, "was never true"));
}

TEST(Claims, AreUntestedWithoutAWindowOrAValue) {
  EXPECT_TRUE(is_untested(ten_seconds().judge(Never{{later_than(30), later_than(20)}}), "never held"));
  EXPECT_TRUE(is_untested(ten_seconds().judge(Always{{Bounded{constant({}), 1}}}), "absent"));
}

TEST(Claims, AcceptInfinityButRejectNanAndBadBounds) {
  EXPECT_TRUE(passes(ten_seconds().judge(Always{{Bounded{constant(infinity), 1}}})));
  EXPECT_FALSE(ten_seconds().judge(Always{{Bounded{constant(infinity), {}, 1}}}).passed);
  EXPECT_THROW(ten_seconds().judge(Never{{Bounded{constant(NAN), 1}}}), InputError);
  EXPECT_THROW(ten_seconds().judge(Never{{Bounded{parabola()}}}), InputError);
  EXPECT_THROW(ten_seconds().judge(Never{{Bounded{parabola(), 5, 3}}}), InputError);
}

Fails failure_of(const Always& inner) {
  return {[inner](const OracleContext& context) { return expect(inner, context); }};
}

TEST(Fails, HoldsOnlyForAFailureThatWasExercised) {
  EXPECT_TRUE(passes(ten_seconds().judge(failure_of({{Bounded{parabola(), 4}}})), 4));
  EXPECT_TRUE(
      fails_at(ten_seconds().judge(failure_of({{Bounded{parabola(), -1}}})), 10, "expected a failure"));
  EXPECT_TRUE(is_untested(ten_seconds().judge(failure_of({{later_than(0), later_than(20)}})), "never held"));
}

}  // namespace
}  // namespace roadtest::test
