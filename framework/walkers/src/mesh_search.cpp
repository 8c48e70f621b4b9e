#include "mesh_search.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <utility>

#include <fmt/format.h>

#include "roadtest/base/diagnostic.hpp"

namespace roadtest::walkers {
namespace {

/// A search node is a polygon, and its state is the point where the path enters that polygon.
using MeshVisit = Visit<double, Vec3>;

struct MeshSpace {
  const NavMesh& mesh;
  const NavPoint& goal;
  const WalkOptions& options;

  const NavPolygon& polygon_of(const MeshVisit& visit) const {
    return mesh.polygon(static_cast<std::uint32_t>(visit.node));
  }
  bool is_goal(const MeshVisit& visit) const { return std::cmp_equal(visit.node, goal.polygon); }
  std::span<const Portal> edges(const MeshVisit& visit) const { return polygon_of(visit).portals; }

  /// The search label for entering `polygon` at `entry`. For the goal's polygon the cost includes the segment
  /// on to the goal, so that entry points are compared by their total cost.
  MeshVisit enter(std::uint32_t polygon, Vec3 entry, double cost) const {
    const double rest = distance(entry, goal.position);
    if (polygon != goal.polygon) return {polygon, cost, rest, entry};
    return {polygon, cost + rest * options.costs.of(mesh.polygon(polygon).area), 0, entry};
  }

  std::optional<MeshVisit> follow(const MeshVisit& from, const Portal& portal) const {
    if (!allows(options.crossing, mesh.polygon(portal.to).area)) return std::nullopt;
    const Vec3 entry = portal.middle();
    const double step = distance(from.state, entry) * options.costs.of(polygon_of(from).area);
    return enter(portal.to, entry, from.cost + step);
  }
};

/// A search space whose nodes are (previous polygon, polygon) pairs, so that each entry into a polygon is
/// kept. Paths that cost `bound` or more are pruned.
struct EntrySpace {
  static constexpr int polygon_bits = 32;

  const MeshSpace& polygons;
  double bound;

  static MeshVisit polygon_visit(MeshVisit visit) {
    visit.node &= (std::int64_t{1} << polygon_bits) - 1;
    return visit;
  }

  bool is_goal(const MeshVisit& visit) const { return polygons.is_goal(polygon_visit(visit)); }
  std::span<const Portal> edges(const MeshVisit& visit) const { return polygons.edges(polygon_visit(visit)); }

  std::optional<MeshVisit> follow(const MeshVisit& from, const Portal& portal) const {
    if (from.node >> polygon_bits == portal.to + std::int64_t{1}) return std::nullopt;
    std::optional<MeshVisit> next = polygons.follow(polygon_visit(from), portal);
    if (!next || next->cost + next->estimate >= bound) return std::nullopt;
    next->node |= (polygon_visit(from).node + 1) << polygon_bits;
    return next;
  }
};

/// Searches again with one node per portal, and replaces `path` if the result is clearly cheaper. The first
/// A* keeps one entry point per polygon, and so can detour by a few metres, which matters on short walks and
/// on roads.
void improve(std::vector<MeshVisit>& path, const MeshSpace& space, BestFirstSearch<double, Vec3>& search) {
  constexpr double min_improvement = 1.08;
  constexpr double short_walk = 100;
  constexpr std::int64_t unlimited = std::numeric_limits<std::int64_t>::max();
  const auto is_road = [&](const MeshVisit& visit) { return space.polygon_of(visit).area == Area::road; };
  if (path.back().cost > short_walk && std::ranges::none_of(path, is_road)) return;
  const SearchReport report = search.run(EntrySpace{space, path.back().cost / min_improvement}, path.front(),
                                         {unlimited, unlimited, unlimited, unlimited, unlimited});
  if (report.status != SearchStatus::success) return;
  path = search.path();
  std::ranges::transform(path, path.begin(), EntrySpace::polygon_visit);
}

void check_cost(std::string_view area, double cost) {
  if (std::isfinite(cost) && cost >= 1) return;
  throw InputError(fmt::format("the cost of a {} is {}; it must be finite and at least 1", area, cost));
}

void check_end(const NavMesh& mesh, const NavPoint& end, Crossing crossing) {
  if (end.polygon < mesh.polygon_count() && allows(crossing, mesh.polygon(end.polygon).area) &&
      is_finite(end.position)) {
    return;
  }
  throw InputError(fmt::format("a walk cannot start or end at ({}, {}) on polygon {}", end.position.x,
                               end.position.y, end.polygon));
}

void check_options(const WalkOptions& options) {
  check_cost("sidewalk", options.costs.sidewalk);
  check_cost("crosswalk", options.costs.crosswalk);
  check_cost("road", options.costs.road);
  if (options.max_polygons < 0) {
    throw InputError(fmt::format("max_polygons is {}; it cannot be negative", options.max_polygons));
  }
  if (!(options.margin >= 0)) {
    throw InputError(fmt::format("a walk's margin is {} m; it must be at least 0", options.margin));
  }
}

}  // namespace

FoundWalk MeshSearch::find(const NavMesh& mesh, const NavPoint& from, const NavPoint& to,
                           const WalkOptions& options) {
  check_options(options);
  check_end(mesh, from, options.crossing);
  check_end(mesh, to, options.crossing);

  const MeshSpace space{mesh, to, options};
  FoundWalk found{.walk = {.from = from.position, .to = to.position, .crossing = options.crossing}};
  Walk& walk = found.walk;
  walk.report = search_.run(space, space.enter(from.polygon, from.position, 0), options.budget);
  std::vector<MeshVisit> path = search_.path(PartialPath::least_estimate);
  if (walk.report.status == SearchStatus::success) improve(path, space, search_);
  for (const MeshVisit& visit : path) {
    walk.polygons.push_back(static_cast<std::uint32_t>(visit.node));
    walk.cost = visit.cost;
  }
  truncate_path(walk.polygons, static_cast<std::size_t>(options.max_polygons), walk.report);
  if (walk.polygons.empty()) return found;

  const std::uint32_t last = walk.polygons.back();
  const Vec3 end = last == to.polygon ? to.position : mesh.polygon(last).nearest(to.position.xy());
  found.path = string_pull(mesh, walk.polygons, from.position, end, options.margin);
  for (const PathPoint& point : found.path) walk.points.push_back(point.position);
  return found;
}

}  // namespace roadtest::walkers
