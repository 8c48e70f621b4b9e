#include <algorithm>
#include <array>
#include <cmath>
#include <tuple>

#include "map_data.hpp"
#include "roadtest/geometry/units.hpp"

namespace roadtest {
namespace {

/// A point of a chord, and how far it is from the point that was asked about.
struct Foot {
  double gap_squared = infinity;
  LaneId lane{};
  std::uint32_t chord = 0;
  double share = 0;

  /// Ties go to the earlier lane and chord, so the tree's layout cannot change an answer.
  bool operator<(const Foot& other) const {
    return std::tie(gap_squared, lane, chord) < std::tie(other.gap_squared, other.lane, other.chord);
  }
};

Foot foot_on(std::span<const CentrePoint> line, LaneId lane, std::uint32_t chord, Vec3 point) {
  const Vec3 along = line[chord + 1].position - line[chord].position;
  const Vec3 to_point = point - line[chord].position;
  const double reach = dot(to_point, along);
  const double whole = dot(along, along);
  const double share = reach <= 0 ? 0 : reach >= whole ? 1 : reach / whole;
  return {distance_squared(along * share, to_point), lane, chord, share};
}

/// Where a lane jumps, or whips round a cusp, only the ends of the chord over that are on it.
Foot kept_on_lane(std::span<const CentrePoint> line, Foot foot, Vec3 point) {
  if (std::abs(line[foot.chord + 1].s - line[foot.chord].s) >= 2 * finest_split) return foot;
  const bool far_end = foot.share > 0.5;
  foot.share = far_end ? 1 : 0;
  foot.gap_squared = distance_squared(line[foot.chord + (far_end ? 1 : 0)].position, point);
  return foot;
}

/// A point of the true centre line.
struct Contact {
  Foot foot;
  double s = 0;
  TrackPoint centre;
};

/// Newton's method on the true centre, between the chord's ends.
Contact refined(const MapData& map, const Foot& foot, Vec3 point) {
  constexpr int most_steps = 8;
  constexpr double close_enough = 1e-5;
  const CentrePoint& a = map.centre_lines[index_of(foot.lane)][foot.chord];
  const CentrePoint& b = map.centre_lines[index_of(foot.lane)][foot.chord + 1];
  const auto within = [&](double s) { return std::clamp(s, std::min(a.s, b.s), std::max(a.s, b.s)); };
  const auto contact_at = [&](double s) {
    Contact contact{foot, s, map.centre({foot.lane, s})};
    contact.foot.gap_squared = distance_squared(contact.centre.position, point);
    return contact;
  };
  const double vertical_curvature =
      b.distance > a.distance ? (b.climb - a.climb) / (b.distance - a.distance) : 0;

  Contact best = contact_at(within(a.s + (b.s - a.s) * foot.share));
  double boldness = 1;
  for (int step = 0; step < most_steps; ++step) {
    const Vec3 tangent = best.centre.tangent();
    const Vec3 to_point = point - best.centre.position;
    const double inward =
        a.curvature * cross(a.forward + b.forward, to_point.xy()) / 2 + vertical_curvature * to_point.z;
    const double stiffness = dot(tangent, tangent) * std::max(1 - inward, 0.05);
    if (stiffness == 0) break;
    const double move = (within(best.s + dot(to_point, tangent) / stiffness) - best.s) * boldness;
    if (!(std::abs(move) > close_enough)) break;
    const Contact next = contact_at(within(best.s + move));
    const bool better = next.foot.gap_squared < best.foot.gap_squared;
    if (better) best = next;
    boldness = better ? 1 : boldness / 2;
  }
  return best;
}

LanePosition position_of(const MapData& map, const Contact& contact, Vec3 point) {
  const Waypoint at{contact.foot.lane, contact.s};
  const CentrePoint& a = map.centre_lines[index_of(at.lane)][contact.foot.chord];
  const CentrePoint& b = map.centre_lines[index_of(at.lane)][contact.foot.chord + 1];
  const bool with_s = map.lane(at.lane).with_s;
  const Vec2 forward = contact.centre.forward(with_s);
  const double share = a.s == b.s ? 0 : (at.s - a.s) / (b.s - a.s);
  return {.waypoint = at,
          .centre = contact.centre.position,
          .forward = forward,
          .climb = contact.centre.climb(with_s),
          .offset = cross(forward, point.xy() - contact.centre.position.xy()),
          .distance = a.distance + (b.distance - a.distance) * share,
          .width = map.width(at),
          .chord = contact.foot.chord};
}

double square(double value) { return value * value; }

/// Lanes that are linked may meet at a slight angle. This much of each counts past its end, to fill the
/// wedge.
constexpr double joint_overlap = 0.5;
/// Two lanes' chords may part by this much where the lanes touch.
constexpr double crack = 2 * chord_tolerance;

/// Whether the stretch of lane along the foot's chord lies under the point, in plan.
bool covers(const Map& map, const Foot& foot, Vec2 point) {
  const std::span<const CentrePoint> line = map.centre_line(foot.lane);
  const CentrePoint& a = line[foot.chord];
  const CentrePoint& b = line[foot.chord + 1];
  const Lane& lane = map.lane(foot.lane);
  const bool joined_behind = foot.chord == 0 && !lane.predecessors.empty();
  const bool joined_ahead = foot.chord + 2 == line.size() && !lane.successors.empty();
  if (dot(point - a.position.xy(), a.forward) < -(joined_behind ? joint_overlap : crack)) return false;
  if (dot(point - b.position.xy(), b.forward) > (joined_ahead ? joint_overlap : crack)) return false;
  const double width = a.width + (b.width - a.width) * foot.share;
  const Vec2 from_centre = point - lerp(a.position.xy(), b.position.xy(), foot.share);
  const Vec2 forward = lerp(a.forward, b.forward, foot.share);
  return width > 0 &&
         square(cross(forward, from_centre)) <= square(width / 2 + chord_tolerance) * dot(forward, forward) &&
         dot(from_centre, from_centre) <= square(width / 2 + joint_overlap);
}

}  // namespace

LanePosition Map::position(Waypoint at) const {
  const std::span<const CentrePoint> line = centre_line(at.lane);
  const Lane& on = lane(at.lane);
  const auto after = std::partition_point(line.begin() + 1, line.end() - 1, [&](const CentrePoint& point) {
    return on.with_s ? point.s <= at.s : point.s >= at.s;
  });
  const Foot foot{.lane = at.lane, .chord = static_cast<std::uint32_t>(after - line.begin() - 1)};
  const TrackPoint centre = data_->centre(at);
  return position_of(*data_, {foot, at.s, centre}, centre.position);
}

std::optional<LanePosition> Map::nearest(Vec3 point, LaneTypes types) const {
  // Any chord within twice the tolerance of the nearest may belong to the nearest curve.
  std::array<Foot, 6> feet;
  double reach = infinity;
  for (const ChordTree& tree : data_->chord_trees) {
    tree.visit_nearest(point, types, reach, [&](const ChordRun& run) {
      for (std::uint32_t chord = run.first; chord < run.last; ++chord) {
        Foot foot = foot_on(centre_line(run.lane), run.lane, chord, point);
        if (!(foot.gap_squared <= reach)) continue;
        foot = kept_on_lane(centre_line(run.lane), foot, point);
        for (Foot& kept : feet) {
          if (foot < kept) std::swap(foot, kept);
        }
        reach = square(std::sqrt(feet.front().gap_squared) + 2 * chord_tolerance);
      }
      return reach;
    });
  }
  if (feet.front().gap_squared == infinity) return std::nullopt;

  Contact best = refined(*data_, feet.front(), point);
  for (const Foot& foot : std::span(feet).subspan(1)) {
    if (foot.gap_squared > square(std::sqrt(best.foot.gap_squared) + chord_tolerance)) break;
    if (const Contact other = refined(*data_, foot, point); other.foot < best.foot) best = other;
  }
  return position_of(*data_, best, point);
}

std::optional<LanePosition> Map::lane_under(Vec3 point, LaneTypes types) const {
  constexpr double height = 3;
  Foot best;
  for (const ChordTree& tree : data_->chord_trees) {
    tree.visit_under(point, types, joint_overlap, height, [&](const ChordRun& run) {
      const std::span<const CentrePoint> line = centre_line(run.lane);
      for (std::uint32_t chord = run.first; chord < run.last; ++chord) {
        const Vec3 a = line[chord].position;
        const Vec3 b = line[chord + 1].position;
        const double share = nearest_fraction({a.xy(), b.xy()}, point.xy());
        const Vec3 centre = lerp(a, b, share);
        const Foot foot{distance_squared(centre, point), run.lane, chord, share};
        if (foot < best && std::abs(centre.z - point.z) <= height && covers(*this, foot, point.xy()))
          best = foot;
      }
    });
  }
  if (best.gap_squared == infinity) return std::nullopt;
  const std::span<const CentrePoint> line = centre_line(best.lane);
  const Vec3 on_surface =
      with_z(point.xy(), lerp(line[best.chord].position, line[best.chord + 1].position, best.share).z);
  return position_of(*data_, refined(*data_, best, on_surface), point);
}

}  // namespace roadtest
