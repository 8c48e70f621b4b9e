#include <algorithm>
#include <optional>
#include <utility>

#include <fmt/format.h>

#include "convex.hpp"
#include "mesh_parts.hpp"

namespace roadtest::walkers {
namespace {

constexpr double narrowest_portal = 0.05;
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
  bool is_painted = false;  ///< A crosswalk that lies over the strips.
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

/// Where two overlap, the safer area keeps its own edge.
std::optional<Portal> through_overlap(const Outline& a, const Outline& b) {
  if (a.polygon.area <= b.polygon.area) {
    if (const auto portal = edge_over(a, b)) return portal;
  }
  if (const auto portal = edge_over(b, a)) return reversed(*portal);
  return edge_over(a, b);
}

/// A crosswalk is entered over the kerb, not from the side where its end lies on the sidewalk, and a little
/// inside its long edges, so that no path runs along one.
std::optional<Portal> over_the_kerb(const Outline& sidewalk, const Outline& crosswalk) {
  constexpr double squarely = 0.3;
  constexpr double lengthwise = 0.7;
  constexpr double inset = 0.4;
  const std::optional<Portal> portal = edge_over(sidewalk, crosswalk);
  if (!portal) return std::nullopt;
  const Edge kerb = edge_between(portal->left, portal->right);
  const Vec3 centre = centre_of(crosswalk.polygon.corners);
  const Vec2 toward = normalized((centre - portal->middle()).xy());
  if (cross(toward, kerb.along) < squarely) return std::nullopt;

  Interval part;
  for (const Edge& side : crosswalk.edges) {
    if (std::abs(dot(side.along, toward)) < lengthwise || side.length < 2 * crosswalk_growth) continue;
    const double least_depth = std::min(inset, side.depth_of(centre) / 2);
    part.keep_where_positive(side.depth_of(kerb.from) - least_depth, side.depth_of(kerb.to) - least_depth);
  }
  return kerb.has_room_for(part) ? std::optional(kerb.portal(part)) : std::nullopt;
}

/// From `a` into `b`, whatever their heights.
std::optional<Portal> portal_between(const Outline& a, const Outline& b) {
  const bool is_kerb = a.polygon.area == Area::sidewalk && b.is_painted;
  if (const auto portal = is_kerb ? std::nullopt : shared_edge(a, b)) return portal;
  if (lies_outside(a, b) || lies_outside(b, a)) return std::nullopt;
  return is_kerb ? over_the_kerb(a, b) : through_overlap(a, b);
}

bool can_climb(const Portal& portal, const NavPolygon& a, const NavPolygon& b) {
  const Vec2 middle = portal.middle().xy();
  return std::abs(a.nearest(middle).z - b.nearest(middle).z) <= highest_step;
}

/// Two crosswalks that meet on a street corner are not joined: the walker must stop there and look again.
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
  const std::size_t most_pairs = most_pairs_anyway + most_pairs_each * polygons.size();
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
    if (pairs > most_pairs) {
      throw InputError(fmt::format("too many lanes lie over one another for walkers, as at ({:.1f}, {:.1f})",
                                   bounds[a].low.x, bounds[a].low.y));
    }
  }
}

}  // namespace roadtest::walkers
