#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <span>
#include <vector>

#include "roadtest/map/lane.hpp"

namespace roadtest {

/// Consecutive chords of one centre line, from the point with index `first` to that with index `last`.
struct ChordRun {
  LaneId lane{};
  std::uint32_t first = 0;
  std::uint32_t last = 0;
};

/// A bounding volume hierarchy over centre-line chords, for nearest-lane queries.
class ChordTree {
 public:
  struct Node {
    Vec3 low;
    Vec3 high;
    float half_width = 0;  ///< Half the width of the widest lane in this subtree.
    LaneTypes types{};
    ChordRun run;                    ///< Valid only for a leaf.
    std::uint32_t second_child = 0;  ///< 0 for a leaf. The first child follows its parent.

    /// The vector from the box's nearest point to `point`; zero if `point` is inside.
    Vec3 gap(Vec3 point) const {
      return {point.x - std::min(std::max(point.x, low.x), high.x),
              point.y - std::min(std::max(point.y, low.y), high.y),
              point.z - std::min(std::max(point.z, low.z), high.z)};
    }
  };

  ChordTree() = default;
  explicit ChordTree(std::vector<Node> leaves);

  /// A branch-and-bound search that calls `visit(run)` for chord runs of these types, roughly nearest first.
  /// `visit` returns the squared distance beyond which runs are pruned. `reach` is the initial bound, and the
  /// final bound is returned.
  template <class Visit>
  double visit_nearest(Vec3 point, LaneTypes types, double reach, const Visit& visit) const {
    struct Pending {
      std::uint32_t node;
      double gap_squared;
    };
    const auto pending = [&](std::uint32_t node) {
      const Vec3 gap = nodes_[node].gap(point);
      return Pending{node, dot(gap, gap)};
    };
    if (nodes_.empty()) return reach;
    std::array<Pending, max_depth> stack;
    std::size_t size = 0;
    for (Pending next = pending(0);;) {
      const Node& node = nodes_[next.node];
      if (next.gap_squared <= reach && node.types.overlaps(types)) {
        if (node.second_child != 0) {
          const Pending first = pending(next.node + 1);
          const Pending second = pending(node.second_child);
          const bool in_order = first.gap_squared <= second.gap_squared;
          stack[size++] = in_order ? second : first;
          next = in_order ? first : second;
          continue;
        }
        reach = visit(node.run);
      }
      if (size == 0) return reach;
      next = stack[--size];
    }
  }

  /// Calls `visit(run)` for each chord run of these types whose lane, widened by `margin`, may contain the
  /// point in plan view and is within `height` of it vertically.
  template <class Visit>
  void visit_under(Vec3 point, LaneTypes types, double margin, double height, const Visit& visit) const {
    std::array<std::uint32_t, max_depth> stack{};
    for (std::size_t size = nodes_.empty() ? 0 : 1; size > 0;) {
      const std::uint32_t index = stack[--size];
      const Node& node = nodes_[index];
      const Vec3 gap = node.gap(point);
      const double reach = node.half_width + margin;
      if (!(dot(gap.xy(), gap.xy()) <= reach * reach && std::abs(gap.z) <= height &&
            node.types.overlaps(types))) {
        continue;
      }
      if (node.second_child == 0) {
        visit(node.run);
      } else {
        stack[size++] = node.second_child;
        stack[size++] = index + 1;
      }
    }
  }

 private:
  static constexpr std::size_t max_depth = 34;  ///< The tree is balanced, and its indices have 32 bits.

  void add_subtree(std::span<const Node> leaves, std::span<std::uint32_t> order);

  std::vector<Node> nodes_;
};

}  // namespace roadtest
