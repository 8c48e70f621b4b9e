#include "scene/scenery/site.hpp"

#include <cmath>

#include "scene/ground.hpp"

namespace roadtest::scenery {
namespace {

/// Metres between scenery and a lane. It covers the error of the lanes' chords.
constexpr double lane_margin = 0.04;
/// The ground is level with a road if their heights differ by less than this.
constexpr double level_within = 0.7;
/// Metres from a lane up to anything that overhangs it.
constexpr double headroom = 5.5;

Box grown(Box box, double by) {
  box.half_size += Vec3{by, by, 0};
  return box;
}

/// The smallest box round a cell that is parallel to one of its edges.
Box box_round_cell(const roads::Cell& cell) {
  const Vec3 origin = cell.corners.front();
  std::optional<Box> best;
  for (std::size_t i = 0; i < cell.corners.size(); ++i) {
    const LocalAxes axes{origin,
                         box_round(cell.corners[i], cell.corners[(i + 1) % cell.corners.size()], 0).forward};
    Aabb extent;
    for (const Vec3 corner : cell.corners) {
      const Vec3 way = corner - origin;
      extent.include({dot(way.xy(), axes.along()), dot(way.xy(), axes.away), way.z});
    }
    const Box box = axes.box(extent.low, extent.high);
    if (!best || box.half_size.x * box.half_size.y < best->half_size.x * best->half_size.y) best = box;
  }
  return *best;
}

/// The lanes, and the asphalt and the sidewalks that are drawn where a junction leaves them out.
std::vector<Box> paved_boxes(const Map& map, const roads::Pavement& pavement) {
  std::vector<Box> boxes = lane_boxes(map, LaneTypes::all());
  for (const roads::Cell& cell : pavement.cells()) {
    if (!cell.lane) boxes.push_back(box_round_cell(cell));
  }
  return boxes;
}

std::vector<Box> object_boxes(const Map& map, const SignalLayout& signals) {
  constexpr double margin = 0.3;
  std::vector<Box> boxes;
  for (const MapObject& object : map.objects()) {
    for (const Box& box : object.closed ? std::span(&object.box, 1) : std::span(object.parts))
      boxes.push_back(grown(box, margin));
  }
  for (const Support& support : signals.supports)
    boxes.push_back(box_round(support.foot, support.tip, margin));
  return boxes;
}

}  // namespace

Site::Site(const Map& map, const SignalLayout& signals, const Terrain& terrain, Random random,
           MeshBuilder& builder)
    : terrain_(terrain),
      builder_(builder),
      random_(random),
      lanes_(paved_boxes(map, terrain.pavement())),
      objects_(object_boxes(map, signals)),
      sight_lines_(sight_lines(map, signals)) {}

bool Site::is_steep(Vec3 foot) const {
  constexpr double reach = 0.6;
  constexpr double deepest_drop = 0.25;
  return std::ranges::any_of(
      std::array<Vec2, 4>{{{reach, 0}, {-reach, 0}, {0, reach}, {0, -reach}}},
      [&](Vec2 step) { return foot.z - terrain_.height(foot.xy() + step) > deepest_drop; });
}

bool Site::is_open_ground(const Box& box) const {
  return !lanes_.touches_in_plan(grown(box, lane_margin)) && !objects_.touches_in_plan(box);
}

bool Site::try_reserve(const Box& whole, const Box& own) {
  if (built_.find(own) || !is_open_ground(whole) || sight_lines_.touches(whole)) return false;
  built_.add(own);
  return true;
}

bool Site::try_building(const Building& building, LocalAxes front) {
  constexpr double deepest_foundation = 2.5;
  const Aabb extent = extent_of(building);
  double lowest = infinity;
  for (const double x : {extent.low.x, 0.0, extent.high.x}) {
    for (const double y : {extent.low.y, extent.centre().y, extent.high.y}) {
      const double ground = terrain_.height(front.at({x, y, 0}).xy());
      lowest = std::min(lowest, ground);
      front.origin.z = std::max(front.origin.z, ground);
    }
  }
  const double foundation = front.origin.z - lowest;
  const Box box = front.box(extent.low - Vec3{0, 0, foundation}, extent.high);
  if (foundation > deepest_foundation || !try_reserve(box, box)) return false;
  add_building(building, front, foundation + 0.5, random_, builder_);
  return true;
}

bool Site::try_tree(TreeKind kind, Vec2 place, bool detailed) {
  Tree tree = random_tree(kind, random_);
  tree.foot = on_ground(place);
  tree.detailed = detailed;
  const LocalAxes axes{tree.foot};
  const double radius = tree.radius;
  const double crown = kind == TreeKind::bush ? 0 : 0.28 * tree.height;
  const Box trunk = axes.box({-0.5, -0.5, 0}, {0.5, 0.5, tree.height});
  if (built_.find(trunk) || is_steep(tree.foot) ||
      !try_reserve(
          axes.box({-radius, -radius, 0}, {radius, radius, tree.height}),
          axes.box({-0.7 * radius, -0.7 * radius, crown}, {0.7 * radius, 0.7 * radius, tree.height})))
    return false;
  built_.add(trunk);
  add_tree(tree, random_, builder_);
  return true;
}

void Site::try_barrier(const Barrier& barrier, const Roadside& roadside, double from, double to,
                       double setback) {
  constexpr double usual_piece = 4;
  const auto foot_at = [&](double metres) { return on_ground(roadside.at(metres).at({0, setback, 0}).xy()); };
  // One piece for the stretch, if the ground under it is straight and about level with the road.
  const auto try_piece = [&](double first, double last, double tolerance) {
    const Vec3 start = foot_at(first);
    const Vec3 end = foot_at(last);
    const double run = distance(start.xy(), end.xy());
    if (run < 0.5 || std::abs(start.z - roadside.at(first).origin.z) > 2 * level_within ||
        std::abs(end.z - start.z) > run / 2 ||
        distance(foot_at((first + last) / 2), lerp(start, end, 0.5)) > tolerance)
      return false;
    Box box = box_round(start, end, 0);
    box.centre.z += barrier.height / 2;
    box.half_size += Vec3{0, barrier.thickness / 2, barrier.height / 2};
    Box own = box;
    own.half_size.x = std::max(0.0, run / 2 - 0.3);  // The next piece starts where this one ends.
    const bool is_solid = barrier.kind == BarrierKind::wall || barrier.kind == BarrierKind::hedge;
    if ((is_solid && (is_steep(start) || is_steep(end))) || !try_reserve(box, own)) return false;
    add_barrier(barrier, start, end, builder_);
    return true;
  };
  // A piece has one post, so only a barrier without posts may join three into one.
  const bool has_posts = barrier.kind == BarrierKind::rail_fence || barrier.kind == BarrierKind::guard_rail;
  const auto pieces = static_cast<int>(std::ceil((to - from) / usual_piece));
  const auto joint = [&](int piece) { return from + (to - from) * piece / pieces; };
  for (int piece = 0; piece < pieces;) {
    const int last = std::min(piece + 3, pieces);
    const bool joined = !has_posts && try_piece(joint(piece), joint(last), 0.05);
    if (!joined) try_piece(joint(piece), joint(piece + 1), 0.3);
    piece = joined ? last : piece + 1;
  }
}

void Site::try_bridge_rail(const Roadside& roadside) {
  constexpr double usual_piece = 3;
  constexpr double setback = 0.17;
  const double pieces = std::ceil(roadside.length() / usual_piece);
  const auto joint = [&](int piece) {
    return roadside.at(roadside.length() * piece / pieces).at({0, setback, 0});
  };
  for (int piece = 0; piece < pieces; ++piece) {
    const Vec3 start = joint(piece);
    if (start.z - terrain_.height(start.xy()) <= 2 * level_within) continue;
    const Vec3 end = joint(piece + 1);
    const Box box =
        box_round(start - Vec3{0, 0, headroom}, end + Vec3{0, 0, 3}, guard_rail.thickness / 2 + 0.02);
    if (!lanes_.touches(box) && !objects_.touches(box)) add_barrier(guard_rail, start, end, builder_);
  }
}

void Site::try_paving(const Roadside& roadside, double middle, double width, double depth) {
  constexpr Surface paving{Tag::ground, Material::paving, {172, 160, 144}};
  const LocalAxes edge = roadside.at(middle);
  if (std::abs(terrain_.height(edge.at({0, depth, 0}).xy()) - edge.origin.z) > level_within) return;
  for (const double gap : {1.5 * lane_margin, 0.3, 0.8}) {
    const Box box = edge.box({-width / 2, gap, 0}, {width / 2, depth, 0});
    if (!is_open_ground(box)) continue;
    // The slab follows the road's grade.
    const Vec3 run = roadside.at(middle + width / 2).origin - roadside.at(middle - width / 2).origin;
    std::array<Vec3, 4> top;
    std::array<Vec3, 4> bottom;
    for (std::size_t i = 0; const Vec2 corner : corners(box)) {
      const double rise = run.z * dot(corner - edge.origin.xy(), normalized(run.xy())) / width;
      top[i] = with_z(corner, edge.origin.z + kerb_height + rise);
      bottom[i] = top[i] - Vec3{0, 0, level_within + 0.3};
      ++i;
    }
    builder_.face(top, {0, 0, 1}, paving);
    return builder_.tube(bottom, top, paving);
  }
}

std::optional<Vec3> Site::try_street_lamp(const LocalAxes& edge) {
  constexpr double setback = 0.3;
  constexpr double height = 7.2;
  constexpr double reach = 2.6;

  constexpr Surface iron{Tag::pole, Material::matte, {62, 70, 72}};
  const LocalAxes foot = edge.moved({0, setback, 0});
  const double drop = foot.origin.z - terrain_.height(foot.origin.xy());
  const Box post = foot.box({-0.12, -0.12, 0}, {0.12, 0.12, height + 0.5});
  const Box arm = foot.box({-0.2, -reach, height - 0.2}, {0.2, 0, height + 0.5});
  // The margin keeps lamps apart where two roadsides meet.
  if (std::abs(drop) > level_within || lamps_.find(grown(post, 9)) || objects_.touches(arm) ||
      sight_lines_.touches(arm) ||
      lanes_.touches(foot.box({-0.2, -reach, height - headroom}, {0.2, 0, height + 3})) ||
      !try_reserve(post, post))
    return std::nullopt;
  lamps_.add(post);

  const Vec3 bend = foot.at({0, 0, height - 0.3});
  builder_.open_cylinder(foot.at({0, 0, -drop - 0.3}), bend, 0.11, 0.06, 4, iron);
  builder_.open_cylinder(bend, foot.at({0, 0.8 - reach, height + 0.22}), 0.06, 0.045, 3, iron);
  // The lantern is a cap over a glass pyramid.
  const Vec3 light = foot.at({0, 0.42 - reach, height});
  std::array<Vec3, 4> rim;
  std::ranges::transform(corners(foot.box({-0.2, -reach, 0}, {0.2, 0.85 - reach, 0})), rim.begin(),
                         [&](Vec2 corner) { return with_z(corner, light.z + 0.2); });
  const Vec3 cap = light + Vec3{0, 0, 0.36};
  builder_.tube(rim, std::array{cap, cap, cap, cap}, iron);
  builder_.tube(rim, std::array{light, light, light, light},
                {Tag::pole, Material::matte, {255, 236, 196}, Lamp::street});
  return light;
}

}  // namespace roadtest::scenery
