#include <algorithm>
#include <cmath>

#include "checks.hpp"
#include "roadtest/geometry/polygon.hpp"
#include "roadtest/model/nav_mesh.hpp"
#include "roadtest/oracles/routes.hpp"
#include "roadtest/routing/route_planner.hpp"

namespace roadtest::maps {
namespace {

using Reason = std::optional<std::string>;

std::string cost_text(std::optional<std::int64_t> cost) {
  return cost ? fmt::format("a cost of {}", *cost) : "no route";
}

Reason shape_error(const NavPolygon& polygon) {
  constexpr double rounding = 1e-6;
  const std::vector<Vec3>& corners = polygon.corners;
  if (corners.size() < 3 || !std::ranges::all_of(corners, is_finite))
    return "has fewer than three corners, or one that is not finite";
  for (std::size_t i = 0; i < corners.size(); ++i) {
    const Vec2 side = normalized((corners[(i + 1) % corners.size()] - corners[i]).xy());
    const auto on_the_left = [&](Vec3 corner) { return cross(side, (corner - corners[i]).xy()) < -rounding; };
    if (std::ranges::any_of(corners, on_the_left)) return "is not convex, or has the wrong winding order";
  }
  return std::nullopt;
}

Reason portal_error(const NavMesh& mesh, std::uint32_t index) {
  constexpr double widest_step = 0.5;
  const NavPolygon& polygon = mesh.polygon(index);
  for (const Portal& portal : polygon.portals) {
    if (portal.to >= mesh.polygon_count() || portal.to == index) return "has a portal that leads nowhere";
    if (std::ranges::count(mesh.polygon(portal.to).portals, index, &Portal::to) != 1) {
      return fmt::format("has a portal to polygon {}, which does not have exactly one portal back",
                         portal.to);
    }
    const Vec2 middle = portal.middle().xy();
    if (const bool near = distance(polygon.nearest(middle).xy(), middle) <= widest_step; !near) {
      return fmt::format("has a portal to polygon {} that lies away from it", portal.to);
    }
  }
  return std::nullopt;
}

/// True where a sidewalk is wide and nearly straight. The mesh need not cover it elsewhere: the polygons only
/// approximate bends, and stop where a sidewalk overlaps itself.
bool is_wide_and_straight(const Map& map, Waypoint at) {
  constexpr double reach = 2;
  constexpr double narrowest = 0.5;
  constexpr double most_change = 0.5;
  const Lane& lane = map.lane(at.lane);
  if (at.s - reach < lane.s_min || at.s + reach > lane.s_max || map.width(at) < narrowest) return false;
  const LanePosition here = map.position(at);
  for (int i = -8; i <= 8; ++i) {
    const double along = reach * i / 8;
    const Vec3 expected = here.centre + with_z(here.forward, here.climb) * (lane.with_s ? along : -along);
    if (distance(map.pose({at.lane, at.s + along}).position, expected) > most_change) return false;
  }
  return true;
}

void check_cover(VerifyContext& context, LaneId sidewalk) {
  constexpr double reach = 0.5;
  constexpr double height = 1;
  const Waypoint at = context.random_waypoint(sidewalk);
  if (!is_wide_and_straight(context.map, at)) return;
  const Vec3 point = context.map.pose(at).position;
  if (context.town.mesh().nearest(point, Crossing::crosswalks, reach, height)) return;
  context.report(MapRule::mesh, "{}: the mesh does not cover this sidewalk", describe(context.map, at));
}

}  // namespace

void check_routes(VerifyContext& context) {
  if (context.driving.empty()) return;
  const Map& map = context.map;
  const auto lanes =
      std::ranges::count_if(map.lanes(), [](const Lane& lane) { return driving_lanes.contains(lane.type); });
  const bool small = std::cmp_less_equal(lanes, most_lanes_for_floyd_warshall);
  const LeastRouteCosts oracle(map, context.town.route_graph(RoutePlannerOptions{}.resolution),
                               small ? RouteOracle::floyd_warshall : RouteOracle::dijkstra);
  for (int i = 0; i < context.options.queries; ++i) {
    const Waypoint from = context.random_waypoint();
    const Waypoint to = context.random_waypoint();
    const Route route = context.options.answers.route(context.town, from, to);
    const auto cost = route.report.status == SearchStatus::success ? std::optional(route.cost) : std::nullopt;
    Reason reason = cost ? why_undrivable(map, route) : std::nullopt;
    if (const std::optional<std::int64_t> least = oracle.between(from, to); cost != least) {
      reason = fmt::format("the planner finds {}, and {} finds {}", cost_text(cost),
                           small ? "Floyd-Warshall" : "Dijkstra", cost_text(least));
    }
    if (reason)
      context.report(MapRule::routes, "from {} to {}: {}", describe(map, from), describe(map, to), *reason);
  }
}

void check_mesh(VerifyContext& context) {
  const NavMesh& mesh = context.town.mesh();
  for (std::uint32_t i = 0; i < mesh.polygon_count(); ++i) {
    Reason reason = shape_error(mesh.polygon(i));
    if (!reason) reason = portal_error(mesh, i);
    if (!reason) continue;
    const Vec2 corner = mesh.polygon(i).bounds().low;
    context.report(MapRule::mesh, "polygon {} at ({:.1f}, {:.1f}) {}", i, corner.x, corner.y, *reason);
  }
  for (const LaneId id : context.lanes) {
    if (context.map.lane(id).type == LaneType::sidewalk) check_cover(context, id);
  }
}

}  // namespace roadtest::maps
