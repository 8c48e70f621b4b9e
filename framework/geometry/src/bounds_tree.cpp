#include "roadtest/geometry/bounds_tree.hpp"

#include <utility>

namespace roadtest {

BoundsTree::BoundsTree(std::span<const Bounds> items) {
  std::vector<Node> leaves;
  leaves.reserve(items.size());
  for (std::uint32_t i = 0; i < items.size(); ++i) leaves.push_back({.bounds = items[i], .item = i});
  nodes_.reserve(2 * leaves.size());
  if (!leaves.empty()) add_subtree(leaves);
}

void BoundsTree::add_subtree(std::span<Node> leaves) {
  if (leaves.size() == 1) {
    nodes_.push_back(leaves.front());
    return;
  }
  Bounds all;
  for (const Node& leaf : leaves) {
    all.include(leaf.bounds.low);
    all.include(leaf.bounds.high);
  }
  nodes_.push_back({.bounds = all, .size = static_cast<std::uint32_t>(2 * leaves.size() - 1)});

  const auto axis = all.high.x - all.low.x > all.high.y - all.low.y ? &Vec2::x : &Vec2::y;
  const auto half = std::ssize(leaves) / 2;
  std::ranges::nth_element(leaves, leaves.begin() + half, {}, [&](const Node& leaf) {
    return std::pair{leaf.bounds.low.*axis + leaf.bounds.high.*axis, leaf.item};
  });
  add_subtree(leaves.first(half));
  add_subtree(leaves.subspan(half));
}

}  // namespace roadtest
