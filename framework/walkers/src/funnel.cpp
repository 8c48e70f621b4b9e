#include "funnel.hpp"

#include <algorithm>

#include "roadtest/geometry/polygon.hpp"

namespace roadtest::walkers {
namespace {

/// In metres. Points closer than this to each other, or to a portal, count as coincident.
constexpr double epsilon = 1e-6;

/// A segment that the path must cross: a mesh portal shortened by the margin, or the path's start or end
/// point.
struct FunnelPortal {
  Vec3 left;
  Vec3 right;
  const NavPolygon* beyond = nullptr;

  Vec3 nearest(Vec2 point) const {
    return lerp(left, right, nearest_fraction({left.xy(), right.xy()}, point));
  }
};

struct PathCorner {
  std::size_t portal = 0;
  Vec3 position;
};

std::vector<FunnelPortal> funnel_portals(const NavMesh& mesh, std::span<const std::uint32_t> corridor,
                                         Vec3 from, Vec3 to, double margin) {
  constexpr double max_margin_fraction = 0.4;
  std::vector<FunnelPortal> portals;
  portals.reserve(corridor.size() + 1);
  portals.push_back({from, from, &mesh.polygon(corridor.front())});
  for (const std::uint32_t next : corridor.subspan(1)) {
    const Portal& portal = *std::ranges::find(portals.back().beyond->portals, next, &Portal::to);
    const double fraction =
        margin > 0 ? std::min(max_margin_fraction, margin / distance(portal.left, portal.right)) : 0;
    portals.push_back({lerp(portal.left, portal.right, fraction), lerp(portal.right, portal.left, fraction),
                       &mesh.polygon(next)});
  }
  portals.push_back({to, to, portals.back().beyond});
  return portals;
}

/// The funnel algorithm: narrows a funnel from `apex` through the following portals until its sides cross.
PathCorner next_corner(std::span<const FunnelPortal> portals, const PathCorner& apex) {
  const auto from_apex = [&](Vec3 point) { return (point - apex.position).xy(); };
  const std::size_t first = apex.portal + 1;
  PathCorner left{first, portals[first].left};
  PathCorner right{first, portals[first].right};
  if (first + 1 == portals.size()) return left;
  if (cross(from_apex(left.position), from_apex(right.position)) < epsilon) {
    // The apex is on this portal, or past it where polygons have a gap or overlap, so the funnel is empty.
    const Vec2 here = apex.position.xy();
    return {first, portals[first].beyond->contains(here) ? apex.position : portals[first].nearest(here)};
  }
  for (std::size_t i = first + 1; i < portals.size(); ++i) {
    if (cross(from_apex(right.position), from_apex(portals[i].right)) <= 0) {
      if (cross(from_apex(left.position), from_apex(portals[i].right)) < 0) return left;
      right = {i, portals[i].right};
    }
    if (cross(from_apex(left.position), from_apex(portals[i].left)) >= 0) {
      if (cross(from_apex(right.position), from_apex(portals[i].left)) > 0) return right;
      left = {i, portals[i].left};
    }
  }
  return left.portal < right.portal ? left : right;
}

/// Where a line crosses a portal. If the line passes outside the portal, `miss` is by how many metres.
struct PortalCrossing {
  Vec3 position;
  double miss = 0;
};

PortalCrossing portal_crossing(const FunnelPortal& portal, Vec2 from, Vec2 to) {
  const Vec2 along = normalized(to - from);
  const double left = cross(along, portal.left.xy() - from);
  const double right = cross(along, portal.right.xy() - from);
  if (left == right) return {portal.nearest(from), std::abs(left)};
  const double fraction = std::clamp(left / (left - right), 0.0, 1.0);
  return {lerp(portal.left, portal.right, fraction), std::abs(left + (right - left) * fraction)};
}

void add_point(std::vector<PathPoint>& path, Vec3 position, Area area) {
  if (distance(path.back().position.xy(), position.xy()) > epsilon) path.push_back({position, area});
}

/// The portal that the line from `from` to `to` misses by most, if any. This can happen where polygons
/// overlap.
std::optional<PathCorner> missed_portal(std::span<const FunnelPortal> portals, const PathCorner& from,
                                        const PathCorner& to) {
  std::optional<PathCorner> missed;
  double worst = epsilon;
  for (std::size_t i = from.portal + 1; i < to.portal; ++i) {
    const PortalCrossing through = portal_crossing(portals[i], from.position.xy(), to.position.xy());
    if (through.miss <= worst) continue;
    worst = through.miss;
    missed = {i, through.position};
  }
  return missed;
}

void add_leg(std::span<const FunnelPortal> portals, const PathCorner& from, const PathCorner& to,
             std::vector<PathPoint>& path) {
  for (std::size_t i = from.portal + 1; i < to.portal; ++i) {
    const Area before = portals[i - 1].beyond->area;
    if (before == portals[i].beyond->area) continue;
    add_point(path, portal_crossing(portals[i], from.position.xy(), to.position.xy()).position, before);
  }
  add_point(path, to.position, portals[to.portal - 1].beyond->area);
}

}  // namespace

std::vector<PathPoint> string_pull(const NavMesh& mesh, std::span<const std::uint32_t> corridor, Vec3 from,
                                   Vec3 to, double margin) {
  if (corridor.empty()) return {};
  const std::vector<FunnelPortal> portals = funnel_portals(mesh, corridor, from, to, margin);
  std::vector<PathPoint> path{{from, portals.front().beyond->area}};
  for (PathCorner apex{0, from}; apex.portal + 1 < portals.size();) {
    PathCorner corner = next_corner(portals, apex);
    while (const auto missed = missed_portal(portals, apex, corner)) corner = *missed;
    add_leg(portals, apex, corner, path);
    apex = corner;
  }
  return path;
}

}  // namespace roadtest::walkers
