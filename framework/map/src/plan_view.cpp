#include "plan_view.hpp"

#include <array>
#include <cmath>

#include "roadtest/geometry/angle.hpp"

namespace roadtest {
namespace {

/// Five-point Gauss-Legendre quadrature.
template <class Function>
auto integral(double from, double to, const Function& function) {
  static constexpr std::array nodes{0.5384693101056831, 0.906179845938664};
  static constexpr std::array weights{0.47862867049936647, 0.23692688505618908};
  const double half = (to - from) / 2;
  const double middle = from + half;
  auto sum = function(middle) * (128.0 / 225);
  for (std::size_t i = 0; i < nodes.size(); ++i) {
    sum += (function(middle - half * nodes[i]) + function(middle + half * nodes[i])) * weights[i];
  }
  return sum * half;
}

/// A monotone cubic Hermite segment from `start` to `end`. The slopes are limited so that it never decreases.
Cubic rising_cubic(Vec2 start, double start_slope, Vec2 end, double end_slope) {
  const double run = end.x - start.x;
  const double mean = (end.y - start.y) / run;
  const double first = std::min(start_slope, 2.5 * mean);
  const double last = std::min(end_slope, 2.5 * mean);
  return {start.x, start.y, first, (3 * mean - 2 * first - last) / run,
          (first + last - 2 * mean) / (run * run)};
}

}  // namespace

CurvePoint Arc::at(double s) const {
  // The half-angle form stays accurate as the curvature approaches zero.
  const double half_turn = curvature * s / 2;
  const Vec2 half = direction(half_turn);
  const double chord = half_turn == 0 ? s : s * (half.y / half_turn);
  return {half * chord, rotated(half, half), 2 * half_turn, 1, curvature};
}

Spiral::Spiral(double start_curvature, double end_curvature, double length)
    : curvature_(start_curvature), sharpness_((end_curvature - start_curvature) / length), knots_{{0, {}}} {
  constexpr double turn_per_knot = 0.2;  // Keeps the quadrature's error near that of rounding.
  const double most_turn = std::max(std::abs(start_curvature), std::abs(end_curvature)) * length;
  const int count = 1 + static_cast<int>(most_turn / turn_per_knot);
  for (int i = 1; i < count; ++i) {
    const Knot last = knots_.back();
    const double s = length * i / count;
    knots_.push_back({s, last.position + travel(last.s, s)});
  }
}

Vec2 Spiral::travel(double from, double to) const {
  return integral(from, to, [&](double s) { return direction(heading(s)); });
}

CurvePoint Spiral::at(double s) const {
  const Knot& knot = record_at(knots_, s);
  return {knot.position + travel(knot.s, s), direction(heading(s)), heading(s), 1,
          curvature_ + s * sharpness_};
}

CubicCurve::CubicCurve(Cubic u, Cubic v, double p_end, double length) : u_(u), v_(v) {
  const int count = static_cast<int>(std::clamp(length, 16.0, 256.0));
  const auto p_at = [&](int knot) { return p_end * knot / count; };
  const auto speed = [&](double p) { return roadtest::length(velocity(p)); };
  std::vector<double> lengths{0};
  for (int i = 0; i < count; ++i) lengths.push_back(lengths.back() + integral(p_at(i), p_at(i + 1), speed));
  true_length_ = lengths.back();

  const double stretch = true_length_ / length;
  for (int i = 0; i < count; ++i) {
    parameter_.push_back(rising_cubic({lengths[i] / stretch, p_at(i)}, stretch / speed(p_at(i)),
                                      {lengths[i + 1] / stretch, p_at(i + 1)}, stretch / speed(p_at(i + 1))));
  }
}

CubicCurve CubicCurve::graph_of(Cubic v, double length) {
  // Find the u at which the arc length equals `length`. Each round refits the curve to the latest estimate.
  constexpr int rounds = 3;
  CubicCurve curve({.b = 1}, v, length, length);
  for (int round = 0; round < rounds && std::isfinite(curve.true_length_); ++round) {
    const double s = length * (length / curve.true_length_);
    curve = CubicCurve({.b = 1}, v, record_at(curve.parameter_, s).value(s), length);
  }
  return curve;
}

CurvePoint CubicCurve::at(double s) const {
  const Cubic& parameter = record_at(parameter_, s);
  const double p = parameter.value(s);
  const Vec2 position{u_.value(p), v_.value(p)};
  const Vec2 first = velocity(p);
  const Vec2 second{u_.second_derivative(p), v_.second_derivative(p)};
  const double speed = length(first);

  constexpr double standstill = 1e-9;
  if (speed <= standstill * length(second) || speed == 0) {
    // The first derivative is zero here, so the heading comes from the next derivative that is not.
    const Vec2 onward = second == Vec2{} ? Vec2{u_.d, v_.d} : s > 0 ? -second : second;
    return {position, normalized(onward), angle_of(onward), 1, 0};
  }
  const double rate = parameter.slope(s);
  return {position, first / speed, angle_of(first), speed * rate,
          cross(first, second) / (speed * speed) * rate};
}

std::size_t Geometry::knot_count() const {
  if (const auto* spiral = std::get_if<Spiral>(&shape)) return spiral->knot_count();
  if (const auto* curve = std::get_if<CubicCurve>(&shape)) return curve->knot_count();
  return 0;
}

CurvePoint Geometry::at(double road_s) const {
  const double along = road_s - s;
  const double inside = std::clamp(along, 0.0, length);
  const CurvePoint local = std::visit([&](const auto& curve) { return curve.at(inside); }, shape);
  const bool moving = std::abs(along - inside) <= 2 * record_rounding;
  return {origin + rotated(local.position, forward), rotated(local.forward, forward), heading + local.heading,
          moving ? local.speed : 0, moving ? local.turn_rate : 0};
}

}  // namespace roadtest
