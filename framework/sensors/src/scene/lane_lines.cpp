#include "scene/lane_lines.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "roadtest/geometry/polygon.hpp"
#include "roadtest/map/lane_use.hpp"
#include "scene/budget.hpp"

namespace roadtest::roads {
namespace {

/// Paint for `length` metres in each `period`, counted from the start of the road.
struct Dashes {
  double length = 0;
  double period = 0;
};

constexpr Dashes broken_line{2, 7};  // About those of CARLA's Town04.
constexpr Dashes botts_dots{0.12, 1.2};
/// Short strokes let a junction's line stop where another lane crosses it.
constexpr double longest_in_junction = 2;

/// A marking as it is painted. Left and right are as seen toward larger s.
struct LineStyle {
  MarkType type = MarkType::none;
  MarkColor colour = MarkColor::white;
  double width = 0;
  bool left_solid = false;
  bool right_solid = false;

  bool is_double() const {
    return type == MarkType::solid_solid || type == MarkType::solid_broken ||
           type == MarkType::broken_solid || type == MarkType::broken_broken;
  }
  bool is_paint() const {
    return is_double() || type == MarkType::solid || type == MarkType::broken || type == MarkType::botts_dots;
  }
  Dashes dashes() const { return type == MarkType::botts_dots ? botts_dots : broken_line; }
  bool operator==(const LineStyle&) const = default;
};

/// A place on a border between strips.
struct BorderPoint {
  double s = 0;
  Vec3 position;
  Vec3 right;
};

BorderPoint between(const BorderPoint& a, const BorderPoint& b, double s) {
  const double share = (s - a.s) / (b.s - a.s);
  return {s, lerp(a.position, b.position, share), lerp(a.right, b.right, share)};
}

/// A straight piece of a marking.
struct Stroke {
  RoadId road{};
  LineStyle style;
  BorderPoint from;
  BorderPoint to;
  double shift = 0;  ///< Metres to the right of the border, which keep an edge line on the asphalt.

  BorderPoint middle() const { return between(from, to, std::midpoint(from.s, to.s)); }
};

/// Divides the markings along one border of a lane section into strokes.
class BorderReader {
 public:
  BorderReader(const Map& map, const Ribbon& ribbon, std::size_t border)
      : map_(map),
        ribbon_(ribbon),
        border_(border),
        is_last_(border == ribbon.strips()),
        lane_(ribbon.lanes[is_last_ ? border - 1 : border]),
        side_(is_last_ == map.lane(lane_).with_s ? Side::right : Side::left) {}

  void append_strokes(std::vector<Stroke>& strokes) const {
    std::vector<double> ends = map_.mark_starts(lane_, side_);
    ends.push_back(ribbon_.s.back());
    double from = ribbon_.s.front();
    for (std::size_t i = 0; i < ends.size(); ++i) {
      const LineStyle style = style_at(from);
      if (i + 1 < ends.size() && style_at(ends[i]) == style) continue;
      if (style.is_paint()) append_strokes(style, from, ends[i], strokes);
      from = ends[i];
    }
  }

 private:
  LineStyle style_at(double s) const {
    constexpr double usual_width = 0.12;
    constexpr double widest = 1;
    const RoadMark mark = map_.mark({lane_, s}, side_);
    const bool is_mixed = mark.type == MarkType::solid_broken || mark.type == MarkType::broken_solid;
    const bool far_solid = mark.solid != is_mixed;
    return {mark.type, mark.color, mark.width > 0 ? std::min(mark.width, widest) : usual_width,
            is_last_ ? mark.solid : far_solid, is_last_ ? far_solid : mark.solid};
  }

  BorderPoint point_at(std::size_t station) const {
    const Vec3 right = ribbon_.at(station, ribbon_.strips()) - ribbon_.at(station, 0);
    return {ribbon_.s[station], ribbon_.at(station, border_), normalized(right)};
  }

  void append_strokes(const LineStyle& style, double from, double to, std::vector<Stroke>& strokes) const {
    const Lane& lane = map_.lane(lane_);
    const bool asphalt_left = border_ > 0 && is_asphalt(ribbon_.covers[border_ - 1]);
    const bool asphalt_right = !is_last_ && is_asphalt(ribbon_.covers[border_]);
    if (!asphalt_left && !asphalt_right) return;
    const double half_width = style.width * (style.is_double() ? 1.5 : 0.5);
    const double shift = asphalt_left == asphalt_right ? 0 : asphalt_right ? half_width : -half_width;

    auto station = static_cast<std::size_t>(std::ranges::upper_bound(ribbon_.s, from) - ribbon_.s.begin());
    for (; station < ribbon_.stations() && from < to; ++station) {
      const BorderPoint a = point_at(station - 1);
      const BorderPoint b = point_at(station);
      while (from < std::min(to, b.s)) {
        const double end = std::min({to, b.s, lane.junction ? from + longest_in_junction : to});
        strokes.push_back({lane.road, style, between(a, b, from), between(a, b, end), shift});
        from = end;
      }
    }
  }

  const Map& map_;
  const Ribbon& ribbon_;
  std::size_t border_;
  bool is_last_;
  LaneId lane_;
  Side side_;
};

/// True if the stroke runs inside a traffic lane of another road, and not just along its edge.
bool is_in_other_lane(const Map& map, const Pavement& pavement, const Stroke& stroke,
                      OverlapBudget& overlaps) {
  constexpr double margin = 0.3;
  const BorderPoint middle = stroke.middle();
  const auto lanes_at = [&](double offset) {
    const Vec2 point = (middle.position + middle.right * offset).xy();
    std::vector<LaneId> lanes;
    pavement.for_each_overlapping({point, point}, [&](const Cell& cell) {
      overlaps.spend(1);
      if (cell.cover != Cover::traffic || !cell.lane || map.lane(*cell.lane).road == stroke.road) return;
      const std::optional<double> height = cell.height_at(point);
      if (height && std::abs(*height - middle.position.z) < same_level) lanes.push_back(*cell.lane);
    });
    return lanes;
  };
  const std::vector<LaneId> left = lanes_at(-margin);
  return !left.empty() && std::ranges::find_first_of(left, lanes_at(margin)) != left.end();
}

/// True at the pivot of a turn that is too tight for a line, such as a U-turn on the spot.
bool is_at_pivot(const Stroke& stroke) {
  constexpr double least_radius = 2;
  return distance(stroke.from.position, stroke.to.position) <
         least_radius * distance(stroke.from.right, stroke.to.right);
}

/// Exporters give each connecting road the lines of the roads that it joins, which nobody paints. So a stroke
/// in another lane is dropped, and so is each stroke of a road that has many such.
std::vector<Stroke> without_crossing_strokes(const Map& map, const Pavement& pavement,
                                             std::span<const Stroke> strokes) {
  constexpr double most_crossing = 0.4;
  OverlapBudget overlaps(map);
  std::vector<double> excess(map.roads().size());
  std::vector<Stroke> kept;
  for (const Stroke& stroke : strokes) {
    const bool crosses = map.road(stroke.road).junction &&
                         (is_at_pivot(stroke) || is_in_other_lane(map, pavement, stroke, overlaps));
    excess[index_of(stroke.road)] += (stroke.to.s - stroke.from.s) * ((crosses ? 1 : 0) - most_crossing);
    if (!crosses) kept.push_back(stroke);
  }
  std::erase_if(kept, [&](const Stroke& stroke) { return excess[index_of(stroke.road)] > 0; });
  return kept;
}

/// Drops each stroke that lies on an earlier road's, and centres that one on the border between the two.
std::vector<Stroke> without_repeats(const Map& map, std::span<const Stroke> strokes) {
  constexpr double reach = 0.06;
  std::vector<Bounds> bounds(strokes.size());
  for (std::size_t i = 0; i < strokes.size(); ++i) {
    bounds[i].include(strokes[i].from.position.xy());
    bounds[i].include(strokes[i].to.position.xy());
  }
  const BoundsTree tree(bounds);
  OverlapBudget overlaps(map);
  std::vector<Stroke> kept;
  for (Stroke stroke : strokes) {
    // The first road that has a line at this share of the stroke.
    const auto first_at = [&](double share) {
      const Vec3 point = lerp(stroke.from.position, stroke.to.position, share);
      RoadId first = stroke.road;
      tree.for_each_overlapping(Bounds{point.xy(), point.xy()}.grown(reach), [&](std::uint32_t index) {
        overlaps.spend(1);
        const auto& [road, style, from, to, shift] = strokes[index];
        const double along = nearest_fraction({from.position.xy(), to.position.xy()}, point.xy());
        if (road == stroke.road || distance(lerp(from.position, to.position, along), point) > reach) return;
        first = std::min(first, road);
        if (share == 0.5) stroke.shift = 0;
      });
      return first;
    };
    if (first_at(0.5) == stroke.road || first_at(0.1) == stroke.road || first_at(0.9) == stroke.road)
      kept.push_back(stroke);
  }
  return kept;
}

void paint_line(const Stroke& stroke, double offset, bool solid, MeshBuilder& builder) {
  const double left = stroke.shift + offset - stroke.style.width / 2;
  const double right = left + stroke.style.width;
  const auto paint = [&](double from, double to) {
    const BorderPoint a = between(stroke.from, stroke.to, from);
    const BorderPoint b = between(stroke.from, stroke.to, to);
    builder.quad(a.position + a.right * left, a.position + a.right * right, b.position + b.right * right,
                 b.position + b.right * left, {0, 0, 1}, paint_of(stroke.style.colour));
  };
  if (solid) return paint(stroke.from.s, stroke.to.s);
  const Dashes dashes = stroke.style.dashes();
  for (auto i = static_cast<int>(stroke.from.s / dashes.period); i * dashes.period < stroke.to.s; ++i) {
    const double from = std::max(stroke.from.s, i * dashes.period);
    const double to = std::min(stroke.to.s, i * dashes.period + dashes.length);
    if (from < to) paint(from, to);
  }
}

/// The dashes, dots and junction strokes on one side of a lane.
double estimate_quads(const Map& map, LaneId id, Side side) {
  const Lane& lane = map.lane(id);
  std::vector<double> ends = map.mark_starts(id, side);
  ends.push_back(lane.s_max);
  double quads = 0;
  double from = lane.s_min;
  for (const double to : ends) {
    const LineStyle style{.type = map.mark({id, from}, side).type};
    const bool is_solid = style.type == MarkType::solid || style.type == MarkType::solid_solid;
    const double per_metre =
        (is_solid ? 0 : 1 / style.dashes().period) + (lane.junction ? 1 / longest_in_junction : 0);
    if (style.is_paint()) quads += (style.is_double() ? 2 : 1) * (1 + (to - from) * per_metre);
    from = to;
  }
  return quads;
}

}  // namespace

double estimate_line_triangles(const Map& map) {
  double quads = 0;
  for (std::size_t i = 0; i < map.lanes().size(); ++i) {
    const auto id = id_at<LaneId>(i);
    if (is_reverse_copy(map, id)) continue;
    // Two neighbours share the line between them.
    quads += estimate_quads(map, id, Side::left) * (map.lane(id).left ? 0.5 : 1);
    quads += estimate_quads(map, id, Side::right) * (map.lane(id).right ? 0.5 : 1);
  }
  return 2 * quads;
}

Surface paint_of(MarkColor colour) {
  constexpr std::array<Colour, 6> colours{
      {{228, 228, 222}, {226, 182, 48}, {52, 98, 196}, {52, 156, 88}, {196, 52, 46}, {232, 128, 40}}};
  static_assert(colours.size() == index_of(MarkColor::other) + 1);
  return {Tag::road_line, Material::marking, colours[index_of(colour)]};
}

void add_lane_lines(const Map& map, const Pavement& pavement, MeshBuilder& builder) {
  std::vector<Stroke> strokes;
  for (const Ribbon& ribbon : pavement.ribbons()) {
    if (ribbon.lanes.empty()) continue;
    for (std::size_t border = 0; border <= ribbon.strips(); ++border) {
      if (border == 0 || border == ribbon.strips() || ribbon.lanes[border - 1] != ribbon.lanes[border])
        BorderReader(map, ribbon, border).append_strokes(strokes);
    }
  }
  for (const Stroke& stroke : without_repeats(map, without_crossing_strokes(map, pavement, strokes))) {
    const LineStyle& style = stroke.style;
    paint_line(stroke, style.is_double() ? -style.width : 0, style.left_solid, builder);
    if (style.is_double()) paint_line(stroke, style.width, style.right_solid, builder);
  }
}

}  // namespace roadtest::roads
