#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <cstdint>
#include <limits>
#include <optional>
#include <span>
#include <vector>

#include "roadtest/sensors/ray_caster.hpp"

namespace roadtest::rays {

using Float4 [[gnu::vector_size(16)]] = float;

[[gnu::always_inline]] inline Float4 lane_min(Float4 a, Float4 b) { return a < b ? a : b; }
[[gnu::always_inline]] inline Float4 lane_max(Float4 a, Float4 b) { return a > b ? a : b; }

/// A bit for each lane in which `a <= b`.
[[gnu::always_inline]] inline unsigned lanes_at_most(Float4 a, Float4 b) {
  const auto holds = a <= b;
#ifdef __x86_64__
  return __builtin_ia32_movmskps(std::bit_cast<Float4>(holds));
#else
  return (holds[0] & 1) | (holds[1] & 2) | (holds[2] & 4) | (holds[3] & 8);
#endif
}

/// A ray, or the path of a sphere, prepared for the slab test.
struct Probe {
  Probe(Vec3 from, Vec3 along, double sphere_radius) : origin(from), direction(along), radius(sphere_radius) {
    // A finite reciprocal keeps NaN out of the slab test.
    const auto reciprocal = [](double x) { return 1 / std::copysign(std::max(std::abs(x), 1e-18), x); };
    inverse = {reciprocal(along.x), reciprocal(along.y), reciprocal(along.z)};
  }

  Vec3 origin;
  Vec3 direction;
  Vec3 inverse;  ///< Of each component of `direction`.
  double radius;
};

/// How far the probe goes until it is within a millimetre of the box; nothing if that is beyond `range`.
inline std::optional<double> distance_to(const Aabb& box, const Probe& probe, double range) {
  const double margin = probe.radius + 1e-3;
  double entry = 0;
  double exit = range;
  for (const auto axis : {&Vec3::x, &Vec3::y, &Vec3::z}) {
    const double low = (box.low.*axis - margin - probe.origin.*axis) * probe.inverse.*axis;
    const double high = (box.high.*axis + margin - probe.origin.*axis) * probe.inverse.*axis;
    entry = std::max(entry, std::min(low, high));
    exit = std::min(exit, std::max(low, high));
  }
  return entry <= exit ? std::optional(entry) : std::nullopt;
}

/// A bounding volume hierarchy with four children to a node, built by the binned surface area heuristic.
///
/// Boxes are floats in a cube from -1 to 1 round the items, and are padded by more than a traversal's
/// rounding error. So no item that a probe touches is missed, wherever the items lie, and no result depends
/// on the tree's shape.
class BoxTree {
 public:
  BoxTree() = default;

  /// `box_of(i)` is the finite box of item `i`, and lies within `bounds`.
  template <class BoxOf>
  BoxTree(const Aabb& bounds, std::size_t count, const BoxOf& box_of) : bounds_(bounds) {
    if (count == 0) return;
    const Vec3 half = bounds.half_size();
    centre_ = bounds.centre();
    scale_ = 1 / std::max({1.0, half.x, half.y, half.z});
    std::vector<Item> items;
    items.reserve(count);
    for (std::uint32_t index = 0; index < count; ++index) {
      const Aabb box = box_of(index);
      items.push_back({{to_cube(box.low) - padding, to_cube(box.high) + padding}, index});
    }
    build(items);
  }

  /// Calls `visit(i)` for each item that the probe may touch within `range`, nearer boxes first. `visit` may
  /// shorten `range`.
  template <class Visit>
  void traverse(const Probe& probe, const double& range, const Visit& visit) const;

 private:
  static constexpr float padding = 0x1p-19F;
  static constexpr unsigned count_bits = 3;
  /// Below this depth nodes split at the median, which bounds a traversal's stack.
  static constexpr int deepest_heuristic_split = 32;
  static constexpr std::size_t stack_size = 3 * (deepest_heuristic_split + 32) + 1;

  struct Extent {
    Float4 low = Float4{} + std::numeric_limits<float>::infinity();
    Float4 high = -low;

    void include(const Extent& other) {
      low = lane_min(low, other.low);
      high = lane_max(high, other.high);
    }
    Float4 centre() const { return (low + high) * 0.5F; }
    float half_area() const {
      const Float4 size = high - low;
      return size[0] * size[1] + size[2] * (size[0] + size[1]);
    }
  };

  struct Item {
    Extent box;
    std::uint32_t index;
  };

  /// Each lane is one child.
  struct Node {
    std::array<Float4, 6> planes;  ///< The low x, the high x, the low y, and so on.
    /// The low `count_bits` are a leaf's number of items, and the others its first place in `order_`. With no
    /// items, they are an index into `nodes_`.
    std::array<std::uint32_t, 4> children;
  };

  struct Pending {
    std::uint32_t child;
    float entry;
  };

  class Builder;

  void build(std::span<Item> items);

  Float4 to_cube(Vec3 point) const {
    const auto [x, y, z] = (point - centre_) * scale_;
    return Float4{static_cast<float>(x), static_cast<float>(y), static_cast<float>(z), 0};
  }

  Aabb bounds_;
  Vec3 centre_;
  double scale_ = 1;
  std::vector<Node> nodes_;           ///< The root is the first.
  std::vector<std::uint32_t> order_;  ///< The items, leaf by leaf.
};

template <class Visit>
void BoxTree::traverse(const Probe& probe, const double& range, const Visit& visit) const {
  if (nodes_.empty()) return;
  // Starting at the bounds keeps the origin small enough for floats.
  const std::optional<double> start = distance_to(bounds_, probe, range);
  if (!start) return;
  const double skipped = *start;
  const Float4 origin = to_cube(probe.origin + probe.direction * skipped);
  const auto margin = static_cast<float>(probe.radius * scale_) * (1 + padding);
  const auto reach = [&] {
    return static_cast<float>(std::min((range - skipped) * scale_, 1e30)) * (1 + padding);
  };

  struct Slab {
    Float4 inverse, entry_origin, exit_origin;
    std::size_t entry_plane;
  };
  const auto slab = [&](int axis, double inverse) {
    const float lead = inverse < 0 ? -margin : margin;
    return Slab{Float4{} + static_cast<float>(inverse), Float4{} + (origin[axis] + lead),
                Float4{} + (origin[axis] - lead), static_cast<std::size_t>(2 * axis + (inverse < 0 ? 1 : 0))};
  };
  const std::array slabs{slab(0, probe.inverse.x), slab(1, probe.inverse.y), slab(2, probe.inverse.z)};

  std::array<Pending, stack_size> stack;
  stack[0] = {0, 0};
  float limit = reach();
  for (std::size_t size = 1; size > 0;) {
    const Pending next = stack[--size];
    if (next.entry > limit) continue;
    const std::uint32_t first = next.child >> count_bits;
    if (const std::uint32_t count = next.child - (first << count_bits); count > 0) {
      for (std::uint32_t i = first; i < first + count; ++i) visit(order_[i]);
      limit = reach();
      continue;
    }
    const Node& node = nodes_[first];
    Float4 entry{};
    Float4 exit = Float4{} + limit;
    for (const Slab& s : slabs) {
      entry = lane_max(entry, (node.planes[s.entry_plane] - s.entry_origin) * s.inverse);
      exit = lane_min(exit, (node.planes[s.entry_plane ^ 1] - s.exit_origin) * s.inverse);
    }
    // An insertion sort puts the nearest child on top.
    const std::size_t bottom = size;
    for (unsigned hits = lanes_at_most(entry, exit); hits != 0; hits &= hits - 1) {
      const int lane = std::countr_zero(hits);
      std::size_t place = size++;
      for (; place > bottom && stack[place - 1].entry < entry[lane]; --place) stack[place] = stack[place - 1];
      stack[place] = {node.children[lane], entry[lane]};
    }
  }
}

}  // namespace roadtest::rays
