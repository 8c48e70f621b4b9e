#include <cmath>

#include <fmt/core.h>

#include "map_limits.hpp"
#include "read.hpp"
#include "roadtest/geometry/angle.hpp"
#include "roadtest/geometry/units.hpp"

namespace roadtest {
namespace {

/// A geometry shorter than this is treated as a line.
constexpr double shortest_curve = 1e-9;
/// A geometry is extended by up to this many metres to meet the next, for files with rounded numbers.
constexpr double rounding_gap = 0.05;

double read_curvature(const Element& shape, const char* attribute, double length) {
  const double curvature = -shape.number(attribute);
  if (std::abs(curvature) * length > 2 * pi * map_limits::geometry_turns) {
    shape.fail(fmt::format("{}=\"{:g}\" is too large: a geometry may make {:g} turns", attribute, -curvature,
                           map_limits::geometry_turns));
  }
  return curvature;
}

CubicCurve checked(const Element& shape, CubicCurve curve) {
  if (!std::isfinite(curve.true_length())) shape.fail("the polynomial's length is not finite");
  if (curve.true_length() == 0) shape.fail("the polynomial stays at one point, so it has no heading");
  return curve;
}

CubicCurve read_param_poly3(const Element& shape, double length) {
  const Cubic u{0, shape.number("aU"), shape.number("bU"), shape.number("cU"), shape.number("dU")};
  const Cubic v{0, -shape.number("aV"), -shape.number("bV"), -shape.number("cV"), -shape.number("dV")};
  const bool by_length = shape.choice("pRange", {"normalized", "arcLength"}) == 1;
  return {u, v, by_length ? length : 1, length};
}

decltype(Geometry::shape) read_shape(const Element& geometry, double length) {
  if (geometry.child("line") || length < shortest_curve) return Line{};
  if (const Element arc = geometry.child("arc")) return Arc{read_curvature(arc, "curvature", length)};
  if (const Element spiral = geometry.child("spiral")) {
    return Spiral(read_curvature(spiral, "curvStart", length), read_curvature(spiral, "curvEnd", length),
                  length);
  }
  if (const Element poly3 = geometry.child("poly3")) {
    return checked(poly3, CubicCurve::graph_of(read_cubic(poly3, 0, -1), length));
  }
  if (const Element curve = geometry.child("paramPoly3"))
    return checked(curve, read_param_poly3(curve, length));
  geometry.fail("<geometry> holds no line, arc, spiral, poly3 or paramPoly3");
}

Geometry read_geometry(const Element& geometry) {
  const double length = geometry.extent("length", map_limits::road_length);
  const double heading = wrapped(-geometry.number("hdg"));
  return {.s = geometry.extent("s", map_limits::road_length),
          .length = length,
          .origin = {geometry.number("x"), 0 - geometry.number("y")},
          .heading = heading,
          .forward = direction(heading),
          .shape = read_shape(geometry, length)};
}

}  // namespace

std::vector<Geometry> read_plan_view(const Element& road, double length) {
  std::vector<Geometry> plan_view;
  for (const Element& geometry : road.child("planView").children("geometry")) {
    plan_view.push_back(read_geometry(geometry));
    road.add_details(plan_view.back().knot_count());
  }
  if (plan_view.empty()) road.fail("it has no <planView> with a <geometry>");
  sort_by_s(plan_view);

  const auto warn_of_gap = [&](double from, double to) {
    road.warn(fmt::format("no geometry covers s from {:g} to {:g}", from, to));
  };
  if (plan_view.front().s > rounding_gap) warn_of_gap(0, plan_view.front().s);
  for (std::size_t i = 0; i < plan_view.size(); ++i) {
    Geometry& geometry = plan_view[i];
    const double next = i + 1 < plan_view.size() ? plan_view[i + 1].s : length;
    const double gap = next - geometry.s - geometry.length;
    if (gap > rounding_gap) {
      warn_of_gap(next - gap, next);
    } else if (gap > 0 && gap < geometry.length) {
      geometry.length += gap;
    }
  }
  return plan_view;
}

}  // namespace roadtest
