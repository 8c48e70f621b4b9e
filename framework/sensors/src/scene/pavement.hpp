#pragma once

#include <optional>
#include <span>
#include <vector>

#include "roadtest/geometry/bounds_tree.hpp"
#include "scene/ribbon.hpp"

namespace roadtest::roads {

/// Surfaces that overlap within this many metres of height are on one level. Beyond it, one is a bridge.
inline constexpr double same_level = 1.5;

/// One quad of a Ribbon.
struct Cell {
  Quad corners;
  Cover cover = Cover::asphalt;
  std::optional<LaneId> lane;

  /// The two triangles that the cell is drawn as.
  std::array<std::array<Vec3, 3>, 2> triangles() const {
    return {{{corners[0], corners[1], corners[2]}, {corners[0], corners[2], corners[3]}}};
  }
  Bounds bounds() const;
  /// Empty if the point is outside the cell.
  std::optional<double> height_at(Vec2 point) const;
};

/// False if the quad's two cross edges have no length to speak of.
bool has_width(const Quad& quad);

/// The height of a triangle's plane. The triangle must have an area in plan view.
double height_on(const std::array<Vec3, 3>& triangle, Vec2 point);

/// Ribbons, with an index of their cells.
class Pavement {
 public:
  explicit Pavement(std::vector<Ribbon> ribbons);

  std::span<const Ribbon> ribbons() const { return ribbons_; }
  /// The cells that have a width.
  std::span<const Cell> cells() const { return cells_; }

  template <class Visit>
  void for_each_overlapping(const Bounds& bounds, const Visit& visit) const {
    tree_.for_each_overlapping(bounds, [&](std::uint32_t index) { visit(cells_[index]); });
  }

  struct Hit {
    Cover cover = Cover::asphalt;
    double height = 0;  ///< The map's, without a kerb's.
  };
  /// The surface that shows at `point`, within `reach` metres of its height.
  std::optional<Hit> top_at(Vec3 point, double reach = same_level) const;

 private:
  std::vector<Ribbon> ribbons_;
  std::vector<Cell> cells_;
  BoundsTree tree_;
};

/// The map's lanes, and what its junctions leave out: the asphalt between their lanes, and the sidewalks
/// round their corners. Throws InputError for a map that is past the limits in budget.hpp.
Pavement pavement_of(const Map& map);

}  // namespace roadtest::roads
