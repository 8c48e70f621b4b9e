#include "scene/junction_ribbons.hpp"

#include <algorithm>
#include <cmath>
#include <set>
#include <utility>

#include "roadtest/geometry/angle.hpp"
#include "roadtest/geometry/polygon.hpp"

namespace roadtest::roads {
namespace {

constexpr int steps_per_corner = 8;
constexpr double longest_corner = 60;
constexpr double largest_radius = 80;
/// A junction has an island if a point is further from every lane than these, or what lies between them. The
/// outline gets more, because arms have parking lanes and shoulders that the junction may lack.
constexpr double reach_at_centre = 4;
constexpr double reach_at_outline = 12;
/// The spacing of the vertices of a junction's asphalt, where it is not level.
constexpr double ring_width = 2.5;

/// One side of an arm, from the outer edge of its asphalt to that of its sidewalk. Without a sidewalk the two
/// are equal.
struct Roadside {
  Vec3 kerb;
  Vec3 back;

  Vec3 middle() const { return lerp(kerb, back, 0.5); }
};

/// The end of a road at a junction. Left and right are as seen facing into the junction.
struct Arm {
  Vec2 inward;
  Roadside left;
  Roadside right;

  Vec3 middle() const { return lerp(left.kerb, right.kerb, 0.5); }
};

std::optional<Arm> arm_of(const Ribbon& ribbon, bool at_end) {
  const std::size_t station = at_end ? ribbon.stations() - 1 : 0;
  std::size_t first = 0;
  std::size_t last = ribbon.strips();
  while (first < last && !is_asphalt(ribbon.covers[first])) ++first;
  while (first < last && !is_asphalt(ribbon.covers[last - 1])) --last;
  Arm arm;
  arm.left.kerb = ribbon.at(station, first);
  arm.right.kerb = ribbon.at(station, last);
  if (arm.left.kerb == arm.right.kerb) return std::nullopt;
  while (first > 0 && is_raised(ribbon.covers[first - 1])) --first;
  while (last < ribbon.strips() && is_raised(ribbon.covers[last])) ++last;
  arm.left.back = ribbon.at(station, first);
  arm.right.back = ribbon.at(station, last);
  if (!at_end) std::swap(arm.left, arm.right);
  arm.inward = right_of(normalized((arm.left.kerb - arm.right.kerb).xy()));
  return arm;
}

/// The arms of each junction, by JunctionId.
std::vector<std::vector<Arm>> arms_of(const Map& map, const Pavement& lanes) {
  std::vector<const Ribbon*> ribbon_of(map.lanes().size());
  for (const Ribbon& ribbon : lanes.ribbons()) {
    for (const LaneId lane : ribbon.lanes) {
      ribbon_of[index_of(lane)] = &ribbon;
      ribbon_of[index_of(map.lane(lane).reverse.value_or(lane))] = &ribbon;
    }
  }
  std::vector<std::vector<Arm>> arms;
  for (const Junction& junction : map.junctions()) {
    std::set<std::pair<const Ribbon*, bool>> ends;  // The ribbons are in one array, which fixes the order.
    const auto add = [&](LaneId id, bool at_exit) {
      const Lane& lane = map.lane(id);
      if (!lane.junction && ribbon_of[index_of(id)] != nullptr)
        ends.emplace(ribbon_of[index_of(id)], at_exit == lane.with_s);
    };
    for (const LaneId id : junction.lanes) {
      if (cover_of(map, id) != Cover::traffic) continue;
      for (const LaneId before : map.lane(id).predecessors) add(before, true);
      for (const LaneId after : map.lane(id).successors) add(after, false);
    }
    arms.emplace_back();
    for (const auto& [ribbon, at_end] : ends) {
      if (const std::optional<Arm> arm = arm_of(*ribbon, at_end)) arms.back().push_back(*arm);
    }
  }
  return arms;
}

/// A cubic Bézier curve between two points that lead into a junction. At a right angle it is an ellipse's
/// arc.
std::vector<Vec3> corner_curve(Vec3 from, Vec2 from_inward, Vec3 to, Vec2 to_inward) {
  constexpr double quarter_circle = 0.5523;
  const Vec2 chord = (to - from).xy();
  Vec2 handles = Vec2{std::max(0.0, dot(chord, from_inward)), std::max(0.0, -dot(chord, to_inward))} / 3;
  if (const double sine = cross(from_inward, to_inward); sine != 0) {
    const Vec2 to_crossing = Vec2{cross(chord, to_inward), cross(chord, from_inward)} / sine;
    if (std::min(to_crossing.x, to_crossing.y) > 0 && std::max(to_crossing.x, to_crossing.y) < length(chord))
      handles = to_crossing * quarter_circle;
  }
  const Vec2 b = from.xy() + from_inward * handles.x;
  const Vec2 c = to.xy() + to_inward * handles.y;
  std::vector<Vec3> curve;
  for (int step = 0; step <= steps_per_corner; ++step) {
    const double t = static_cast<double>(step) / steps_per_corner;
    const Vec2 middle = lerp(b, c, t);
    const Vec2 point = lerp(lerp(lerp(from.xy(), b, t), middle, t), lerp(middle, lerp(c, to.xy(), t), t), t);
    curve.push_back(with_z(point, std::lerp(from.z, to.z, t)));
  }
  return curve;
}

/// True if the roadside has a sidewalk, and no lane of the junction continues it.
bool sidewalk_stops(const Pavement& lanes, const Roadside& side, Vec2 inward) {
  constexpr double ahead = 0.5;
  if (distance(side.kerb, side.back) < ahead) return false;
  const std::optional<Pavement::Hit> hit = lanes.top_at(side.middle() + with_z(inward * ahead, 0));
  return !hit || !is_raised(hit->cover);
}

std::optional<Ribbon> corner_sidewalk(const Pavement& lanes, const Arm& from, const Arm& to) {
  if (!sidewalk_stops(lanes, from.left, from.inward) || !sidewalk_stops(lanes, to.right, to.inward) ||
      distance(from.left.kerb, to.right.kerb) > longest_corner) {
    return std::nullopt;
  }
  const std::vector<Vec3> back = corner_curve(from.left.back, from.inward, to.right.back, to.inward);
  const std::vector<Vec3> kerb = corner_curve(from.left.kerb, from.inward, to.right.kerb, to.inward);
  Ribbon ribbon{.covers = {Cover::sidewalk}, .in_junction = true};
  for (std::size_t i = 0; i < kerb.size(); ++i) {
    const std::optional<Pavement::Hit> hit = lanes.top_at(lerp(back[i], kerb[i], 0.5));
    if (hit && hit->cover == Cover::traffic) return std::nullopt;
    ribbon.points.insert(ribbon.points.end(), {back[i], kerb[i]});
  }
  return ribbon;
}

/// The height of the lanes' nearest edge, or of the lowest lane under the point. Empty if none is within
/// reach.
std::optional<double> height_near(const Pavement& lanes, Vec3 point, double reach) {
  std::pair<double, double> best{reach, -infinity};
  const auto consider = [&](double gap, double height) {
    if (std::abs(height - point.z) < same_level) best = std::min(best, {gap, height});
  };
  const auto search = [&](double radius) {
    lanes.for_each_overlapping(Bounds{point.xy(), point.xy()}.grown(radius), [&](const Cell& cell) {
      if (const std::optional<double> height = cell.height_at(point.xy())) return consider(0, *height);
      for (std::size_t i = 0; i < cell.corners.size(); ++i) {
        const Vec3 from = cell.corners[i];
        const Vec3 to = cell.corners[(i + 1) % cell.corners.size()];
        const Vec3 nearest = lerp(from, to, nearest_fraction({from.xy(), to.xy()}, point.xy()));
        consider(distance(nearest.xy(), point.xy()), nearest.z);
      }
    });
  };
  search(0);
  if (best.first > 0) search(reach);
  return best.first < reach ? std::optional(best.second) : std::nullopt;
}

/// A fan from `centre` to a closed outline, in `rings` strips.
Ribbon fan(Vec3 centre, std::span<const Vec3> outline, std::size_t rings) {
  Ribbon ribbon{.covers = std::vector(rings, Cover::asphalt), .in_junction = true};
  for (std::size_t i = 0; i <= outline.size(); ++i) {
    for (std::size_t ring = 0; ring <= rings; ++ring) {
      const double share = static_cast<double>(ring) / static_cast<double>(rings);
      ribbon.points.push_back(lerp(outline[i % outline.size()], centre, share));
    }
  }
  return ribbon;
}

std::optional<Ribbon> asphalt_within(const Pavement& lanes, Vec3 centre, std::span<const Vec3> outline) {
  constexpr double level = 1e-3;
  constexpr double sink = 0.02;  // Keeps most of the asphalt of a sloping junction under its lanes.
  double radius = 0;
  for (const Vec3 point : outline) radius = std::max(radius, distance(point, centre));
  if (radius > largest_radius) return std::nullopt;

  const std::size_t rings = 1 + static_cast<std::size_t>(radius / ring_width);
  Ribbon ribbon = fan(centre, outline, rings);
  std::size_t border = 0;
  bool is_level = true;
  for (Vec3& point : ribbon.points) {
    const double share = static_cast<double>(border++ % (rings + 1)) / static_cast<double>(rings);
    const std::optional<double> height =
        height_near(lanes, point, std::lerp(reach_at_outline, reach_at_centre, share));
    if (!height) return std::nullopt;
    is_level = is_level && std::abs(*height - centre.z) < level;
    point.z = *height - sink;
  }
  return is_level ? fan(centre, outline, 1) : ribbon;
}

void add_junction(const Pavement& lanes, std::vector<Arm> arms, std::vector<Ribbon>& ribbons) {
  if (arms.size() < 2) return;
  Vec3 centre;
  for (const Arm& arm : arms) centre += arm.middle();
  centre = centre / static_cast<double>(arms.size());
  std::ranges::stable_sort(arms, {}, [&](const Arm& arm) { return angle_of((arm.middle() - centre).xy()); });

  // The outline runs along the middle of the sidewalks, which hide any difference from their true course.
  std::vector<Vec3> outline;
  for (std::size_t i = 0; i < arms.size(); ++i) {
    const Arm& from = arms[i];
    const Arm& to = arms[(i + 1) % arms.size()];
    outline.push_back(from.middle());
    for (const Vec3 point : corner_curve(from.left.middle(), from.inward, to.right.middle(), to.inward))
      outline.push_back(point);
    if (std::optional<Ribbon> corner = corner_sidewalk(lanes, from, to))
      ribbons.push_back(std::move(*corner));
  }
  if (std::optional<Ribbon> asphalt = asphalt_within(lanes, centre, outline))
    ribbons.push_back(std::move(*asphalt));
}

}  // namespace

std::vector<Ribbon> junction_ribbons(const Map& map, const Pavement& lanes) {
  std::vector<Ribbon> ribbons;
  for (std::vector<Arm>& arms : arms_of(map, lanes)) add_junction(lanes, std::move(arms), ribbons);
  return ribbons;
}

}  // namespace roadtest::roads
