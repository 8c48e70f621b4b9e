#include "csv_heights.hpp"

#include <algorithm>
#include <cmath>
#include <iterator>

#include "roadtest/model/lane_tracker.hpp"

namespace roadtest::csv {
namespace {

/// The error of an estimated height, per metre of the gap: beyond the last known height, and between two.
constexpr double extrapolation_error = 0.1;
constexpr double interpolation_error = 0.025;

}  // namespace

HeightRange commonest_band(std::vector<HeightRange> actors) {
  std::erase_if(actors, [](HeightRange actor) { return actor.empty(); });
  std::ranges::sort(actors, {}, &HeightRange::low);
  HeightRange best;
  std::ptrdiff_t most = 0;
  for (auto next = actors.begin(); next != actors.end();) {
    const auto first = next;
    HeightRange band = *first;
    while (next != actors.end() && next->low <= band.high + highest_bridge) band = band.joined(*next++);
    if (next - first < most || (next - first == most && std::abs(band.low) >= std::abs(best.low))) continue;
    most = next - first;
    best = band;
  }
  return best;
}

void HeightProfile::add(const Row& row) {
  const Vec2 place = row.position.xy();
  if (!row.has_z && !in_gap_ && last_known_) gap_ends_.push_back(*last_known_);
  if (!row.has_z || in_gap_) {
    gap_start_ = gap_start_.value_or(place);
    gap_span_ = std::max(gap_span_, distance(*gap_start_, place));
  }
  if (row.has_z) {
    uncertainty_ =
        std::max(uncertainty_, gap_span_ * (last_known_ ? interpolation_error : extrapolation_error));
    if (last_known_) check_step(last_position_, row.position);
    last_position_ = row.position;
    last_known_ = {row.time, row.position.z};
    range_ = range_.joined({row.position.z, row.position.z});
    if (in_gap_) gap_ends_.push_back(*last_known_);
    gap_start_ = place;
    gap_span_ = 0;
  }
  in_gap_ = !row.has_z;
}

void HeightProfile::check_step(Vec3 from, Vec3 to) {
  constexpr double steepest_grade = 0.5;
  if (std::abs(to.z - from.z) > level_tolerance + steepest_grade * distance(from.xy(), to.xy()))
    is_erratic_ = true;
}

double HeightProfile::estimate(double time) const {
  if (gap_ends_.empty()) return 0;
  const auto after = std::ranges::upper_bound(gap_ends_, time, {}, &Sample::time);
  if (after == gap_ends_.begin()) return after->z;
  const Sample& before = *std::prev(after);
  if (after == gap_ends_.end()) return before.z;
  return std::lerp(before.z, after->z, (time - before.time) / (after->time - before.time));
}

void HeightProfile::set_vertical_extent(ActorInfo& info, HeightRange log, bool on_map) const {
  if (log.empty()) log = {0, 0};
  const double error = std::min(std::max(uncertainty_, gap_span_ * extrapolation_error), log.high - log.low);
  // Where the true z may be, relative to the estimate. An actor with no z at all may be on any level.
  HeightRange offset = last_known_ ? HeightRange{-error, error} : log;
  if (is_on_other_datum_ || is_erratic()) offset = {log.low - range_.high, log.high - range_.low};
  if (on_map && (!last_known_ || is_on_other_datum_ || is_erratic()))
    offset = offset.joined({-highest_bridge, highest_bridge});
  const double top = offset.high + lowest_bridge / 2;
  const double bottom = offset.low - lowest_bridge / 2;
  info.box_centre.z = (top + bottom) / 2;
  info.half_size.z = (top - bottom) / 2;
}

}  // namespace roadtest::csv
