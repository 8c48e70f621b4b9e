#pragma once

#include <cstddef>
#include <span>
#include <string>
#include <vector>

#include "roadtest/geometry/bounds_tree.hpp"
#include "roadtest/map/map.hpp"

namespace roadtest::html {

/// A map as the page draws it: a JSON list of lanes, crosswalks, signals, stop lines and solid objects.
class MapFeatures {
 public:
  explicit MapFeatures(const Map& map);

  bool fits_in(std::size_t bytes) const { return bytes_ <= bytes; }
  /// A JSON list of as many features as fit in `bytes`, preferring those nearest to any of `points`.
  std::string json(std::size_t bytes, std::span<const Vec2> points) const;

  struct Feature {
    Bounds bounds;
    std::string json;
  };

 private:
  std::vector<Feature> features_;
  std::size_t bytes_ = 0;
};

}  // namespace roadtest::html
