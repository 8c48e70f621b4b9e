#pragma once

#include <optional>
#include <vector>

#include "plan_view.hpp"
#include "roadtest/map/lane.hpp"

namespace roadtest {

/// A point that moves with s beside a reference line.
struct TrackPoint {
  Vec3 position;
  CurvePoint reference;
  Vec2 velocity;    ///< By s, forward and to the right of the reference line.
  double rise = 0;  ///< By s.

  /// The derivative of `position` by s.
  Vec3 tangent() const { return with_z(rotated(velocity, reference.forward), rise); }
  /// For traffic that moves with s, or against it.
  Pose pose(bool with_s) const;
  Vec2 forward(bool with_s) const;
  double climb(bool with_s) const;
};

/// All offsets are to the right of the reference line, where OpenDRIVE's t is to the left.
struct RoadShape {
  std::vector<Geometry> plan_view;
  Profile elevation;
  Profile lane_offset;

  /// The point at `offset`, under the records that hold at `record_s`.
  TrackPoint at(double s, const Cubic& offset, double record_s) const {
    const CurvePoint reference = record_at(plan_view, record_s).at(s);
    const Cubic& height = record_at(elevation, record_s);
    const double right = offset.value(s);
    return {with_z(reference.position + right_of(reference.forward) * right, height.value(s)),
            reference,
            {reference.speed - right * reference.turn_rate, offset.slope(s)},
            height.slope(s)};
  }
  /// The point at OpenDRIVE's road coordinates.
  TrackPoint at_t(double s, double t) const { return at(s, {.a = -t}, s); }
};

/// A mark's two sides are as seen toward larger s.
struct MarkRecord {
  double s = 0;
  RoadMark from_left{.crossable = true, .crossable_back = true};
  RoadMark from_right{.crossable = true, .crossable_back = true};
};

struct SpeedRecord {
  double s = 0;
  std::optional<double> limit;  ///< In m/s.
};

struct LaneShape {
  double last_record_s = 0;  ///< Just short of its end: what starts there belongs to the next section.
  Profile centre;            ///< Its offset.
  Profile width;
  std::vector<MarkRecord> left_marks;  ///< Left and right are as seen toward larger s.
  std::vector<MarkRecord> right_marks;
  std::vector<SpeedRecord> speeds;  ///< The lane's own, after those of its road.
};

}  // namespace roadtest
