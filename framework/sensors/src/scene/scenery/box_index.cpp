#include "scene/scenery/box_index.hpp"

#include <cmath>
#include <utility>

#include "roadtest/geometry/box_bounds.hpp"
#include "roadtest/map/lane_use.hpp"

namespace roadtest::scenery {
namespace {

void add_chord(const CentrePoint& from, const CentrePoint& to, std::vector<Box>& boxes) {
  constexpr double longest_piece = 16;
  const double pieces =
      std::max(1.0, std::ceil(distance(from.position.xy(), to.position.xy()) / longest_piece));
  const auto width_at = [&](double piece) { return from.width + (to.width - from.width) * piece / pieces; };
  for (int piece = 0; piece < pieces; ++piece) {
    Box box = box_round(lerp(from.position, to.position, piece / pieces),
                        lerp(from.position, to.position, (piece + 1) / pieces), 0);
    if (from.position.xy() == to.position.xy()) box.forward = from.forward;
    box.half_size.y = std::max(width_at(piece), width_at(piece + 1)) / 2;
    // The extra length fills the wedge that opens on the outside of a bend.
    box.half_size.x += box.half_size.y * distance(from.forward, to.forward);
    boxes.push_back(box);
  }
}

}  // namespace

BoxIndex::BoxIndex(std::vector<Box> boxes) : boxes_(std::move(boxes)) {
  std::vector<Bounds> bounds;
  bounds.reserve(boxes_.size());
  for (const Box& box : boxes_) bounds.push_back(bounds_of(box));
  tree_ = BoundsTree(bounds);
}

bool BoxIndex::touches(const Box& box) const {
  bool found = false;
  tree_.for_each_overlapping(bounds_of(box),
                             [&](std::uint32_t index) { found = found || touch(box, boxes_[index]); });
  return found;
}

bool BoxIndex::touches_in_plan(Box box) const {
  box.half_size.z = infinity;
  return touches(box);
}

std::vector<Box> lane_boxes(const Map& map, LaneTypes types) {
  std::vector<Box> boxes;
  for (std::size_t index = 0; index < map.lanes().size(); ++index) {
    const auto lane = id_at<LaneId>(index);
    if (!types.contains(map.lane(lane).type) || is_reverse_copy(map, lane)) continue;
    const std::span<const CentrePoint> line = map.centre_line(lane);
    for (std::size_t i = 1; i < line.size(); ++i) add_chord(line[i - 1], line[i], boxes);
  }
  return boxes;
}

Box box_round(Vec3 from, Vec3 to, double margin) {
  const Vec2 run = to.xy() - from.xy();
  return {lerp(from, to, 0.5),
          length(run) > 0 ? normalized(run) : Vec2{1, 0},
          {length(run) / 2 + margin, margin, std::abs(to.z - from.z) / 2 + margin}};
}

}  // namespace roadtest::scenery
