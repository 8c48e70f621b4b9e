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

/// What a metre costs in each area. Each is finite and at least 1.
struct AreaCosts {
  double sidewalk = 1;
  double crosswalk = 1;
  double road = 10;

  double of(Area area) const {
    if (area == Area::road) return road;
    return area == Area::crosswalk ? crosswalk : sidewalk;
  }
};

/// The way from one polygon into a neighbour, with its ends as one who goes through it sees them.
struct Portal {
  std::uint32_t to = 0;
  Vec3 left;
  Vec3 right;

  Vec3 middle() const { return lerp(left, right, 0.5); }
};

struct NavPolygon {
  Area area = Area::sidewalk;
  std::vector<Vec3> corners;    ///< Convex, and going round to the right.
  std::vector<Portal> portals;  ///< At most one for each neighbour, which has the same one back.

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

/// The ground that walkers use. Polygons may lie over one another, as junction lanes do and a crosswalk
/// does over its road. It never changes, so any number of threads may share it.
class NavMesh {
 public:
  NavMesh() = default;
  explicit NavMesh(std::vector<NavPolygon> polygons);

  std::span<const NavPolygon> polygons() const { return polygons_; }
  const NavPolygon& polygon(std::uint32_t index) const { return polygons_[index]; }
  std::size_t polygon_count() const { return polygons_.size(); }
  bool has_sidewalk() const { return !all_sidewalks_.polygons.empty(); }

  /// An island is all the ground that a walker who crosses so can reach from one place.
  std::size_t island_count(Crossing crossing = Crossing::anywhere) const;
  /// Nothing for a polygon that such a walker may not use.
  std::optional<std::uint32_t> island_of(std::uint32_t polygon, Crossing crossing) const;

  /// The nearest point that such a walker may use, within `reach` sideways and `height` up or down. A metre
  /// of height is free, so a walker's centre finds the ground under it. Of equals, a sidewalk comes before a
  /// crosswalk, and that before a road.
  std::optional<NavPoint> nearest(Vec3 point, Crossing crossing, double reach, double height) const;

  /// Uniform over the area of all sidewalks. Nothing when there are none.
  std::optional<NavPoint> random_point(Random& random) const;
  /// The same over the sidewalks of the island that holds the polygon `near`.
  std::optional<NavPoint> random_point(Random& random, std::uint32_t near, Crossing crossing) const;

 private:
  struct Sidewalks {
    std::vector<std::uint32_t> polygons;
    std::vector<double> area_so_far;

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
