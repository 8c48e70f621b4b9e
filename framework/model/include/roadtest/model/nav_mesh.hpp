#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "roadtest/base/id.hpp"
#include "roadtest/base/random.hpp"
#include "roadtest/geometry/bounds_tree.hpp"
#include "roadtest/model/walk.hpp"

namespace roadtest {

enum class Area : std::uint8_t { sidewalk, crosswalk, road };

constexpr bool allows(Crossing crossing, Area area) {
  return area != Area::road || crossing == Crossing::anywhere;
}

/// The cost per metre of each area type. Every cost is finite and at least 1.
struct AreaCosts {
  double sidewalk = 1;
  double crosswalk = 1;
  double road = 10;

  double of(Area area) const {
    if (area == Area::road) return road;
    return area == Area::crosswalk ? crosswalk : sidewalk;
  }
};

/// The edge between a polygon and its neighbour `to`. Left and right are as seen when leaving the polygon.
struct Portal {
  std::uint32_t to = 0;
  Vec3 left;
  Vec3 right;

  Vec3 middle() const { return lerp(left, right, 0.5); }
};

struct NavPolygon {
  Area area = Area::sidewalk;
  std::vector<Vec3> corners;    ///< A convex outline, clockwise seen from above.
  std::vector<Portal> portals;  ///< At most one per neighbour; portals are symmetric.

  /// The point of the polygon that is nearest in plan view, at the polygon's height there.
  Vec3 nearest(Vec2 point) const;
  bool contains(Vec2 point) const;
  Bounds bounds() const;
};

/// A point on the mesh.
struct NavPoint {
  std::uint32_t polygon = 0;
  Vec3 position;
};

/// The walkers' navigation mesh. Polygons may overlap, as junction lanes do, or a crosswalk and its road. The
/// mesh is immutable, so threads may share it.
class NavMesh {
 public:
  NavMesh() = default;
  explicit NavMesh(std::vector<NavPolygon> polygons);

  std::span<const NavPolygon> polygons() const { return polygons_; }
  const NavPolygon& polygon(std::uint32_t index) const { return polygons_[index]; }
  std::size_t polygon_count() const { return polygons_.size(); }
  bool has_sidewalk() const { return !all_sidewalks_.polygons.empty(); }

  /// The number of islands: the connected components of the polygons that `crossing` allows.
  std::size_t island_count(Crossing crossing = Crossing::anywhere) const;
  /// The polygon's island, or nothing if `crossing` forbids the polygon.
  std::optional<std::uint32_t> island_of(std::uint32_t polygon, Crossing crossing) const;

  /// The nearest point that `crossing` allows, within `reach` horizontally and `height` vertically. The first
  /// metre of height is not counted, so a walker's centre finds the ground below. Ties prefer a sidewalk,
  /// then a crosswalk, then a road.
  std::optional<NavPoint> nearest(Vec3 point, Crossing crossing, double reach, double height) const;

  /// A point drawn uniformly from the area of all sidewalks, or nothing if there are no sidewalks.
  std::optional<NavPoint> random_point(Random& random) const;
  /// A point drawn uniformly from the sidewalks of the island that contains the polygon `near`.
  std::optional<NavPoint> random_point(Random& random, std::uint32_t near, Crossing crossing) const;

 private:
  struct Sidewalks {
    std::vector<std::uint32_t> polygons;
    std::vector<double> cumulative_area;

    void add(std::uint32_t polygon, double area);
  };
  struct Islands {
    std::vector<std::optional<std::uint32_t>> of_polygon;
    std::vector<Sidewalks> sidewalks;  ///< By island.
  };

  Islands find_islands(Crossing crossing) const;
  std::optional<NavPoint> random_point(Random& random, const Sidewalks& among) const;

  std::vector<NavPolygon> polygons_;
  BoundsTree index_;
  Sidewalks all_sidewalks_;
  std::array<Islands, 2> islands_;  ///< By Crossing.
};

}  // namespace roadtest
