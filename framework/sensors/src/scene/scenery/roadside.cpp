#include "scene/scenery/roadside.hpp"

#include <cmath>

#include "roadtest/geometry/angle.hpp"
#include "roadtest/map/lane_use.hpp"

namespace roadtest::scenery {
namespace {

/// The lanes of one lane section, from left to right when facing toward larger s.
using CrossSection = std::vector<LaneId>;

std::vector<CrossSection> cross_sections(const Map& map, const Road& road) {
  std::vector<CrossSection> sections;
  for (const LaneId id : road.lanes) {
    sections.resize(std::max<std::size_t>(sections.size(), map.lane(id).section + 1));
    if (!is_reverse_copy(map, id)) sections[map.lane(id).section].push_back(id);
  }
  std::erase(sections, CrossSection{});
  for (CrossSection& lanes : sections)
    std::ranges::stable_sort(lanes, std::greater{}, [&](LaneId id) { return map.lane(id).number; });
  return sections;
}

RoadsideKind kind_of(const Map& map, const CrossSection& lanes) {
  const auto count = [&](LaneTypes types, int sign) {
    return std::ranges::count_if(lanes, [&](LaneId id) {
      return types.contains(map.lane(id).type) && map.lane(id).number * sign >= 0;
    });
  };
  if (count({LaneType::sidewalk}, 0) > 0) return RoadsideKind::street;
  const bool is_wide = count(driving_lanes, 1) > 1 || count(driving_lanes, -1) > 1;
  return is_wide || count({LaneType::stop}, 0) > 0 ? RoadsideKind::highway : RoadsideKind::country;
}

/// The side of the road's lanes at `s`. Left and right are toward larger s.
LocalAxes outer_edge(const Map& map, const CrossSection& lanes, Side side, double s) {
  const LaneId outermost = side == Side::left ? lanes.front() : lanes.back();
  const Lane& lane = map.lane(outermost);
  const LaneEdges edges = map.edges({outermost, s});
  const Vec2 right = right_of(direction(map.road_pose(lane.road, s).yaw));
  return {lane.with_s == (side == Side::left) ? edges.left : edges.right,
          side == Side::left ? -right : right};
}

/// True if no lane at about the edge's height lies within `reach` of it.
bool is_open(const LocalAxes& edge, double reach, const BoxIndex& lanes) {
  return !lanes.touches(edge.box({-0.1, 0.5, -2}, {0.1, reach, 2}));
}

void add_roadsides(const Map& map, const Road& road, Side side, const BoxIndex& all_lanes,
                   std::vector<Roadside>& found) {
  constexpr double step = 3;
  const double reach = road.junction ? 6 : 1.5;  // A junction's islets stay bare.
  Roadside current(RoadsideKind::street);
  const auto start_anew = [&](RoadsideKind kind) {
    if (current.length() > 1) found.push_back(std::move(current));
    current = Roadside(kind);
  };
  for (const CrossSection& lanes : cross_sections(map, road)) {
    const Lane& first = map.lane(lanes.front());
    const RoadsideKind kind = kind_of(map, lanes);
    if (kind != current.kind()) start_anew(kind);
    const double steps = std::max(1.0, std::ceil(first.length() / step));
    for (int i = 0; i <= steps; ++i) {
      const LocalAxes edge = outer_edge(map, lanes, side, first.s_min + first.length() * i / steps);
      const bool jumps =
          current.length() > 0 && distance(current.at(current.length()).origin, edge.origin) > 4 * step;
      const bool open = is_open(edge, reach, all_lanes);
      if (jumps || !open) start_anew(kind);
      if (open) current.extend(edge);
    }
  }
  start_anew(RoadsideKind::street);
}

}  // namespace

void Roadside::extend(const LocalAxes& edge) {
  constexpr double shortest_step = 0.05;
  const double step = edges_.empty() ? 0 : distance(edges_.back().origin.xy(), edge.origin.xy());
  if (!edges_.empty() && !(step > shortest_step)) return;
  distances_.push_back(length() + step);
  edges_.push_back(edge);
}

LocalAxes Roadside::at(double metres) const {
  if (edges_.size() == 1) return edges_.front();
  const auto next = static_cast<std::size_t>(
      std::lower_bound(distances_.begin() + 1, distances_.end() - 1, metres) - distances_.begin());
  const LocalAxes& from = edges_[next - 1];
  const LocalAxes& to = edges_[next];
  const double fraction = (metres - distances_[next - 1]) / (distances_[next] - distances_[next - 1]);
  const double within = std::clamp(fraction, 0.0, 1.0);
  return {with_z(lerp(from.origin.xy(), to.origin.xy(), fraction), lerp(from.origin, to.origin, within).z),
          normalized(lerp(from.away, to.away, within))};
}

double Roadside::curvature(double metres) const {
  constexpr double reach = 6;
  const double middle = std::clamp(metres, 0.0, length());
  const LocalAxes from = at(std::max(middle - reach, 0.0));
  const LocalAxes to = at(std::min(middle + reach, length()));
  const Vec2 chord = (to.origin - from.origin).xy();
  return chord == Vec2{} ? 0 : dot(from.away - to.away, chord) / dot(chord, chord);
}

std::vector<Roadside> find_roadsides(const Map& map, const BoxIndex& lanes) {
  std::vector<Roadside> found;
  double covered = 0;
  for (const bool in_junction : {false, true}) {
    for (const Road& road : map.roads()) {
      if (road.junction.has_value() != in_junction || covered + road.length > longest_scenic_road) continue;
      covered += road.length;
      for (const Side side : {Side::right, Side::left}) add_roadsides(map, road, side, lanes, found);
    }
  }
  return found;
}

}  // namespace roadtest::scenery
