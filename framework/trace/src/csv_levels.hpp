#pragma once

#include <optional>
#include <vector>

#include "csv_heights.hpp"
#include "roadtest/map/map.hpp"

namespace roadtest::csv {

/// Puts a log's rows on the roads of a map. A row's z may be an antenna's, or from another datum, so it only
/// chooses among the levels that the map has at its place.
class LevelMatcher {
 public:
  /// The map must outlive the matcher.
  explicit LevelMatcher(const Map& map);

  /// The row's z, brought to within 0.3 m of its level. It is unchanged far from every lane. Call with
  /// each actor's rows in order of time.
  double height_of(const Row& row);

 private:
  std::optional<double> level_at(Vec3 point) const;
  std::optional<double> nearest_level(Vec3 point) const;

  const Map* map_;
  HeightRange lane_heights_;
  std::vector<std::optional<double>> offsets_;  ///< By actor: how far its last z was above its level.
};

}  // namespace roadtest::csv
