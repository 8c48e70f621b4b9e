#include "scene/road_surfaces.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "scene/budget.hpp"
#include "scene/ground.hpp"

namespace roadtest::roads {
namespace {

constexpr Vec3 upward{0, 0, 1};
/// How far a surface's own sides reach below the map's height.
constexpr double edge_depth = 0.12;
constexpr double deck_depth = 0.8;
constexpr Surface bridge_surface{Tag::bridge, Material::concrete, {156, 154, 148}};
constexpr Surface footing_surface{Tag::ground, Material::concrete, {138, 132, 120}};

/// A convex polygon whose corners wind clockwise, seen from above.
using Polygon = std::vector<Vec3>;

double area_of(std::span<const Vec3> polygon) {
  double twice = 0;
  for (std::size_t i = 2; i < polygon.size(); ++i)
    twice += cross((polygon[i - 1] - polygon[0]).xy(), (polygon[i] - polygon[0]).xy());
  return twice / 2;
}

bool has_area(std::span<const Vec3> polygon) {
  constexpr double least = 1e-6;
  return std::abs(area_of(polygon)) > least;
}

std::array<Vec3, 3> clockwise(std::array<Vec3, 3> triangle) {
  if (area_of(triangle) < 0) std::swap(triangle[1], triangle[2]);
  return triangle;
}

/// The part of a polygon to the right of a line (Sutherland and Hodgman).
Polygon right_part(std::span<const Vec3> polygon, Vec3 from, Vec3 to) {
  const auto side = [&](Vec3 point) { return cross((to - from).xy(), (point - from).xy()); };
  Polygon part;
  for (std::size_t i = 0; i < polygon.size(); ++i) {
    const Vec3 a = polygon[i];
    const Vec3 b = polygon[(i + 1) % polygon.size()];
    if (side(a) >= 0) part.push_back(a);
    if (side(a) * side(b) < 0) part.push_back(lerp(a, b, side(a) / (side(a) - side(b))));
  }
  return part;
}

/// True if an edge of `triangle` has all of `polygon` outside it.
bool is_outside(std::span<const Vec3> polygon, const std::array<Vec3, 3>& triangle) {
  for (std::size_t i = 0; i < 3; ++i) {
    const Vec2 along = (triangle[(i + 1) % 3] - triangle[i]).xy();
    if (std::ranges::all_of(polygon,
                            [&](Vec3 point) { return cross(along, (point - triangle[i]).xy()) <= 0; }))
      return true;
  }
  return false;
}

Polygon intersection(std::span<const Vec3> polygon, const std::array<Vec3, 3>& triangle) {
  if (is_outside(polygon, triangle)) return {};
  const auto& [a, b, c] = triangle;
  return right_part(right_part(right_part(polygon, a, b), b, c), c, a);
}

void subtract(std::vector<Polygon>& pieces, const std::array<Vec3, 3>& triangle) {
  std::vector<Polygon> left;
  for (Polygon& piece : pieces) {
    if (!has_area(intersection(piece, triangle))) {
      left.push_back(std::move(piece));
      continue;
    }
    for (std::size_t i = 0; i < 3; ++i) {
      Polygon outside = right_part(piece, triangle[(i + 1) % 3], triangle[i]);
      if (has_area(outside)) left.push_back(std::move(outside));
      piece = right_part(piece, triangle[i], triangle[(i + 1) % 3]);
    }
  }
  pieces = std::move(left);
}

/// The cell without the margin in which neighbours overlap only because each was sampled at its own stations.
Cell narrowed(Cell cell) {
  constexpr double margin = 0.02;
  for (const std::size_t i : {0, 2}) {
    const Vec3 across = cell.corners[i + 1] - cell.corners[i];
    const Vec3 step = normalized(across) * std::min(margin, length(across) / 2);
    cell.corners[i] += step;
    cell.corners[i + 1] += -step;
  }
  return cell;
}

bool is_flat(const Pavement& pavement) {
  return std::ranges::all_of(pavement.cells(), [&](const Cell& cell) {
    return std::ranges::count(cell.corners, pavement.cells().front().corners[0].z, &Vec3::z) == 4;
  });
}

class SurfaceBuilder {
 public:
  SurfaceBuilder(const Map& map, const Terrain& terrain, MeshBuilder& builder)
      : terrain_(terrain), builder_(builder), overlaps_(map), is_flat_(is_flat(terrain.pavement())) {}

  void add(const Ribbon& ribbon) {
    in_junction_ = ribbon.in_junction;
    for (std::size_t station = 0; station + 1 < ribbon.stations(); ++station) {
      for (std::size_t strip = 0; strip < ribbon.strips(); ++strip) add_cell(ribbon, station, strip);
      add_deck({ribbon.at(station, 0), ribbon.at(station, ribbon.strips()),
                ribbon.at(station + 1, ribbon.strips()), ribbon.at(station + 1, 0)});
    }
  }

 private:
  static double rise_of(Cover cover) { return is_raised(cover) ? kerb_height : 0; }

  /// A face that is seen from the left of its edge, between two heights above the edge. Its foot is `spread`
  /// metres further out.
  void add_side(Vec3 from, Vec3 to, double top, double bottom, const Surface& surface, double spread = 0) {
    const Vec3 outward = with_z(-right_of(normalized((to - from).xy())), 0);
    const Vec3 foot = upward * bottom + outward * spread;
    builder_.quad(from + upward * top, to + upward * top, to + foot, from + foot, outward, surface);
  }
  void add_side(Vec3 from, Vec3 to, Cover cover) {
    // A flat map has no steps to close but its kerbs.
    if (is_flat_ && !is_raised(cover)) return;
    // A bevel hides the small steps between a junction's lanes, which would show as dark lines.
    const double spread = in_junction_ && is_asphalt(cover) ? 3 * edge_depth : 0;
    add_side(from, to, rise_of(cover), -edge_depth, surface_of(cover), spread);
  }
  void add_top(std::span<const Vec3> corners, Cover cover) {
    top_.clear();
    for (const Vec3 corner : corners) top_.push_back(corner + upward * rise_of(cover));
    builder_.face(top_, upward, surface_of(cover));
  }

  /// The triangles of the surfaces that must show, and that the cell would hide.
  std::vector<std::array<Vec3, 3>> hidden_by(const Cell& cell) const {
    constexpr double flush = 0.005;
    std::vector<std::array<Vec3, 3>> hidden;
    if (cell.cover == Cover::traffic) return hidden;
    // Asphalt hides other asphalt only by lying above it.
    const double least_lift = is_asphalt(cell.cover) ? flush : -same_level;
    const auto triangles = narrowed(cell).triangles();
    const auto hides = [&](const std::array<Vec3, 3>& own, const std::array<Vec3, 3>& other) {
      const Polygon overlap = intersection(own, other);
      return has_area(overlap) && std::ranges::any_of(overlap, [&](Vec3 point) {
               const double lift = point.z - height_on(other, point.xy());
               return lift > least_lift && lift < same_level;
             });
    };
    const double highest = std::ranges::max(cell.corners, {}, &Vec3::z).z;
    terrain_.pavement().for_each_overlapping(cell.bounds(), [&](const Cell& other) {
      if (other.cover <= cell.cover || is_raised(other.cover)) return;
      if (highest - std::ranges::min(other.corners, {}, &Vec3::z).z <= least_lift) return;
      for (const std::array<Vec3, 3>& corners : other.triangles()) {
        const std::array<Vec3, 3> triangle = clockwise(corners);
        if (has_area(triangle) && (hides(triangles[0], triangle) || hides(triangles[1], triangle)))
          hidden.push_back(triangle);
      }
    });
    return hidden;
  }

  void add_cut_cell(const Cell& cell, std::span<const std::array<Vec3, 3>> holes) {
    std::vector<Polygon> pieces;
    for (const std::array<Vec3, 3>& corners : cell.triangles()) {
      const auto [a, b, c] = clockwise(corners);
      pieces.push_back({a, b, c});
    }
    for (const std::array<Vec3, 3>& hole : holes) {
      overlaps_.spend(pieces.size());
      subtract(pieces, hole);
    }
    for (const Polygon& piece : pieces) {
      add_top(piece, cell.cover);
      for (std::size_t i = 0; i < piece.size(); ++i)
        add_side(piece[i], piece[(i + 1) % piece.size()], cell.cover);
    }
  }

  void add_cell(const Ribbon& ribbon, std::size_t station, std::size_t strip) {
    const Cell cell{ribbon.cell(station, strip), ribbon.covers[strip], std::nullopt};
    if (!has_width(cell.corners)) return;
    if (const auto hidden = hidden_by(cell); !hidden.empty()) return add_cut_cell(cell, hidden);

    add_top(cell.corners, cell.cover);
    // An index before the first wraps round, and so is past the last.
    const auto is_open = [&](std::size_t next_station, std::size_t next_strip) {
      return next_station >= ribbon.stations() - 1 || next_strip >= ribbon.strips() ||
             rise_of(ribbon.covers[next_strip]) < rise_of(cell.cover) ||
             !has_width(ribbon.cell(next_station, next_strip));
    };
    const auto& [a, b, c, d] = cell.corners;
    if (is_open(station, strip - 1)) add_side(a, d, cell.cover);
    if (is_open(station + 1, strip)) add_side(d, c, cell.cover);
    if (is_open(station, strip + 1)) add_side(c, b, cell.cover);
    if (is_open(station - 1, strip)) add_side(b, a, cell.cover);
  }

  /// The greatest height of a line across the road above the terrain.
  double clearance(Vec3 left, Vec3 right) const {
    double most = 0;
    for (const Vec3 point : {left, lerp(left, right, 0.5), right})
      most = std::max(most, point.z - terrain_.height(point.xy()));
    return most;
  }

  /// Adds a slab under the parts of a ribbon's whole width at which its edges do not reach the terrain.
  void add_deck(const Quad& quad) {
    constexpr double longest_part = 4;
    constexpr double most_parts = 16;
    constexpr double least_bridge = 0.6;
    if (!has_width(quad)) return;
    const int parts =
        1 + static_cast<int>(std::min(most_parts, distance(quad[0].xy(), quad[3].xy()) / longest_part));
    const auto across = [&](double part) {
      return std::pair(lerp(quad[0], quad[3], part / parts), lerp(quad[1], quad[2], part / parts));
    };
    for (int part = 0; part < parts; ++part) {
      const auto [a, b] = across(part);
      const auto [d, c] = across(part + 1);
      const double gap = std::max(clearance(a, b), clearance(d, c));
      if (gap <= edge_depth) continue;
      const Surface& surface = gap > least_bridge ? bridge_surface : footing_surface;
      add_side(a, d, -edge_depth, -deck_depth, surface);
      add_side(c, b, -edge_depth, -deck_depth, surface);
      const Vec3 down = upward * -deck_depth;
      if (gap > least_bridge) builder_.quad(a + down, b + down, c + down, d + down, down, surface);
    }
  }

  const Terrain& terrain_;
  MeshBuilder& builder_;
  OverlapBudget overlaps_;
  bool is_flat_;
  bool in_junction_ = false;  ///< Of the ribbon that is being added.
  Polygon top_;
};

}  // namespace

void add_road_surfaces(const Map& map, const Terrain& terrain, MeshBuilder& builder) {
  SurfaceBuilder surfaces(map, terrain, builder);
  for (const Ribbon& ribbon : terrain.pavement().ribbons()) surfaces.add(ribbon);
}

}  // namespace roadtest::roads
