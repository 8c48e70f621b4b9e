#include "roadtest/geometry/sweep.hpp"

#include <algorithm>

#include "roadtest/geometry/angle.hpp"
#include "roadtest/geometry/polygon.hpp"
#include "roadtest/geometry/units.hpp"

namespace roadtest {
namespace {

/// An arc that turns by fewer radians is a straight line.
constexpr double least_bend = 1e-9;

/// The value that is nearer to zero, or zero if their signs differ.
double minmod(double a, double b) { return std::clamp(a, std::min(b, 0.0), std::max(b, 0.0)); }

double bounding_radius(const Box& box) { return length(box.half_size.xy()); }

Vec2 in_frame_of(const Box& box, Vec2 point) {
  const Vec2 offset = point - box.centre.xy();
  return {dot(box.forward, offset), cross(box.forward, offset)};
}

/// The distance from a segment to the axis-aligned rectangle round the origin with these half extents.
double distance_to_rectangle(const Segment& path, Vec2 half) {
  const Vec2 middle = lerp(path.from, path.to, 0.5);
  const Vec2 reach = path.to - middle;
  const bool separated =
      std::abs(middle.x) > half.x + std::abs(reach.x) || std::abs(middle.y) > half.y + std::abs(reach.y) ||
      std::abs(cross(middle, reach)) > half.x * std::abs(reach.y) + half.y * std::abs(reach.x);
  if (!separated) return 0;
  const auto from_point = [&](Vec2 point) {
    return length(Vec2{std::max(std::abs(point.x) - half.x, 0.0), std::max(std::abs(point.y) - half.y, 0.0)});
  };
  // If neither end is nearest, the nearest point faces the corner that lies furthest toward the segment.
  const Vec2 normal = right_of(reach) * dot(right_of(reach), middle);
  const Vec2 corner{std::copysign(half.x, normal.x), std::copysign(half.y, normal.y)};
  return std::min({from_point(path.from), from_point(path.to), distance(path, corner)});
}

/// A box at the two ends of a substep, which is so short that corners move in straight lines.
struct Substep {
  Box from;
  Box to;
};

double least_corner_distance(const Substep& moving, const Substep& observer) {
  const std::array<Vec2, 4> from = corners(moving.from);
  const std::array<Vec2, 4> to = corners(moving.to);
  double least = infinity;
  for (std::size_t i = 0; i < from.size(); ++i) {
    const Segment path{in_frame_of(observer.from, from[i]), in_frame_of(observer.to, to[i])};
    least = std::min(least, distance_to_rectangle(path, observer.to.half_size.xy()));
  }
  return least;
}

/// Two rectangles that are apart are nearest at a corner of one of them, and first touch there.
double substep_clearance(const Substep& a, const Substep& b) {
  const double plan = separation(a.from, b.from).gap <= 0
                          ? 0
                          : std::min(least_corner_distance(a, b), least_corner_distance(b, a));
  const double rise = minmod(a.from.centre.z - b.from.centre.z, a.to.centre.z - b.to.centre.z);
  return length(Vec2{plan, std::max(0.0, std::abs(rise) - a.to.half_size.z - b.to.half_size.z)});
}

}  // namespace

Sweep::Sweep(const MovingBox& from, const MovingBox& to, double seconds)
    : from_(from.box), to_(to.box), turn_(angle_between(from_.forward, to_.forward)) {
  const Vec2 chord = to_.centre.xy() - from_.centre.xy();
  if (dot(from_.forward, chord) * dot(to_.forward, chord) > 0) {
    if (std::abs(turn_) > least_bend) bend_ = turn_;
  } else if (std::abs(turn_) > pi / 2) {
    // A heading that a logger takes from the motion flips when the motion reverses, but the box stays put.
    turn_ -= std::copysign(pi, turn_);
    to_.forward = -to_.forward;
  }

  const double path_length = length(chord) * (bend_ == 0 ? 1 : bend_ / 2 / direction(bend_ / 2).y);
  if (path_length == 0) return;
  const double deficit = 1 - length(from.velocity) * seconds / path_length;
  const double excess = length(to.velocity) * seconds / path_length - 1;
  // Constant acceleration makes the two equal. A jump in speed, or a speed in the wrong unit, makes one zero
  // or gives them opposite signs, and the motion is then uniform. The clamps keep it monotonic.
  constexpr double largest_ratio = 3;
  start_deficit_ = std::clamp(minmod(deficit, largest_ratio * excess), -2.0, 1.0);
  end_excess_ = std::clamp(minmod(excess, largest_ratio * deficit), -1.0, 2.0);
}

/// The share of the path that is covered after this fraction of the step: a cubic Hermite spline.
double Sweep::progress(double fraction) const {
  const double rest = 1 - fraction;
  return fraction - fraction * rest * (start_deficit_ * rest + end_excess_ * fraction);
}

Box Sweep::at(double fraction) const {
  if (fraction <= 0) return from_;
  if (fraction >= 1) return to_;
  const double share = progress(fraction);
  Box box = to_;
  box.centre = lerp(from_.centre, to_.centre, share);
  box.forward = rotated(direction(turn_ * share), from_.forward);
  if (bend_ != 0) {
    const Vec2 chord = to_.centre.xy() - from_.centre.xy();
    const double scale = direction(bend_ * share / 2).y / direction(bend_ / 2).y;
    const Vec2 moved = rotated(chord, direction(bend_ * (share - 1) / 2)) * scale;
    box.centre = with_z(from_.centre.xy() + moved, box.centre.z);
  }
  return box;
}

/// The largest second derivative of `progress`.
double Sweep::acceleration_bound() const {
  return 2 * std::max(std::abs(2 * start_deficit_ - end_excess_), std::abs(2 * end_excess_ - start_deficit_));
}

/// About the largest acceleration of this box's corners in the observer's rotating frame, in metres per step
/// squared: the linear, angular, centripetal and Coriolis terms.
double Sweep::corner_acceleration_bound(const Sweep& observer) const {
  const auto travel = [](const Sweep& sweep) {
    return distance(sweep.from_.centre, sweep.to_.centre) +
           std::abs(sweep.turn_) * bounding_radius(sweep.to_);
  };
  const auto own = [&](const Sweep& sweep) {
    return travel(sweep) * (sweep.acceleration_bound() + std::abs(sweep.turn_));
  };
  const double speed = travel(*this) + travel(observer);
  const double lever = bounding_radius(to_) + bounding_radius(observer.to_);
  const double spin = std::abs(observer.turn_);
  return own(*this) + own(observer) + spin * (2 * speed + lever * (spin + observer.acceleration_bound()));
}

double least_clearance(const Sweep& a, const Sweep& b) {
  constexpr double plan_tolerance = 5e-4;
  constexpr double height_tolerance = 0.05;
  constexpr double most_substeps = 1000;
  // A path with acceleration g strays at most g h² / 8 from its chord in a substep of length h.
  const double acceleration = std::max(a.corner_acceleration_bound(b), b.corner_acceleration_bound(a));
  const double climb = std::abs((a.to_.centre.z - a.from_.centre.z) - (b.to_.centre.z - b.from_.centre.z));
  const double needed = std::max(std::sqrt(acceleration / (8 * plan_tolerance)), climb / height_tolerance);
  const int substeps = 1 + static_cast<int>(std::min(most_substeps, needed));

  Substep first{.to = a.from_};
  Substep second{.to = b.from_};
  double least = infinity;
  for (int i = 1; i <= substeps && least > 0; ++i) {
    const double fraction = static_cast<double>(i) / substeps;
    first = {first.to, a.at(fraction)};
    second = {second.to, b.at(fraction)};
    least = std::min(least, substep_clearance(first, second));
  }
  return least;
}

double sweep_deviation(const MovingBox& from, const MovingBox& to, double seconds) {
  const double turn = distance(from.box.forward, to.box.forward);
  const double sagitta = distance(from.box.centre.xy(), to.box.centre.xy()) * turn / 4;
  const double lag = distance(from.velocity, to.velocity) * seconds / 4;
  return sagitta + lag + turn * bounding_radius(to.box);
}

}  // namespace roadtest
