#include <algorithm>
#include <array>
#include <cmath>
#include <limits>

#include "checks.hpp"
#include "roadtest/geometry/angle.hpp"
#include "roadtest/geometry/units.hpp"

namespace roadtest::maps {
namespace {

constexpr int poses_per_lane = 8;
constexpr double tangent_tolerance = from_degrees(0.05);

Vec3 forward_of(const Pose& pose) {
  const Vec2 climb = direction(-pose.pitch);
  return with_z(direction(pose.yaw) * climb.x, climb.y);
}

/// The direction of travel as a one-sided finite difference of positions. Empty if the step leaves the lane,
/// or if rounding error would dominate.
std::optional<Vec3> finite_difference(const Map& map, Waypoint at, double step) {
  const Lane& lane = map.lane(at.lane);
  if (at.s + step < lane.s_min || at.s + step > lane.s_max) return std::nullopt;
  const Vec3 here = map.pose(at).position;
  const Vec3 chord = map.pose({at.lane, at.s + step}).position - here;
  const double rounding = 8 * std::numeric_limits<double>::epsilon() * (length(here) + at.s + 1);
  if (rounding >= length(chord) * tangent_tolerance / 4) return std::nullopt;
  return chord / ((step > 0) == lane.with_s ? length(chord) : -length(chord));
}

/// The finite difference at the smallest usable step toward `side` (1 or -1). Empty unless the next larger
/// step agrees with it.
std::optional<Vec3> converged_difference(const Map& map, Waypoint at, double side) {
  std::optional<Vec3> finer;
  for (const double step : {1e-6, 1e-5, 1e-4, 1e-3, 1e-2}) {
    const std::optional<Vec3> coarser = finite_difference(map, at, side * step);
    if (finer && coarser) return distance(*finer, *coarser) < tangent_tolerance ? finer : std::nullopt;
    finer = coarser;
  }
  return std::nullopt;
}

/// Checks that the pose is finite and that its tangent matches a finite difference. The two one-sided
/// differences may disagree where an OpenDRIVE record starts, so matching either is enough.
bool check_pose(VerifyContext& context, Waypoint at) {
  const Map& map = context.map;
  const Pose pose = context.options.answers.pose(map, at);
  if (!is_finite(pose.position) || !is_finite({pose.yaw, pose.pitch, map.width(at)})) {
    context.report(MapRule::finite_poses, "{}: the pose is not finite", describe(map, at));
    return false;
  }
  const std::optional<Vec3> ahead = converged_difference(map, at, 1);
  const std::optional<Vec3> behind = converged_difference(map, at, -1);
  const auto matches = [&](Vec3 way) { return distance(way, forward_of(pose)) <= tangent_tolerance; };
  if (!ahead || !behind || matches(*ahead) || matches(*behind)) return true;
  context.report(MapRule::tangents,
                 "{}: yaw and pitch are {:.3f} and {:.3f}; finite differences give {:.3f} and {:.3f}",
                 describe(map, at), to_degrees(pose.yaw), to_degrees(pose.pitch),
                 to_degrees(angle_of(ahead->xy())), to_degrees(angle_of({length(ahead->xy()), -ahead->z})));
  return false;
}

/// The gap between two lane ends in metres, less half the difference of their widths: a lane that opens or
/// closes meets only a part of its neighbour.
double gap_between(const Map& map, Waypoint a, Waypoint b) {
  return distance(map.pose(a).position, map.pose(b).position) - std::abs(map.width(a) - map.width(b)) / 2;
}

/// Reports discontinuities within a lane, which show as two centre-line points at almost the same s.
void check_jumps(VerifyContext& context, LaneId id) {
  constexpr double same_s = 1e-9;
  const std::span<const CentrePoint> line = context.map.centre_line(id);
  for (std::size_t i = 1; i < line.size(); ++i) {
    if (std::abs(line[i].s - line[i - 1].s) > same_s) continue;
    const double gap = gap_between(context.map, {id, line[i - 1].s}, {id, line[i].s});
    if (gap <= context.options.widest_gap) continue;
    context.report(MapRule::lanes_meet, "{}: the lane jumps by {:.3f} m",
                   describe(context.map, {id, line[i].s}), gap);
  }
}

/// A brute-force nearest-waypoint search over samples of the driving lanes' centre lines.
class BruteForceNearest {
 public:
  explicit BruteForceNearest(const VerifyContext& context) : map_(context.map) {
    constexpr double finest_step = 0.5;
    constexpr double most_samples = 1e6;
    double total = 0;
    for (const LaneId id : context.driving) total += map_.lane(id).length();
    step_ = std::max(finest_step, total / most_samples);
    for (const LaneId id : context.driving) {
      const Lane& lane = map_.lane(id);
      const auto count = static_cast<int>(std::ceil(lane.length() / step_));
      for (int i = 0; i < count; ++i) {
        waypoints_.push_back({id, lane.s_min + lane.length() * (i + 0.5) / count});
        positions_.push_back(map_.pose(waypoints_.back()).position);
      }
    }
  }

  /// Finds the nearest sample, then refines it on a finer grid along the same lane.
  Waypoint nearest(Vec3 point) const {
    constexpr int refinements = 32;
    const auto closest =
        std::ranges::min_element(positions_, {}, [&](Vec3 at) { return distance_squared(at, point); });
    const Waypoint middle = waypoints_[closest - positions_.begin()];
    const Lane& lane = map_.lane(middle.lane);
    std::vector<Waypoint> fine_samples;
    for (int i = -refinements; i <= refinements; ++i) {
      if (const double s = middle.s + step_ * i / refinements; s > lane.s_min && s < lane.s_max)
        fine_samples.push_back({middle.lane, s});
    }
    return *std::ranges::min_element(fine_samples, {},
                                     [&](Waypoint at) { return distance(map_.pose(at).position, point); });
  }

 private:
  const Map& map_;
  double step_ = 0;
  std::vector<Waypoint> waypoints_;
  std::vector<Vec3> positions_;
};

Vec3 random_point_near_a_lane(VerifyContext& context) {
  constexpr std::array reaches{0.0, 2.0, 2.0, 15.0, 200.0};
  const Vec3 centre = context.map.pose(context.random_waypoint()).position;
  Random& random = context.random;
  const double reach = reaches.at(random.below(reaches.size()));
  return centre + Vec3{random.uniform(-1, 1), random.uniform(-1, 1), random.uniform(-0.25, 0.25)} * reach;
}

}  // namespace

void check_poses(VerifyContext& context) {
  for (const LaneId id : context.lanes) {
    bool valid = check_pose(context, {id, context.map.lane(id).s_min}) &&
                 check_pose(context, {id, context.map.lane(id).s_max});
    for (int i = 0; valid && i < poses_per_lane; ++i)
      valid = check_pose(context, context.random_waypoint(id));
  }
}

void check_lane_links(VerifyContext& context) {
  const Map& map = context.map;
  const double widest = context.options.widest_gap;
  for (const LaneId id : context.lanes) {
    const Lane& lane = map.lane(id);
    if (!driving_lanes.contains(lane.type)) continue;
    check_jumps(context, id);
    const Waypoint exit{id, lane.exit_s()};
    for (const LaneId next : lane.successors) {
      const Waypoint entry{next, map.lane(next).entry_s()};
      const double gap = gap_between(map, exit, entry);
      if (gap <= widest || !driving_lanes.contains(map.lane(next).type)) continue;
      context.report(MapRule::lanes_meet, "{}: it is linked to {}, but misses it by {:.3f} m",
                     describe(map, exit), describe(map, entry), gap);
    }
  }
}

void check_nearest(VerifyContext& context) {
  constexpr double tolerance = 0.02;  // Metres; the spatial index may pick any lane this close to the best.
  if (context.driving.empty()) return;
  const Map& map = context.map;
  const BruteForceNearest samples(context);
  for (int i = 0; i < context.options.queries; ++i) {
    const Vec3 point = random_point_near_a_lane(context);
    const std::optional<LanePosition> found = context.options.answers.nearest(map, point);
    const Waypoint best = samples.nearest(point);
    const double least = distance(map.pose(best).position, point);
    const double reached = found ? distance(map.pose(found->waypoint).position, point) : infinity;
    if (reached <= least + tolerance) continue;
    context.report(MapRule::nearest,
                   "from ({}, {}, {}) the index finds {}, {:.3f} m away; {} is {:.3f} m away", point.x,
                   point.y, point.z, found ? describe(map, found->waypoint) : "nothing", reached,
                   describe(map, best), least);
  }
}

}  // namespace roadtest::maps
