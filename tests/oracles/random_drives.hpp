#pragma once

#include <string>

#include "frame_builder.hpp"
#include "roadtest/base/random.hpp"
#include "roadtest/geometry/angle.hpp"
#include "roadtest/geometry/units.hpp"

/// Helpers for tests that stage drives at random, and hold each verdict to the drive's own figures.
namespace roadtest::test {

inline bool toss(Random& random) { return random.below(2) == 0; }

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

/// A whole number from `least` to `most`, as a double.
inline double whole_number(Random& random, int least, int most) {
  return least + static_cast<double>(random.below(most - least + 1));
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

}  // namespace roadtest::test
