#include <algorithm>
#include <optional>

#include <fmt/format.h>

#include "convex.hpp"
#include "mesh_parts.hpp"

namespace roadtest::walkers {
namespace {

constexpr double narrowest_portal = 0.05;
constexpr double highest_step = 0.5;
/// Of pairs whose bounds meet: a real town has under 20 for each polygon.
constexpr std::size_t most_pairs_each = 200;
constexpr std::size_t most_pairs_anyway = 1'000'000;

/// One who leaves a polygon through an edge has the edge's start on the left.
struct Edge {
  Vec3 from;
  Vec3 to;
  Vec2 along;  ///< A unit vector.
  double length = 0;

  /// Positive inside the polygon.
  double depth_of(Vec3 point) const { return cross(along, (point - from).xy()); }
  double share_at(Vec3 point) const { return dot(along, (point - from).xy()) / length; }
  bool has_room_for(const Interval& part) const { return part.size() * length > narrowest_portal; }
  Portal portal(const Interval& part) const {
    return {.left = lerp(from, to, part.low), .right = lerp(from, to, part.high)};
  }
};

/// A polygon with its edges worked out.
struct Outline {
  const NavPolygon& polygon;
  std::span<const Edge> edges;
};

void add_edges(const NavPolygon& polygon, std::vector<Edge>& edges) {
  Vec3 from = polygon.corners.back();
  for (const Vec3& to : polygon.corners) {
    const double length = distance(from.xy(), to.xy());
    edges.push_back({from, to, (to - from).xy() / length, length});
    from = to;
  }
}

Portal reversed(const Portal& portal) { return {.left = portal.right, .right = portal.left}; }

/// The part of `edge` that `other`, which runs the opposite way, lies along.
Interval part_beside(const Edge& edge, const Edge& other) {
  Interval near;
  const double first = edge.depth_of(other.from);
  const double last = edge.depth_of(other.to);
  near.keep_where_positive(widest_seam - first, widest_seam - last);
  near.keep_where_positive(widest_seam + first, widest_seam + last);
  if (near.size() <= 0) return near;
  return {.low = std::max(0.0, edge.share_at(lerp(other.from, other.to, near.high))),
          .high = std::min(1.0, edge.share_at(lerp(other.from, other.to, near.low)))};
}

/// The longest stretch on which an edge of each lies along the other.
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

/// Whether one edge of `a` has all of `b` outside it, but for a rounding error.
bool lies_outside(const Outline& b, const Outline& a) {
  constexpr double graze = 0.01;
  return std::ranges::any_of(a.edges, [&](const Edge& edge) {
    return std::ranges::all_of(b.edges, [&](const Edge& other) { return edge.depth_of(other.to) < graze; });
  });
}

/// Of the edges of `a` that run over `b`, the one that best faces it.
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

/// Where two overlap, the safer area keeps its own edge: a crosswalk is entered at the kerb.
std::optional<Portal> through_overlap(const Outline& a, const Outline& b) {
  if (lies_outside(a, b) || lies_outside(b, a)) return std::nullopt;
  if (a.polygon.area <= b.polygon.area) {
    if (const auto portal = edge_over(a, b)) return portal;
  }
  if (const auto portal = edge_over(b, a)) return reversed(*portal);
  return edge_over(a, b);
}

/// From `a` into `b`.
std::optional<Portal> portal_between(const Outline& a, const Outline& b) {
  std::optional<Portal> portal = shared_edge(a, b);
  if (!portal) portal = through_overlap(a, b);
  if (!portal) return std::nullopt;
  const Vec2 middle = portal->middle().xy();
  const double step = a.polygon.nearest(middle).z - b.polygon.nearest(middle).z;
  return std::abs(step) <= highest_step ? portal : std::nullopt;
}

void add_portal(NavPolygon& polygon, Portal portal, std::uint32_t to) {
  portal.to = to;
  polygon.portals.reserve(4);
  polygon.portals.push_back(portal);
}

}  // namespace

void join_polygons(std::vector<NavPolygon>& polygons) {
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
                   std::span(edges).subspan(first_edge[index], polygons[index].corners.size())};
  };

  const BoundsTree tree(bounds);
  const std::size_t most_pairs = most_pairs_anyway + most_pairs_each * polygons.size();
  std::size_t pairs = 0;
  for (std::uint32_t a = 0; a < polygons.size(); ++a) {
    tree.for_each_meeting(bounds[a].grown(widest_seam), [&](std::uint32_t b) {
      if (b <= a) return;
      ++pairs;
      const std::optional<Portal> portal = portal_between(outline(a), outline(b));
      if (!portal) return;
      add_portal(polygons[a], *portal, b);
      add_portal(polygons[b], reversed(*portal), a);
    });
    if (pairs > most_pairs) {
      throw InputError(fmt::format("too many lanes lie over one another for walkers, as at ({:.1f}, {:.1f})",
                                   bounds[a].low.x, bounds[a].low.y));
    }
  }
}

}  // namespace roadtest::walkers
