#include "rays/box_tree.hpp"

namespace roadtest::rays {

class BoxTree::Builder {
 public:
  Builder(std::vector<Node>& nodes, std::span<Item> items) : nodes_(nodes), all_(items) {}

  void build() { add_node(group_of(all_), 0); }

 private:
  static constexpr std::size_t leaf_size = 3;
  static constexpr int bin_count = 8;

  struct Group {
    std::span<Item> items;
    Extent box;
    Extent centres;
  };

  static Group group_of(std::span<Item> items) {
    Group group{items};
    for (const Item& item : items) {
      group.box.include(item.box);
      group.centres.include({item.box.centre(), item.box.centre()});
    }
    return group;
  }

  /// Puts the items of the cheapest split's first part first, and counts them. Their centres must be spread
  /// along `axis`.
  static std::size_t partition_by_area(const Group& group, int axis) {
    const float start = group.centres.low[axis];
    const float bins_per_unit = bin_count / (group.centres.high[axis] - start);
    const auto bin_of = [&](const Item& item) {
      const float centre = (item.box.low[axis] + item.box.high[axis]) * 0.5F;
      return std::min(static_cast<int>((centre - start) * bins_per_unit), bin_count - 1);
    };
    std::array<Extent, bin_count> boxes;
    std::array<int, bin_count> counts{};
    for (const Item& item : group.items) {
      const int bin = bin_of(item);
      boxes[bin].include(item.box);
      ++counts[bin];
    }

    // The first and the last bin have items, so both parts of each split do.
    std::array<float, bin_count - 1> costs{};
    Extent before;
    Extent after;
    for (int low = 0, high = bin_count - 1, count_before = 0, count_after = 0; high > 0; ++low, --high) {
      before.include(boxes[low]);
      after.include(boxes[high]);
      count_before += counts[low];
      count_after += counts[high];
      costs[low] += before.half_area() * static_cast<float>(count_before);
      costs[high - 1] += after.half_area() * static_cast<float>(count_after);
    }
    const auto last_bin = std::ranges::min_element(costs) - costs.begin();
    const auto is_first = [&](const Item& item) { return bin_of(item) <= last_bin; };
    return group.items.size() - std::ranges::partition(group.items, is_first).size();
  }

  static std::array<Group, 2> split(const Group& group, int depth) {
    const Float4 spread = group.centres.high - group.centres.low;
    const int axis = spread[0] >= std::max(spread[1], spread[2]) ? 0 : spread[1] >= spread[2] ? 1 : 2;
    std::size_t count = group.items.size() / 2;
    if (depth < deepest_heuristic_split && spread[axis] > padding) {
      count = partition_by_area(group, axis);
    } else {
      std::ranges::nth_element(group.items, group.items.begin() + static_cast<std::ptrdiff_t>(count), {},
                               [&](const Item& item) -> float { return item.box.low[axis]; });
    }
    return {group_of(group.items.first(count)), group_of(group.items.subspan(count))};
  }

  /// Returns the new node as its parent's child.
  std::uint32_t add_node(const Group& whole, int depth) {
    std::array<Group, 4> parts{whole};
    const auto priority = [](const Group& part) {
      return part.items.size() > leaf_size ? part.box.half_area() : -1;
    };
    for (std::size_t count = 1; count < parts.size(); ++count) {
      Group& largest = *std::ranges::max_element(parts, {}, priority);
      if (largest.items.size() <= leaf_size) break;
      const std::array halves = split(largest, depth);
      largest = halves[0];
      parts[count] = halves[1];
    }

    const std::size_t index = nodes_.size();
    nodes_.emplace_back();
    Node node{};
    for (std::size_t lane = 0; lane < parts.size(); ++lane) {
      const auto& [items, box, centres] = parts[lane];
      for (std::size_t axis = 0; axis < 3; ++axis) {
        node.planes[2 * axis][lane] = box.low[axis];
        node.planes[2 * axis + 1][lane] = box.high[axis];
      }
      if (items.size() > leaf_size)
        node.children[lane] = add_node(parts[lane], depth + 1);
      else if (!items.empty())
        node.children[lane] =
            static_cast<std::uint32_t>((items.data() - all_.data()) << count_bits | items.size());
    }
    nodes_[index] = node;
    return static_cast<std::uint32_t>(index << count_bits);
  }

  std::vector<Node>& nodes_;
  std::span<Item> all_;
};

void BoxTree::build(std::span<Item> items) {
  nodes_.reserve(items.size() / 4 + 1);
  Builder(nodes_, items).build();
  order_.reserve(items.size());
  for (const Item& item : items) order_.push_back(item.index);
}

}  // namespace roadtest::rays
