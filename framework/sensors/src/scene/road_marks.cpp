#include "scene/road_marks.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "scene/lane_lines.hpp"

namespace roadtest::roads {
namespace {

/// Paints a rectangle from a segment to `width` beside it, at the height of the pavement.
void add_bar(const Pavement& pavement, Vec3 from, Vec3 to, Vec2 width, MeshBuilder& builder) {
  const Vec3 aside = with_z(width, 0);
  Quad corners{from, to, to + aside, from + aside};
  for (Vec3& corner : corners) {
    if (const std::optional<Pavement::Hit> hit = pavement.top_at(corner)) corner.z = hit->height;
  }
  builder.face(corners, {0, 0, 1}, paint_of(MarkColor::white));
}

/// The direction in which people cross: that of the side which reaches furthest across the traffic.
Vec2 walking_direction(const Map& map, std::span<const Vec3> outline) {
  const Vec3 centre =
      std::accumulate(outline.begin(), outline.end(), Vec3{}) / static_cast<double>(outline.size());
  const std::optional<LanePosition> lane = map.nearest(centre);
  const auto reach = [&](Vec2 side) {
    return length(side) + (lane ? std::abs(cross(lane->forward, side)) : 0);
  };
  Vec2 best;
  for (std::size_t i = 0; i < outline.size(); ++i) {
    const Vec2 side = (outline[(i + 1) % outline.size()] - outline[i]).xy();
    if (reach(side) > reach(best)) best = side;
  }
  return normalized(best);
}

void add_zebra(const Map& map, const Pavement& pavement, std::span<const Vec3> outline,
               MeshBuilder& builder) {
  constexpr double stripe = 0.5;
  constexpr double most_stripes = 200;
  if (outline.size() < 3) return;
  const Vec2 walk = walking_direction(map, outline);
  const auto progress = [&](Vec3 point) { return dot((point - outline[0]).xy(), walk); };
  const double low = progress(std::ranges::min(outline, {}, progress));
  const double high = progress(std::ranges::max(outline, {}, progress));
  const int stripes = static_cast<int>(std::min(most_stripes, (high - low) / (2 * stripe) + 0.5));
  for (int i = 0; i < stripes; ++i) {
    const double middle = std::midpoint(low, high) + stripe * (2 * i + 1 - stripes);
    std::vector<Vec3> ends;
    for (std::size_t k = 0; k < outline.size(); ++k) {
      const Vec3 a = outline[k];
      const Vec3 b = outline[(k + 1) % outline.size()];
      if ((progress(a) < middle) == (progress(b) < middle)) continue;
      const Vec3 crossing = lerp(a, b, (middle - progress(a)) / (progress(b) - progress(a)));
      ends.push_back(crossing - with_z(walk * (stripe / 2), 0));
    }
    std::ranges::stable_sort(ends, {}, [&](Vec3 end) { return cross(walk, end.xy()); });
    for (std::size_t k = 0; k + 1 < ends.size(); k += 2)
      add_bar(pavement, ends[k], ends[k + 1], walk * stripe, builder);
  }
}

void add_stop_lines(const Map& map, const Pavement& pavement, MeshBuilder& builder) {
  constexpr double thickness = 0.4;
  for (std::size_t i = 0; i < map.lanes().size(); ++i) {
    std::optional<Waypoint> painted;
    for (const SignalLine& line : map.signal_lines(id_at<LaneId>(i))) {
      const SignalKind kind = map.signal(line.signal).kind;
      if ((kind != SignalKind::light && kind != SignalKind::stop) || painted == line.at) continue;
      painted = line.at;
      add_bar(pavement, with_z(line.across.from, line.centre.z), with_z(line.across.to, line.centre.z),
              line.forward * -thickness, builder);
    }
  }
}

}  // namespace

void add_road_marks(const Map& map, const Pavement& pavement, MeshBuilder& builder) {
  add_lane_lines(map, pavement, builder);
  for (const Crosswalk& crosswalk : map.crosswalks()) add_zebra(map, pavement, crosswalk.outline, builder);
  add_stop_lines(map, pavement, builder);
}

}  // namespace roadtest::roads
