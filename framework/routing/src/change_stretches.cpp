#include "change_stretches.hpp"

#include <algorithm>
#include <cmath>

namespace roadtest {
namespace {

constexpr double probe_spacing = 1;  ///< Metres of s between looks at the mark and the neighbour's width.
constexpr int bisections = 30;       ///< Which find the end of a stretch to a nanometre.

/// The point nearest to `barred` that is still allowed.
template <class Allowed>
double boundary(const Allowed& is_allowed, double allowed, double barred) {
  for (int i = 0; i < bisections; ++i) {
    const double middle = (allowed + barred) / 2;
    (is_allowed(middle) ? allowed : barred) = middle;
  }
  return allowed;
}

bool has_neighbour_to_enter(const Map& map, const Lane& lane, Side side) {
  const std::optional<LaneId> id = side == Side::left ? lane.left : lane.right;
  return id && driving_lanes.contains(map.lane(*id).type) && map.lane(*id).with_s == lane.with_s;
}

}  // namespace

std::vector<Stretch> change_stretches(const Map& map, LaneId id, Side side) {
  const Lane& lane = map.lane(id);
  if (lane.junction || !has_neighbour_to_enter(map, lane, side)) return {};
  const auto is_allowed = [&](double progress) {
    const std::optional<Waypoint> target = map.lane_change({id, lane.s_after(progress)}, side);
    return target && map.width(*target) >= narrowest_lane_to_enter;
  };

  std::vector<Stretch> stretches;
  bool inside = false;
  double last = 0;
  const auto probes = static_cast<std::int64_t>(std::ceil(lane.length() / probe_spacing));
  for (std::int64_t i = 0; i <= probes; ++i) {
    const double here = std::min(static_cast<double>(i) * probe_spacing, lane.length());
    if (const bool allowed = is_allowed(here); allowed && !inside) {
      stretches.push_back({boundary(is_allowed, here, last), lane.length()});
      inside = true;
    } else if (!allowed && inside) {
      stretches.back().to = boundary(is_allowed, last, here);
      inside = false;
    }
    last = here;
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
