#include "change_stretches.hpp"

#include <algorithm>

namespace roadtest {
namespace {

constexpr double probe_spacing = 2;  ///< Metres of s between samples of the target lane's width.
constexpr int bisections = 31;       ///< Enough to locate a width threshold to 1 nm.

/// The stretches of a lane where the marking allows a change to a driving lane of the same direction on
/// `side`.
std::vector<Stretch> crossable_stretches(const Map& map, LaneId id, Side side) {
  const Lane& lane = map.lane(id);
  std::vector<double> cuts{0, lane.length()};
  for (const double s : map.mark_starts(id, side))
    cuts.push_back(std::clamp(lane.progress(s), 0.0, lane.length()));
  std::ranges::sort(cuts);

  std::vector<Stretch> stretches;
  for (std::size_t i = 1; i < cuts.size(); ++i) {
    const Stretch part{cuts[i - 1], cuts[i]};
    if (part.from == part.to || !map.lane_change({id, lane.s_after((part.from + part.to) / 2)}, side))
      continue;
    if (stretches.empty() || stretches.back().to != part.from) stretches.push_back(part);
    stretches.back().to = part.to;
  }
  return stretches;
}

/// Appends the parts of `within` where the lane is wide enough to change into.
void add_wide_parts(const Map& map, LaneId id, Stretch within, std::vector<Stretch>& parts) {
  const auto is_wide = [&](double progress) {
    return map.width({id, map.lane(id).s_after(progress)}) >= narrowest_lane_to_enter;
  };
  const auto last_wide = [&](double wide, double narrow) {
    for (int i = 0; i < bisections; ++i) {
      const double middle = (wide + narrow) / 2;
      (is_wide(middle) ? wide : narrow) = middle;
    }
    return wide;
  };

  bool was_wide = is_wide(within.from);
  if (was_wide) parts.push_back(within);
  for (double before = within.from; before < within.to;) {
    const double here = std::min(before + probe_spacing, within.to);
    const bool wide = is_wide(here);
    if (wide && !was_wide) parts.push_back({last_wide(here, before), within.to});
    if (!wide && was_wide) parts.back().to = last_wide(before, here);
    was_wide = wide;
    before = here;
  }
}

}  // namespace

std::vector<Stretch> change_stretches(const Map& map, LaneId id, Side side) {
  const Lane& lane = map.lane(id);
  if (lane.junction) return {};
  std::vector<Stretch> stretches;
  for (const Stretch& crossable : crossable_stretches(map, id, side)) {
    add_wide_parts(map, *(side == Side::left ? lane.left : lane.right), crossable, stretches);
  }
  std::erase_if(stretches, [](const Stretch& s) { return s.from + shortest_lane_change > s.to; });
  return stretches;
}

std::optional<Stretch> room_to_change(std::span<const Stretch> stretches, double progress) {
  for (const Stretch& stretch : stretches) {
    const double from = std::max(stretch.from, progress);
    if (from + shortest_lane_change <= stretch.to) return Stretch{from, stretch.to};
  }
  return std::nullopt;
}

}  // namespace roadtest
