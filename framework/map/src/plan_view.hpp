#pragma once

#include <variant>
#include <vector>

#include "profile.hpp"
#include "roadtest/geometry/vector.hpp"

/// OpenDRIVE's five geometry types, mirrored into CARLA's frame: headings and curvatures are positive to the
/// right.
namespace roadtest {

/// A point on a curve, with its derivatives with respect to s.
struct CurvePoint {
  Vec2 position;
  Vec2 forward{1, 0};
  double heading = 0;
  double speed = 1;      ///< Metres of curve per unit of s.
  double turn_rate = 0;  ///< Radians per unit of s.
};

/// Like the shapes below, a Line starts at the origin and heads along x.
struct Line {
  static CurvePoint at(double s) { return {.position = {s, 0}}; }
};

struct Arc {
  double curvature = 0;

  CurvePoint at(double s) const;
};

class Spiral {
 public:
  Spiral(double start_curvature, double end_curvature, double length);

  CurvePoint at(double s) const;
  std::size_t knot_count() const { return knots_.size(); }

 private:
  struct Knot {
    double s;
    Vec2 position;
  };

  double heading(double s) const { return s * (curvature_ + s * sharpness_ / 2); }
  Vec2 travel(double from, double to) const;

  double curvature_;
  double sharpness_;
  std::vector<Knot> knots_;
};

/// A poly3 or a paramPoly3, reparameterised by arc length.
class CubicCurve {
 public:
  /// The curve (u(p), v(p)) for p from 0 to `p_end`, with its arc length mapped uniformly onto `length` of s.
  CubicCurve(Cubic u, Cubic v, double p_end, double length);
  /// The first `length` metres of the graph of `v`.
  static CubicCurve graph_of(Cubic v, double length);

  CurvePoint at(double s) const;
  std::size_t knot_count() const { return parameter_.size(); }
  double true_length() const { return true_length_; }

 private:
  Vec2 velocity(double p) const { return {u_.slope(p), v_.slope(p)}; }

  Cubic u_;
  Cubic v_;
  double true_length_ = 0;
  Profile parameter_;  ///< The curve parameter p as a function of s.
};

struct Geometry {
  double s = 0;
  double length = 0;  ///< Beyond this length, the position is clamped to the curve's end.
  Vec2 origin;
  double heading = 0;
  Vec2 forward{1, 0};
  std::variant<Line, Arc, Spiral, CubicCurve> shape;

  CurvePoint at(double road_s) const;
  std::size_t knot_count() const;
};

}  // namespace roadtest
