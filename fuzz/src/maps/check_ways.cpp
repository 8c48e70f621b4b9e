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

std::string in_words(std::optional<std::int64_t> cost) {
  return cost ? fmt::format("a cost of {}", *cost) : "no route";
}

Reason why_misshapen(const NavPolygon& polygon) {
  constexpr double rounding = 1e-6;
  const std::vector<Vec3>& corners = polygon.corners;
  if (corners.size() < 3 || !std::ranges::all_of(corners, is_finite)) return "has no three finite corners";
  for (std::size_t i = 0; i < corners.size(); ++i) {
    const Vec2 side = normalized((corners[(i + 1) % corners.size()] - corners[i]).xy());
    const auto on_the_left = [&](Vec3 corner) { return cross(side, (corner - corners[i]).xy()) < -rounding; };
    if (std::ranges::any_of(corners, on_the_left)) return "is not convex, or goes round to the left";
  }
  return std::nullopt;
}

Reason why_badly_joined(const NavMesh& mesh, std::uint32_t index) {
  constexpr double widest_step = 0.5;
  const NavPolygon& polygon = mesh.polygon(index);
  for (const Portal& portal : polygon.portals) {
    if (portal.to >= mesh.polygon_count() || portal.to == index) return "has a portal that leads nowhere";
    if (std::ranges::count(mesh.polygon(portal.to).portals, index, &Portal::to) != 1) {
      return fmt::format("has a portal to polygon {}, which does not have just one back", portal.to);
    }
    const Vec2 middle = portal.middle().xy();
    if (const bool near = distance(polygon.nearest(middle).xy(), middle) <= widest_step; !near) {
      return fmt::format("has a portal to polygon {} that lies away from it", portal.to);
    }
  }
  return std::nullopt;
}

/// Strips follow a bend only so far, and end where a sidewalk folds over itself.
bool is_gentle(const Map& map, Waypoint at) {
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

void check_cover(Inspection& inspection, LaneId sidewalk) {
  constexpr double reach = 0.5;
  constexpr double height = 1;
  const Waypoint at = inspection.random_waypoint(sidewalk);
  if (!is_gentle(inspection.map, at)) return;
  const Vec3 point = inspection.map.pose(at).position;
  if (inspection.town.mesh().nearest(point, Crossing::crosswalks, reach, height)) return;
  inspection.report(MapRule::mesh, "{}: the mesh does not cover this sidewalk", describe(inspection.map, at));
}

}  // namespace

void check_routes(Inspection& inspection) {
  if (inspection.driving.empty()) return;
  const Map& map = inspection.map;
  const auto lanes =
      std::ranges::count_if(map.lanes(), [](const Lane& lane) { return driving_lanes.contains(lane.type); });
  const bool small = std::cmp_less_equal(lanes, most_lanes_for_floyd_warshall);
  const LeastRouteCosts oracle(map, inspection.town.route_graph(RoutePlannerOptions{}.resolution),
                               small ? RouteOracle::floyd_warshall : RouteOracle::dijkstra);
  for (int i = 0; i < inspection.options.queries; ++i) {
    const Waypoint from = inspection.random_waypoint();
    const Waypoint to = inspection.random_waypoint();
    const Route route = inspection.options.answers.route(inspection.town, from, to);
    const auto cost = route.report.status == SearchStatus::success ? std::optional(route.cost) : std::nullopt;
    Reason reason = cost ? why_undrivable(map, route) : std::nullopt;
    if (const std::optional<std::int64_t> least = oracle.between(from, to); cost != least) {
      reason = fmt::format("the planner finds {}, and {} finds {}", in_words(cost),
                           small ? "Floyd-Warshall" : "Dijkstra", in_words(least));
    }
    if (reason)
      inspection.report(MapRule::routes, "from {} to {}: {}", describe(map, from), describe(map, to),
                        *reason);
  }
}

void check_mesh(Inspection& inspection) {
  const NavMesh& mesh = inspection.town.mesh();
  for (std::uint32_t i = 0; i < mesh.polygon_count(); ++i) {
    Reason reason = why_misshapen(mesh.polygon(i));
    if (!reason) reason = why_badly_joined(mesh, i);
    if (!reason) continue;
    const Vec2 corner = mesh.polygon(i).bounds().low;
    inspection.report(MapRule::mesh, "polygon {} at ({:.1f}, {:.1f}) {}", i, corner.x, corner.y, *reason);
  }
  for (const LaneId id : inspection.lanes) {
    if (inspection.map.lane(id).type == LaneType::sidewalk) check_cover(inspection, id);
  }
}

}  // namespace roadtest::maps
