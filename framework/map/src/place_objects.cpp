#include <algorithm>
#include <cmath>

#include <fmt/core.h>

#include "build.hpp"
#include "map_limits.hpp"
#include "roadtest/geometry/angle.hpp"
#include "roadtest/geometry/bounds_tree.hpp"

namespace roadtest {
namespace {

/// An obstacle's minimum height, in metres. Lower objects are paint or can be driven over, and are left out.
constexpr double least_height = 0.05;
/// The longest box, in metres, used to approximate a continuous object such as a barrier.
constexpr double barrier_piece = 4;

ObjectMeasures between(const ObjectMeasures& a, const ObjectMeasures& b, double s) {
  const double fraction = b.s > a.s ? (s - a.s) / (b.s - a.s) : 0;
  const auto mix = [&](double ObjectMeasures::* measure) {
    return a.*measure + (b.*measure - a.*measure) * fraction;
  };
  return {s,
          mix(&ObjectMeasures::t),
          mix(&ObjectMeasures::z_offset),
          mix(&ObjectMeasures::length),
          mix(&ObjectMeasures::width),
          mix(&ObjectMeasures::height)};
}

/// Places one object record, with all its repeats, on its road.
class Placer {
 public:
  Placer(const ObjectRecord& object, RoadId road, Source& source, MapData& map)
      : object_(object), road_(road), source_(source), map_(map) {}

  void place() {
    if (object_.repeats.empty()) {
      count_copies(1);
      add_copy(object_.measures);
    }
    for (const RepeatRecord& repeat : object_.repeats) {
      const double first = std::max(repeat.first.s, 0.0);
      const double span = std::min(repeat.last.s, road_length()) - first;
      if (span < 0) continue;
      if (repeat.spacing == 0 && !object_.crosswalk) {
        add_barrier(repeat, first, span);
        continue;
      }
      constexpr double rounding = 1e-9;
      const double gaps = repeat.spacing == 0 ? 0 : span / repeat.spacing + rounding;
      count_copies(gaps + 1);
      for (int i = 0; i <= static_cast<int>(gaps); ++i) {
        add_copy(between(repeat.first, repeat.last, first + i * repeat.spacing));
      }
    }
  }

 private:
  /// An object's local frame.
  struct Axes {
    Vec3 origin;
    Vec2 forward;
    double grade = 0;  ///< The road's grade at the origin.
  };

  double road_length() const { return map_.roads[index_of(road_)].length; }

  /// The frame at road coordinates (s, t, z). Beyond the road's ends, s is extrapolated in a straight line.
  Axes axes_at(double s, double t, double z) const {
    const double inside = std::clamp(s, 0.0, road_length());
    const TrackPoint point = map_.road_shapes[index_of(road_)].at_t(inside, t);
    return {point.position + with_z(point.reference.forward * (s - inside), z), point.reference.forward,
            point.rise};
  }

  Vec3 point_of(const Corner& corner, const Axes& axes, const ObjectMeasures& at) const {
    if (!corner.on_road) {
      // A crosswalk takes the road's grade along its own u axis, as it does in CARLA.
      const double z = corner.at.z + (object_.crosswalk ? axes.grade * corner.at.x : 0);
      return axes.origin + with_z(rotated({corner.at.x, -corner.at.y}, axes.forward), z);
    }
    return axes_at(corner.at.x + at.s - object_.measures.s, corner.at.y + at.t - object_.measures.t,
                   corner.at.z)
        .origin;
  }

  void add_copy(const ObjectMeasures& at) {
    Axes axes = axes_at(at.s, at.t, object_.crosswalk ? 0 : at.z_offset);  // Paint lies on the road.
    axes.forward = rotated(direction(-object_.heading), axes.forward);
    for (const std::vector<Corner>& outline : object_.outlines) add_outline(outline, axes, at);
    if (!object_.outlines.empty() || (object_.crosswalk && at.length * at.width <= 0)) return;
    const double u = at.length / 2;
    const double v = at.width / 2;
    add_outline(std::array<Corner, 4>{{{.at = {-u, -v}}, {.at = {u, -v}}, {.at = {u, v}}, {.at = {-u, v}}}},
                axes, at);
  }

  void add_outline(std::span<const Corner> corners, const Axes& axes, const ObjectMeasures& at) {
    std::vector<Vec3> points;
    double height = 0;
    for (const Corner& corner : corners) {
      points.push_back(checked(point_of(corner, axes, at)));
      height = std::max(height, corner.height);
    }
    if (!object_.crosswalk) return add_box(points, axes, height > 0 ? height : at.height);

    if (points.size() >= 3) map_.crosswalks.push_back({road_, std::clamp(at.s, 0.0, road_length()), points});
  }

  /// Adds the bounding box of these base points, aligned with the object's frame.
  void add_box(std::span<const Vec3> base, const Axes& axes, double height) {
    Bounds local;
    double bottom = infinity;
    for (const Vec3& point : base) {
      const Vec2 from_origin = point.xy() - axes.origin.xy();
      local.include({dot(axes.forward, from_origin), cross(axes.forward, from_origin)});
      bottom = std::min(bottom, point.z);
    }
    if (height < least_height || local.low == local.high) return;

    const Vec2 middle = axes.origin.xy() + rotated(lerp(local.low, local.high, 0.5), axes.forward);
    map_.objects.push_back({object_.id,
                            object_.name,
                            object_.type,
                            road_,
                            {checked(with_z(middle, bottom + height / 2)), axes.forward,
                             with_z((local.high - local.low) / 2, height / 2)}});
  }

  void add_barrier(const RepeatRecord& repeat, double first, double span) {
    const auto pieces = static_cast<int>(std::ceil(span / barrier_piece));
    count_copies(pieces);
    for (int i = 0; i < pieces; ++i) {
      const ObjectMeasures a = between(repeat.first, repeat.last, first + span * i / pieces);
      const ObjectMeasures b = between(repeat.first, repeat.last, first + span * (i + 1) / pieces);
      const Vec3 from = checked(axes_at(a.s, a.t, a.z_offset).origin);
      const Vec3 to = checked(axes_at(b.s, b.t, b.z_offset).origin);
      const Vec2 forward = normalized(to.xy() - from.xy());
      const Vec3 aside = with_z(right_of(forward) * ((a.width + b.width) / 4), 0);
      add_box(std::array{checked(from - aside), checked(to + aside)}, {from, forward},
              (a.height + b.height) / 2);
    }
  }

  Vec3 checked(Vec3 point) const {
    if (length(point) <= map_limits::coordinate) return point;
    fail(fmt::format("is not within {:g} km of the origin", map_limits::coordinate / 1000));
  }

  /// Counts copies of the object against the map's size limit, weighted by their corners and the length of
  /// their names.
  void count_copies(double copies) const {
    constexpr std::size_t corners_of_a_box = 4;
    std::size_t each = corners_of_a_box +
                       (object_.id.size() + object_.name.size() + object_.type.size()) / sizeof(CentrePoint);
    for (const std::vector<Corner>& outline : object_.outlines) each += outline.size();
    source_.add_details(copies * static_cast<double>(each), object_.where, map_.roads[index_of(road_)].id);
  }

  [[noreturn]] void fail(std::string_view cause) const {
    source_.fail(object_.where,
                 fmt::format("road {}: object {} {}", map_.roads[index_of(road_)].id, object_.id, cause));
  }

  const ObjectRecord& object_;
  RoadId road_;
  Source& source_;
  MapData& map_;
};

}  // namespace

void place_objects(const MapRecords& records, Source& source, MapData& map) {
  for (std::size_t i = 0; i < records.roads.size(); ++i) {
    for (const ObjectRecord& object : records.roads[i].objects)
      Placer(object, id_at<RoadId>(i), source, map).place();
  }
}

}  // namespace roadtest
