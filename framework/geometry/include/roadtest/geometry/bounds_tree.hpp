#pragma once

#include <algorithm>
#include <cstdint>
#include <span>
#include <vector>

#include "roadtest/geometry/units.hpp"
#include "roadtest/geometry/vector.hpp"

namespace roadtest {

/// A rectangle along the axes, in plan view. It starts empty.
struct Bounds {
  Vec2 low{infinity, infinity};
  Vec2 high{-infinity, -infinity};

  void include(Vec2 point) {
    low = {std::min(low.x, point.x), std::min(low.y, point.y)};
    high = {std::max(high.x, point.x), std::max(high.y, point.y)};
  }
  Bounds grown(double by) const { return {low - Vec2{by, by}, high + Vec2{by, by}}; }
  bool overlaps(const Bounds& other) const {
    return low.x <= other.high.x && other.low.x <= high.x && low.y <= other.high.y && other.low.y <= high.y;
  }
};

/// Finds which of many fixed rectangles meet a given one.
class BoundsTree {
 public:
  BoundsTree() = default;
  explicit BoundsTree(std::span<const Bounds> items);

  /// Calls `visit(index)` once for each such item, in an order that the items alone decide.
  template <class Visit>
  void for_each_overlapping(const Bounds& bounds, const Visit& visit) const {
    for (std::size_t i = 0; i < nodes_.size();) {
      const Node& node = nodes_[i];
      const bool met = node.bounds.overlaps(bounds);
      if (met && node.size == 1) visit(node.item);
      i += met ? 1 : node.size;
    }
  }

 private:
  /// Each node is followed by those beneath it.
  struct Node {
    Bounds bounds;
    std::uint32_t item = 0;  ///< Of a leaf.
    std::uint32_t size = 1;  ///< Itself and all beneath it.
  };

  void add_subtree(std::span<Node> leaves);

  std::vector<Node> nodes_;
};

}  // namespace roadtest
