#pragma once

#include <algorithm>

#include "roadtest/geometry/box.hpp"

/// The motion of boxes between two samples, for continuous collision detection.
namespace roadtest {

/// A box and its velocity at one instant.
struct MovingBox {
  Box box;
  Vec2 velocity;
};

/// True if a move is too fast to have been driven, so the actor did not pass the points between. A move at
/// over 120 m/s was driven only if the actor's own speeds at its two ends bear it out.
inline bool teleported(Vec2 from, Vec2 to, double elapsed, double speed_before = 0, double speed_after = 0) {
  constexpr double top_speed = 120;
  // A larger change of speed is the jump itself, differentiated by a logger.
  constexpr double largest_speed_change = 250;
  constexpr double headroom = 1.25;
  constexpr double noise = 1;
  const auto [slower, faster] = std::minmax(speed_before, speed_after);
  const double own_speed = faster - slower > largest_speed_change ? slower : faster;
  const double reach = std::max(top_speed, headroom * own_speed) * elapsed + noise;
  return distance_squared(from, to) > reach * reach;
}

/// A box's motion during one step, interpolated from the step's two ends.
///
/// A box that drives forward or backward follows the circular arc through both centres that turns as much as
/// its heading does. Any other moves in a straight line. The two speeds give the acceleration along that
/// path, as far as the distance covered bears them out.
class Sweep {
 public:
  Sweep(const MovingBox& from, const MovingBox& to, double seconds);

  /// The box after this fraction of the step, from 0 to 1.
  Box at(double fraction) const;

  friend double least_clearance(const Sweep& a, const Sweep& b);

 private:
  double progress(double fraction) const;
  double acceleration_bound() const;
  double corner_acceleration_bound(const Sweep& observer) const;

  Box from_;
  Box to_;
  double turn_ = 0;  ///< The heading's change, in radians.
  double bend_ = 0;  ///< The change of the path's direction: `turn_` on an arc, and 0 on a straight line.
  /// How much slower than its mean speed the box starts, and how much faster it ends, as shares of that mean.
  double start_deficit_ = 0;
  double end_excess_ = 0;
};

/// The least distance between two boxes during one step, its ends included, or 0 if they touch. Accurate to a
/// millimetre. Allocates nothing.
double least_clearance(const Sweep& a, const Sweep& b);

/// An upper bound on how far any point of a Sweep's box is from where it would be if the box had the heading
/// of `to` and a constant velocity. It is much cheaper than a Sweep, so it suits a broad phase.
double sweep_deviation(const MovingBox& from, const MovingBox& to, double seconds);

}  // namespace roadtest
