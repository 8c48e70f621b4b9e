#include "scene/ribbon.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

#include "roadtest/geometry/angle.hpp"
#include "roadtest/map/joints.hpp"
#include "roadtest/map/lane_use.hpp"

namespace roadtest::roads {
namespace {

constexpr double lateral_tolerance = 0.008;
constexpr double vertical_tolerance = 0.002;
constexpr double longest_cell = 40;
/// Each section is drawn this much longer at both ends, which closes the cracks that a file's rounding
/// leaves.
constexpr double end_overlap = 0.005;

double greatest_width(const Map& map, LaneId lane) {
  return std::ranges::max(map.centre_line(lane), {}, &CentrePoint::width).width;
}

/// True for a thin shoulder round a junction's corner. In CARLA's frames of Town01 the kerb lies behind it.
bool is_corner_gutter(const Map& map, LaneId id) {
  constexpr double widest = 0.4;
  const Lane& lane = map.lane(id);
  if (lane.type != LaneType::shoulder || !lane.junction || greatest_width(map, id) > widest) return false;
  const double turn =
      map.road_pose(lane.road, map.road(lane.road).length).yaw - map.road_pose(lane.road, 0).yaw;
  return std::abs(wrapped(turn)) > pi / 4;
}

/// True for a narrow strip beside a sidewalk, which is how map editors export the kerb and its gutter.
bool is_kerb_strip(const Map& map, LaneId id) {
  constexpr double widest = 0.7;
  const auto is_sidewalk = [&](std::optional<LaneId> other) {
    return other && map.lane(*other).type == LaneType::sidewalk && greatest_width(map, *other) > 0;
  };
  return (is_sidewalk(map.lane(id).left) || is_sidewalk(map.lane(id).right)) &&
         greatest_width(map, id) <= widest && !is_corner_gutter(map, id);
}

bool has_mark(const Map& map, LaneId id, MarkType type) {
  const Waypoint middle{id, std::midpoint(map.lane(id).s_min, map.lane(id).s_max)};
  return map.mark(middle, Side::left).type == type || map.mark(middle, Side::right).type == type;
}

/// The lanes' borders at `s`, from left to right as seen toward larger s.
void append_borders(const Map& map, std::span<const LaneId> lanes, double s, std::vector<Vec3>& points) {
  for (const LaneId lane : lanes) {
    LaneEdges edges = map.edges({lane, s});
    if (!map.lane(lane).with_s) std::swap(edges.left, edges.right);
    if (lane == lanes.front()) points.push_back(edges.left);
    points.push_back(edges.right);
  }
}

/// The s of each vertex of the lanes' centre lines, in order.
std::vector<double> vertices_of(const Map& map, std::span<const LaneId> lanes) {
  std::vector<double> vertices;
  for (const LaneId lane : lanes) {
    for (const CentrePoint& point : map.centre_line(lane)) vertices.push_back(point.s);
  }
  std::ranges::sort(vertices);
  vertices.erase(std::ranges::unique(vertices).begin(), vertices.end());
  return vertices;
}

/// A section's ribbon with a station at each vertex of a lane's centre line, and one between each two.
Ribbon dense_ribbon(const Map& map, std::span<const LaneId> lanes) {
  Ribbon ribbon{.lanes = {lanes.begin(), lanes.end()}};
  for (const LaneId lane : lanes) ribbon.covers.push_back(cover_of(map, lane));
  for (const double s : vertices_of(map, lanes)) {
    constexpr double shortest_halved = 0.1;
    if (!ribbon.s.empty() && s - ribbon.s.back() > shortest_halved)
      ribbon.s.push_back(std::midpoint(ribbon.s.back(), s));
    ribbon.s.push_back(s);
  }
  for (const double s : ribbon.s) append_borders(map, lanes, s, ribbon.points);
  return ribbon;
}

/// How far a climbing cell's diagonal is from the true surface, because one of its sides is the longer.
double twist_of(const Quad& quad) {
  const double left = distance(quad[0], quad[3]);
  const double right = distance(quad[1], quad[2]);
  return left == right ? 0 : std::abs((quad[3].z - quad[0].z) * (left - right)) / (2 * (left + right));
}

/// True if straight borders from one station to another are within tolerance of the stations between.
bool is_straight(const Ribbon& ribbon, std::size_t from, std::size_t to) {
  const double span = ribbon.s[to] - ribbon.s[from];
  if (span > longest_cell) return false;
  for (std::size_t strip = 0; strip < ribbon.strips(); ++strip) {
    const Quad cell{ribbon.at(from, strip), ribbon.at(from, strip + 1), ribbon.at(to, strip + 1),
                    ribbon.at(to, strip)};
    if (ribbon.covers[strip] == Cover::traffic && twist_of(cell) > 2 * vertical_tolerance) return false;
  }
  for (std::size_t station = from + 1; station < to; ++station) {
    const double share = (ribbon.s[station] - ribbon.s[from]) / span;
    for (std::size_t border = 0; border <= ribbon.strips(); ++border) {
      const Vec3 error =
          lerp(ribbon.at(from, border), ribbon.at(to, border), share) - ribbon.at(station, border);
      if (std::abs(error.z) > vertical_tolerance || length(error.xy()) > lateral_tolerance) return false;
    }
  }
  return true;
}

/// The far end of the straight stretch from a station, by exponential search.
std::size_t end_of_straight(const Ribbon& ribbon, std::size_t from) {
  std::size_t to = from + 1;
  const auto advance = [&](std::size_t step) {
    const bool fits = to + step < ribbon.stations() && is_straight(ribbon, from, to + step);
    if (fits) to += step;
    return fits;
  };
  std::size_t step = 1;
  while (advance(step)) step *= 2;
  for (step /= 2; step > 0; step /= 2) advance(step);
  return to;
}

void append_station(const Ribbon& from, std::size_t station, Ribbon& to) {
  to.s.push_back(from.s[station]);
  for (std::size_t border = 0; border <= from.strips(); ++border)
    to.points.push_back(from.at(station, border));
}

Ribbon simplified(const Ribbon& dense) {
  Ribbon ribbon{.covers = dense.covers, .lanes = dense.lanes};
  for (std::size_t station = 0; station < dense.stations(); station = end_of_straight(dense, station))
    append_station(dense, station, ribbon);
  return ribbon;
}

/// True if the road jumps between this station and the next, too far for any surface to span.
bool jumps_after(const Ribbon& ribbon, std::size_t station) {
  constexpr double no_s = 1e-6;
  if (ribbon.s[station + 1] - ribbon.s[station] > no_s) return false;
  for (std::size_t border = 0; border <= ribbon.strips(); ++border) {
    if (distance(ribbon.at(station, border), ribbon.at(station + 1, border)) <= widest_passable_gap)
      return false;
  }
  return true;
}

/// Puts a station with no width on each side of each jump, so that no cell spans it.
Ribbon with_open_jumps(const Ribbon& whole) {
  Ribbon ribbon{.covers = whole.covers, .lanes = whole.lanes};
  for (std::size_t station = 0; station < whole.stations(); ++station) {
    append_station(whole, station, ribbon);
    if (station + 1 == whole.stations() || !jumps_after(whole, station)) continue;
    for (const Vec3 point : {whole.at(station, 0), whole.at(station + 1, 0)}) {
      ribbon.points.insert(ribbon.points.end(), whole.strips() + 1, point);
      ribbon.s.push_back(whole.s[station]);
    }
  }
  return ribbon;
}

void extend_ends(Ribbon& ribbon) {
  const std::size_t last = ribbon.stations() - 1;
  for (const auto& [end, inner] : {std::pair<std::size_t, std::size_t>(0, 1), std::pair(last, last - 1)}) {
    for (std::size_t border = 0; border <= ribbon.strips(); ++border) {
      Vec3& point = ribbon.points[end * (ribbon.strips() + 1) + border];
      point += normalized(point - ribbon.at(inner, border)) * end_overlap;
    }
  }
}

void add_section(const Map& map, std::span<const LaneId> lanes, std::vector<Ribbon>& ribbons) {
  // In a junction, an outer lane of the type `none` only moves the others away from the reference line.
  const auto is_spacer = [&](LaneId id) {
    return map.lane(id).junction && map.lane(id).type == LaneType::none;
  };
  while (!lanes.empty() && is_spacer(lanes.front())) lanes = lanes.subspan(1);
  while (!lanes.empty() && is_spacer(lanes.back())) lanes = lanes.first(lanes.size() - 1);
  if (lanes.empty()) return;
  Ribbon ribbon = with_open_jumps(simplified(dense_ribbon(map, lanes)));
  if (ribbon.stations() < 2) return;
  extend_ends(ribbon);
  ribbon.in_junction = map.lane(lanes.front()).junction.has_value();
  ribbons.push_back(std::move(ribbon));
}

/// Spans the gap from a lane's exit to its successor's entry, such as the wedge outside a kink.
void add_joint(const Map& map, LaneId lane, LaneId next, std::vector<Ribbon>& ribbons) {
  const LaneEdges end = map.edges({lane, map.lane(lane).exit_s()});
  const LaneEdges start = map.edges({next, map.lane(next).entry_s()});
  const Vec2 forward = map.centre_line(lane).back().forward;
  const double gap =
      std::max(dot((start.left - end.left).xy(), forward), dot((start.right - end.right).xy(), forward));
  const Cover cover = cover_of(map, lane);
  if (gap > end_overlap && cover == cover_of(map, next) && !is_broken_link(map, lane, next)) {
    ribbons.push_back({{cover}, {end.left, end.right, start.left, start.right}});
    extend_ends(ribbons.back());
  }
}

/// Calls `visit` with the lanes of each lane section, from left to right.
template <class Visit>
void for_each_section(const Map& map, const Visit& visit) {
  std::vector<LaneId> section;
  const auto finish = [&] {
    if (!section.empty()) visit(std::span<const LaneId>(section));
    section.clear();
  };
  for (const Road& road : map.roads()) {
    for (const LaneId id : road.lanes) {
      if (is_reverse_copy(map, id)) continue;
      if (!section.empty() && map.lane(id).section != map.lane(section.front()).section) finish();
      section.push_back(id);
    }
    finish();
  }
}

double plan_length_of(std::span<const CentrePoint> line) {
  double metres = 0;
  for (std::size_t i = 1; i < line.size(); ++i)
    metres += distance(line[i - 1].position.xy(), line[i].position.xy());
  return metres;
}

}  // namespace

Cover cover_of(const Map& map, LaneId lane) {
  const LaneType type = map.lane(lane).type;
  if (traffic_lanes.contains(type) || type == LaneType::bidirectional) return Cover::traffic;
  if (type == LaneType::sidewalk) return Cover::sidewalk;
  if (type == LaneType::curb) return Cover::kerb;
  if ((type == LaneType::shoulder || type == LaneType::border) && is_kerb_strip(map, lane))
    return Cover::kerb;
  if (type == LaneType::median && has_mark(map, lane, MarkType::curb)) return Cover::kerb;
  // The level lanes of a junction overlap, so they must all look alike.
  if (roadway_lanes.contains(type) || type == LaneType::tram || type == LaneType::road_works ||
      map.lane(lane).junction) {
    return Cover::asphalt;
  }
  if (type == LaneType::rail) return Cover::ballast;
  return type == LaneType::none || has_mark(map, lane, MarkType::grass) ? Cover::grass : Cover::gravel;
}

Surface surface_of(Cover cover) {
  switch (cover) {
    case Cover::grass:
      return {Tag::terrain, Material::grass, {98, 122, 66}};
    case Cover::gravel:
      return {Tag::ground, Material::asphalt, {138, 132, 120}};
    case Cover::ballast:
      return {Tag::rail_track, Material::asphalt, {116, 100, 88}};
    case Cover::kerb:
      return {Tag::sidewalk, Material::concrete, {178, 176, 170}};
    case Cover::sidewalk:
      return {Tag::sidewalk, Material::paving, {168, 164, 156}};
    case Cover::asphalt:
    case Cover::traffic:
      break;
  }
  return {Tag::road, Material::asphalt, {92, 92, 96}};
}

std::vector<Ribbon> lane_ribbons(const Map& map) {
  std::vector<Ribbon> ribbons;
  for_each_section(map, [&](std::span<const LaneId> lanes) {
    for (const LaneId id : lanes) {
      for (const LaneId next : map.lane(id).successors) add_joint(map, id, next, ribbons);
    }
    add_section(map, lanes, ribbons);
  });
  return ribbons;
}

double estimate_lane_triangles(const Map& map) {
  // A straight lane has few triangles, but the indexes of signals and scenery hold it in pieces.
  constexpr double piece = 16;
  double cells = 0;
  for_each_section(map, [&](std::span<const LaneId> lanes) {
    cells += static_cast<double>(vertices_of(map, lanes).size() * lanes.size());
    for (const LaneId lane : lanes) cells += plan_length_of(map.centre_line(lane)) / piece;
  });
  return 2 * cells;
}

}  // namespace roadtest::roads
