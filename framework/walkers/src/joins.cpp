#include <algorithm>
#include <optional>
#include <utility>

#include <fmt/format.h>

#include "convex.hpp"
#include "mesh_parts.hpp"

namespace roadtest::walkers {
namespace {

constexpr double narrowest_portal = 0.05;
/// Limits the polygon pairs with overlapping bounds. A real town has under 20 for each polygon.
constexpr std::size_t max_pairs_per_polygon = 200;
constexpr std::size_t base_pair_limit = 1'000'000;

/// A directed polygon edge. For a walker leaving the polygon through it, `from` is on the left.
struct Edge {
  Vec3 from;
  Vec3 to;
  Vec2 along;  ///< A unit vector.
  double length = 0;

  /// The signed distance from the edge's line, positive inside the polygon.
  double depth_of(Vec3 point) const { return cross(along, (point - from).xy()); }
  double fraction_at(Vec3 point) const { return dot(along, (point - from).xy()) / length; }
  bool has_room_for(const Interval& part) const { return part.size() * length > narrowest_portal; }
  Portal portal(const Interval& part) const {
    return {.left = lerp(from, to, part.low), .right = lerp(from, to, part.high)};
  }
};

/// A polygon with its precomputed edges.
struct Outline {
  const NavPolygon& polygon;
  std::span<const Edge> edges;
  bool is_crosswalk = false;  ///< True for a crosswalk polygon, which overlaps the lane strips.
};

Edge edge_between(Vec3 from, Vec3 to) {
  const double length = distance(from.xy(), to.xy());
  return {from, to, (to - from).xy() / length, length};
}

void add_edges(const NavPolygon& polygon, std::vector<Edge>& edges) {
  Vec3 from = polygon.corners.back();
  for (const Vec3& to : polygon.corners) edges.push_back(edge_between(std::exchange(from, to), to));
}

Portal reversed(const Portal& portal) { return {.left = portal.right, .right = portal.left}; }

/// The part of `edge` that is within `widest_seam` of `other`, an edge in the opposite direction.
Interval part_beside(const Edge& edge, const Edge& other) {
  Interval near;
  const double first = edge.depth_of(other.from);
  const double last = edge.depth_of(other.to);
  near.keep_where_positive(widest_seam - first, widest_seam - last);
  near.keep_where_positive(widest_seam + first, widest_seam + last);
  if (near.size() <= 0) return near;
  return {.low = std::max(0.0, edge.fraction_at(lerp(other.from, other.to, near.high))),
          .high = std::min(1.0, edge.fraction_at(lerp(other.from, other.to, near.low)))};
}

/// The longest stretch along which an edge of `a` adjoins an edge of `b`.
std::optional<Portal> shared_edge(const Outline& a, const Outline& b) {
  constexpr double opposed = -0.95;
  std::optional<Portal> best;
  double longest = narrowest_portal;
  for (const Edge& edge : a.edges) {
    for (const Edge& other : b.edges) {
      if (dot(edge.along, other.along) > opposed) continue;
      const Interval part = part_beside(edge, other);
      if (part.size() * edge.length <= longest) continue;
      longest = part.size() * edge.length;
      best = edge.portal(part);
    }
  }
  return best;
}

/// A separating axis test: true if all of `b` is outside one edge of `a`, within 1 cm.
bool lies_outside(const Outline& b, const Outline& a) {
  constexpr double tolerance = 0.01;
  return std::ranges::any_of(a.edges, [&](const Edge& edge) {
    return std::ranges::all_of(b.edges,
                               [&](const Edge& other) { return edge.depth_of(other.to) < tolerance; });
  });
}

/// Among the edges of `a` that cross `b`, the one whose outward normal points most toward `b`, clipped to
/// `b`.
std::optional<Portal> edge_over(const Outline& a, const Outline& b) {
  const Vec2 toward = (centre_of(b.polygon.corners) - centre_of(a.polygon.corners)).xy();
  std::optional<Portal> best;
  double best_facing = -infinity;
  for (const Edge& edge : a.edges) {
    const double facing = cross(toward, edge.along);
    if (facing <= best_facing) continue;
    const Interval part = clip({edge.from.xy(), edge.to.xy()}, b.polygon.corners);
    if (!edge.has_room_for(part)) continue;
    best_facing = facing;
    best = edge.portal(part);
  }
  return best;
}

/// The portal between two overlapping polygons. It lies on the edge of the safer area: sidewalk, then
/// crosswalk, then road.
std::optional<Portal> overlap_portal(const Outline& a, const Outline& b) {
  if (a.polygon.area <= b.polygon.area) {
    if (const auto portal = edge_over(a, b)) return portal;
  }
  if (const auto portal = edge_over(b, a)) return reversed(*portal);
  return edge_over(a, b);
}

/// The portal from a sidewalk onto a crosswalk. It lies on the kerb (the sidewalk's edge that faces the
/// crosswalk's centre), and is inset from the crosswalk's long edges so that no path runs along one.
std::optional<Portal> kerb_portal(const Outline& sidewalk, const Outline& crosswalk) {
  constexpr double min_facing = 0.3;
  constexpr double lengthwise = 0.7;
  constexpr double inset = 0.4;
  const std::optional<Portal> portal = edge_over(sidewalk, crosswalk);
  if (!portal) return std::nullopt;
  const Edge kerb = edge_between(portal->left, portal->right);
  const Vec3 centre = centre_of(crosswalk.polygon.corners);
  const Vec2 toward = normalized((centre - portal->middle()).xy());
  if (cross(toward, kerb.along) < min_facing) return std::nullopt;

  Interval part;
  for (const Edge& side : crosswalk.edges) {
    if (std::abs(dot(side.along, toward)) < lengthwise || side.length < 2 * crosswalk_growth) continue;
    const double least_depth = std::min(inset, side.depth_of(centre) / 2);
    part.keep_where_positive(side.depth_of(kerb.from) - least_depth, side.depth_of(kerb.to) - least_depth);
  }
  return kerb.has_room_for(part) ? std::optional(kerb.portal(part)) : std::nullopt;
}

/// The portal from `a` into `b` in plan view, ignoring heights.
std::optional<Portal> portal_between(const Outline& a, const Outline& b) {
  const bool is_kerb = a.polygon.area == Area::sidewalk && b.is_crosswalk;
  if (const auto portal = is_kerb ? std::nullopt : shared_edge(a, b)) return portal;
  if (lies_outside(a, b) || lies_outside(b, a)) return std::nullopt;
  return is_kerb ? kerb_portal(a, b) : overlap_portal(a, b);
}

bool can_climb(const Portal& portal, const NavPolygon& a, const NavPolygon& b) {
  const Vec2 middle = portal.middle().xy();
  return std::abs(a.nearest(middle).z - b.nearest(middle).z) <= highest_step;
}

/// True if `joint` is near one of the crosswalk's kerbs. Two crosswalks that meet at a street corner are not
/// linked, so that a walker stops there and checks the traffic again.
bool is_at_a_kerb(const Portal& joint, const NavPolygon& crosswalk, std::span<const NavPolygon> polygons) {
  constexpr double corner_size = 4;
  return std::ranges::any_of(crosswalk.portals, [&](const Portal& portal) {
    return polygons[portal.to].area == Area::sidewalk &&
           distance(portal.middle(), joint.middle()) < corner_size;
  });
}

void add_portal(NavPolygon& polygon, Portal portal, std::uint32_t to) {
  portal.to = to;
  polygon.portals.reserve(4);
  polygon.portals.push_back(portal);
}

}  // namespace

void join_polygons(std::vector<NavPolygon>& polygons, std::size_t strip_count) {
  std::vector<Bounds> bounds;
  std::vector<Edge> edges;
  std::vector<std::size_t> first_edge;
  edges.reserve(4 * polygons.size());
  for (const NavPolygon& polygon : polygons) {
    bounds.push_back(polygon.bounds());
    first_edge.push_back(edges.size());
    add_edges(polygon, edges);
  }
  const auto outline = [&](std::uint32_t index) {
    return Outline{polygons[index],
                   std::span(edges).subspan(first_edge[index], polygons[index].corners.size()),
                   index >= strip_count};
  };

  const BoundsTree tree(bounds);
  const std::size_t max_pairs = base_pair_limit + max_pairs_per_polygon * polygons.size();
  std::size_t pairs = 0;
  for (std::uint32_t a = 0; a < polygons.size(); ++a) {
    tree.for_each_overlapping(bounds[a].grown(widest_seam), [&](std::uint32_t b) {
      if (b <= a) return;
      ++pairs;
      const std::optional<Portal> portal = portal_between(outline(a), outline(b));
      if (!portal || !can_climb(*portal, polygons[a], polygons[b])) return;
      const auto at_a_kerb = [&](std::uint32_t index) {
        return is_at_a_kerb(*portal, polygons[index], polygons);
      };
      if (a >= strip_count && at_a_kerb(a) && at_a_kerb(b)) return;
      add_portal(polygons[a], *portal, b);
      add_portal(polygons[b], reversed(*portal), a);
    });
    if (pairs > max_pairs) {
      throw InputError(fmt::format("too many lanes lie over one another for walkers, as at ({:.1f}, {:.1f})",
                                   bounds[a].low.x, bounds[a].low.y));
    }
  }
}

}  // namespace roadtest::walkers
