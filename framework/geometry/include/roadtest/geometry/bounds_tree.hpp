#pragma once

#include <algorithm>
#include <cstdint>
#include <span>
#include <vector>

#include "roadtest/geometry/units.hpp"
#include "roadtest/geometry/vector.hpp"

namespace roadtest {

/// An axis-aligned bounding box in plan view. Empty by default.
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

/// A bounding volume hierarchy over rectangles that never move.
class BoundsTree {
 public:
  BoundsTree() = default;
  explicit BoundsTree(std::span<const Bounds> items);

  /// Calls `visit(index)` once for each item that overlaps `bounds`, in a deterministic order.
  template <class Visit>
  void for_each_overlapping(const Bounds& bounds, const Visit& visit) const {
    for (std::size_t i = 0; i < nodes_.size();) {
      const Node& node = nodes_[i];
      const bool overlaps = node.bounds.overlaps(bounds);
      if (overlaps && node.size == 1) visit(node.item);
      i += overlaps ? 1 : node.size;
    }
  }

 private:
  /// Nodes are stored in depth-first order, so each is followed by its subtree.
  struct Node {
    Bounds bounds;
    std::uint32_t item = 0;  ///< The item's index, if this node is a leaf.
    std::uint32_t size = 1;  ///< The number of nodes in this subtree, with its root.
  };

  void add_subtree(std::span<Node> leaves);

  std::vector<Node> nodes_;
};

}  // namespace roadtest
