#include "csv_levels.hpp"

#include <algorithm>
#include <cmath>

#include "roadtest/model/lane_tracker.hpp"

namespace roadtest::csv {

LevelMatcher::LevelMatcher(const Map& map) : map_(&map) {
  for (std::size_t lane = 0; lane < map.lanes().size(); ++lane) {
    for (const CentrePoint& point : map.centre_line(id_at<LaneId>(lane)))
      lane_heights_ = lane_heights_.joined({point.position.z, point.position.z});
  }
}

double LevelMatcher::height_of(const Row& row) {
  // A z lies between the road and a lorry's roof, so its level is looked for below it.
  constexpr double usual_offset = 1.5;
  // A z this near to its level is kept. More would make bodies touch across a bridge of 5 m.
  constexpr HeightRange kept{-0.1, 0.3};
  if (row.actor >= offsets_.size()) offsets_.resize(row.actor + 1);
  std::optional<double>& offset = offsets_[row.actor];
  const Vec2 place = row.position.xy();
  const double z = row.position.z;

  std::optional<double> level;
  if (!may_lack_height(row.position)) level = level_at(with_z(place, z - usual_offset));
  if (!level) level = nearest_level(with_z(place, z - offset.value_or(0)));
  if (!level) return z;
  offset = z - *level;
  return std::clamp(z, *level + kept.low, *level + kept.high);
}

/// The height of a lane that is at or just beside the point, on its level.
std::optional<double> LevelMatcher::level_at(Vec3 point) const {
  constexpr double verge = 3;
  const std::optional<LanePosition> lane = map_->nearest(point, LaneTypes::all());
  if (!lane || std::abs(lane->centre.z - point.z) > level_tolerance ||
      distance(lane->centre.xy(), point.xy()) > lane->width / 2 + verge)
    return std::nullopt;
  return lane->centre.z;
}

/// The level at the point's place that is nearest to its height. Beside the roads, it is the nearest road's.
std::optional<double> LevelMatcher::nearest_level(Vec3 point) const {
  constexpr double roadside = 20;
  constexpr double most_probes = 1000;
  if (lane_heights_.empty()) return std::nullopt;
  if (const std::optional<double> level = level_at(point)) return level;

  std::optional<double> best;
  const double span = lane_heights_.high - lane_heights_.low;
  const int probes = static_cast<int>(std::min(span / level_tolerance, most_probes)) + 1;
  for (int i = 0; i < probes; ++i) {
    const auto lane = map_->lane_under(with_z(point.xy(), lane_heights_.low + i * level_tolerance));
    if (lane && (!best || std::abs(lane->centre.z - point.z) < std::abs(*best - point.z)))
      best = lane->centre.z;
  }
  if (best) return best;

  point.z = std::clamp(point.z, lane_heights_.low, lane_heights_.high);
  const std::optional<LanePosition> lane = map_->nearest(point, LaneTypes::all());
  if (!lane || distance(lane->centre.xy(), point.xy()) > roadside) return std::nullopt;
  return lane->centre.z;
}

}  // namespace roadtest::csv
