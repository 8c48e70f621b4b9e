// Stages drives at random, and holds each verdict to what the drive's own figures imply.

#include <algorithm>
#include <cmath>
#include <string>
#include <utility>
#include <vector>

#include "frame_builder.hpp"
#include "roadtest/base/random.hpp"
#include "roadtest/geometry/angle.hpp"
#include "roadtest/geometry/units.hpp"
#include "roadtest/oracles/progress.hpp"
#include "roadtest/oracles/traffic_rules.hpp"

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

}  // namespace
}  // namespace roadtest::test
