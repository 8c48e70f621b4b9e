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

#include "rays/bundle.hpp"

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

/// A bound on all the rays of a Bundle: a box that starts round their origin, and whose faces move as the
/// extreme directions do. The slab test applies to it as to one ray.
struct Beam {
  /// The motion of one face along its axis.
  struct Face {
    double start;
    double speed;
    double inverse_speed;
  };

  explicit Beam(const Bundle& bundle) {
    // A finite inverse keeps NaN out of the slab test.
    const auto face = [](double start, double speed) {
      return Face{start, speed, 1 / std::copysign(std::max(std::abs(speed), 1e-18), speed)};
    };
    for (std::size_t i = 0; i < axes.size(); ++i) {
      const double origin = bundle.origin.*axes[i];
      low[i] = face(origin - bundle.radius, bundle.spread.low.*axes[i]);
      high[i] = face(origin + bundle.radius, bundle.spread.high.*axes[i]);
    }
  }

  /// How far the beam goes until it is within a millimetre of the box; nothing if that is beyond `range`.
  std::optional<double> distance_to(const Aabb& box, double range) const {
    constexpr double margin = 1e-3;
    double entry = 0;
    double exit = range;
    const auto clip = [&](const Face& face, double plane, bool enters) {
      const double distance = (plane - face.start) * face.inverse_speed;
      if (enters)
        entry = std::max(entry, distance);
      else
        exit = std::min(exit, distance);
    };
    for (std::size_t i = 0; i < axes.size(); ++i) {
      clip(high[i], box.low.*axes[i] - margin, high[i].inverse_speed > 0);
      clip(low[i], box.high.*axes[i] + margin, low[i].inverse_speed < 0);
    }
    return entry <= exit ? std::optional(entry) : std::nullopt;
  }

  static constexpr std::array axes{&Vec3::x, &Vec3::y, &Vec3::z};

  std::array<Face, 3> low;
  std::array<Face, 3> high;
};

/// A bounding volume hierarchy with four children to a node, built by the binned surface area heuristic.
///
/// Boxes are floats in a cube from -1 to 1 round the items, and are padded by more than a traversal's
/// rounding error. So no item that a beam touches is missed, wherever the items lie, and no result depends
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

  /// Calls `visit(items)` for each leaf that the beam may touch within `range`, nearer boxes first. `visit`
  /// may shorten `range`.
  template <class Visit>
  void traverse(const Beam& beam, const double& range, const Visit& visit) const;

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
void BoxTree::traverse(const Beam& beam, const double& range, const Visit& visit) const {
  if (nodes_.empty()) return;
  // Starting at the bounds keeps the numbers small enough for floats.
  const std::optional<double> skipped = beam.distance_to(bounds_, range);
  if (!skipped) return;
  const auto reach = [&] {
    return static_cast<float>(std::min((range - *skipped) * scale_, 1e30)) * (1 + padding);
  };

  /// One of the beam's faces, and the plane of a node that it must pass or must not pass.
  struct Slab {
    Float4 start, inverse_speed;
    bool enters;
  };
  std::array<Slab, 6> slabs;
  for (std::size_t axis = 0; axis < 3; ++axis) {
    const auto slab = [&](const Beam::Face& face, double outward) {
      const double start = (face.start + face.speed * *skipped - centre_.*Beam::axes[axis]) * scale_;
      return Slab{Float4{} + static_cast<float>(start + outward * padding * std::abs(start)),
                  Float4{} + static_cast<float>(face.inverse_speed), outward * face.inverse_speed > 0};
    };
    slabs[2 * axis] = slab(beam.high[axis], 1);
    slabs[2 * axis + 1] = slab(beam.low[axis], -1);
  }

  std::array<Pending, stack_size> stack;
  stack[0] = {0, 0};
  float limit = reach();
  for (std::size_t size = 1; size > 0;) {
    const Pending next = stack[--size];
    if (next.entry > limit) continue;
    const std::uint32_t first = next.child >> count_bits;
    if (const std::uint32_t count = next.child - (first << count_bits); count > 0) {
      visit(std::span(order_).subspan(first, count));
      limit = reach();
      continue;
    }
    const Node& node = nodes_[first];
    Float4 entry{};
    Float4 exit = Float4{} + limit;
    for (std::size_t i = 0; i < slabs.size(); ++i) {
      const Float4 distance = (node.planes[i] - slabs[i].start) * slabs[i].inverse_speed;
      if (slabs[i].enters)
        entry = lane_max(entry, distance);
      else
        exit = lane_min(exit, distance);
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
