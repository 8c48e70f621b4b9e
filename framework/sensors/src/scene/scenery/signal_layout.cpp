#include "scene/scenery/signal_layout.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <numeric>
#include <optional>
#include <tuple>

#include "roadtest/base/text.hpp"
#include "roadtest/geometry/angle.hpp"
#include "scene/scenery/box_grid.hpp"
#include "scene/scenery/box_index.hpp"

namespace roadtest::scenery {
namespace {

constexpr double lowest_face = 2.1;    ///< Metres from the road to the lower edge of a face on a post.
constexpr double overhead_face = 4.7;  ///< The same for a face over the lanes, which a lorry passes under.
constexpr double nearest_mast = 12;  ///< Metres beyond its line, from which a wide, low picture has the head.
constexpr double furthest_mast = 40;
constexpr double post_margin = 0.35;  ///< From the middle of a post to the nearest lane.
constexpr double pole_to_face = 0.09;

/// A map may put a post on a shoulder.
constexpr LaneTypes lanes_without_posts =
    driving_lanes | LaneTypes{LaneType::bidirectional, LaneType::biking, LaneType::parking, LaneType::stop,
                              LaneType::bus,           LaneType::taxi,   LaneType::hov,     LaneType::shared,
                              LaneType::tram,          LaneType::rail};

/// True for a marking that the map lists as a signal, such as a stop line or the word STOP.
bool is_road_paint(const Signal& signal) {
  if (signal.kind == SignalKind::light || signal.kind == SignalKind::pedestrian_light) return false;
  if (signal.height > 0 && signal.height < 0.1 && signal.z_offset < 0.5) return true;
  if (signal.kind != SignalKind::other) return false;
  const std::string name = lower_case(signal.name);
  const auto is_named = [&](std::string_view start) { return name.starts_with(start); };
  const bool is_german_marking = signal.type.size() == 3 && signal.type >= "293" && signal.type <= "299";
  return is_german_marking || signal.type == "1000003" ||
         std::ranges::any_of(std::array{"stencil", "sgrm", "stopline", "roadmark"}, is_named);
}

Vec2 face_size(const Signal& signal) {
  if (signal.kind == SignalKind::light) return {0.5, 1.32};
  if (signal.kind == SignalKind::pedestrian_light) return {0.36, 0.72};
  if (signal.kind == SignalKind::other) {
    const auto extent = [](double given) { return given > 0 ? std::clamp(given, 0.2, 6.0) : 0.6; };
    return {extent(signal.width), extent(signal.height)};
  }
  const double across = std::clamp(signal.width, signal.kind == SignalKind::yield ? 0.95 : 0.8, 1.2);
  return {across, across};
}

/// The lines of the lights that stop one road's traffic at one place.
using Approach = std::vector<const SignalLine*>;

std::vector<Approach> approaches_to_lights(const Map& map) {
  std::map<std::tuple<RoadId, bool, double>, Approach> by_place;
  for (const SignalLine& line : map.signal_lines()) {
    const Lane& lane = map.lane(line.at.lane);
    if (map.signal(line.signal).kind == SignalKind::light)
      by_place[{lane.road, lane.with_s, std::floor(line.at.s / 4)}].push_back(&line);
  }
  std::vector<Approach> approaches;
  for (auto& [place, lines] : by_place) approaches.push_back(std::move(lines));
  return approaches;
}

/// Each signal's line that is nearest to it, or null.
std::vector<const SignalLine*> nearest_lines(const Map& map) {
  std::vector<const SignalLine*> nearest(map.signals().size());
  for (const SignalLine& line : map.signal_lines()) {
    const Vec2 place = map.signal(line.signal).pose.position.xy();
    const SignalLine*& best = nearest[index_of(line.signal)];
    if (best == nullptr || distance(line.centre.xy(), place) < distance(best->centre.xy(), place))
      best = &line;
  }
  return nearest;
}

/// A head on a mast arm.
struct OverheadLight {
  double offset = 0;  ///< Metres to the right of the approach's first line.
  SignalId signal{};
};

/// One head for each light, over the middle of its lanes, from left to right and with room between them.
std::vector<OverheadLight> overhead_lights_of(const Map& map, const Approach& approach) {
  constexpr double spacing = 1;
  const SignalLine& first = *approach.front();
  std::map<SignalId, std::vector<double>> offsets;
  for (const SignalLine* line : approach)
    offsets[line->signal].push_back(cross(first.forward, (line->centre - first.centre).xy()));
  std::vector<OverheadLight> lights;
  for (const auto& [signal, lanes] : offsets) {
    const LightArrows& arrows = map.signal(signal).arrows;
    const double middle =
        std::accumulate(lanes.begin(), lanes.end(), 0.0) / static_cast<double>(lanes.size());
    lights.push_back({middle + (arrows.right ? spacing : 0) - (arrows.left ? spacing : 0), signal});
  }
  std::ranges::stable_sort(lights, {}, &OverheadLight::offset);
  for (std::size_t i = 1; i < lights.size(); ++i)
    lights[i].offset = std::max(lights[i].offset, lights[i - 1].offset + spacing);
  return lights;
}

class SignalPlacer {
 public:
  SignalPlacer(const Map& map, const roads::Pavement& pavement)
      : map_(map),
        pavement_(pavement),
        lanes_(lane_boxes(map, lanes_without_posts)),
        lines_(nearest_lines(map)),
        post_of_(map.signals().size()) {}

  SignalLayout place_all() && {
    // Lights come first, and so are lowest on a post that they share with signs.
    for (const SignalKind kind : {SignalKind::pedestrian_light, SignalKind::light, SignalKind::speed_limit,
                                  SignalKind::stop, SignalKind::yield, SignalKind::other}) {
      for (std::size_t i = 0; i < map_.signals().size(); ++i) {
        const Signal& signal = map_.signals()[i];
        if (signal.kind == kind && !is_road_paint(signal)) place(id_at<SignalId>(i));
      }
    }
    for (const Approach& approach : approaches_to_lights(map_)) add_mast(approach);
    return std::move(layout_);
  }

 private:
  /// A signal's place on the road's surface, and the road's direction there.
  struct Anchor {
    Vec3 point;
    Vec2 along;
  };

  Anchor anchor_of(const Signal& signal) const {
    const SignalPlacement& at = signal.placement;
    const Pose road = map_.road_pose(at.road, std::clamp(at.s, 0.0, map_.road(at.road).length), at.t);
    return {with_z(signal.pose.position.xy(), road.position.z), direction(road.yaw)};
  }

  /// Exporters disagree by half a turn on what a signal's heading means, so it is trusted only for the axis.
  Vec2 facing_of(SignalId id, const Anchor& anchor) const {
    if (const SignalLine* line = lines_[index_of(id)]) return -line->forward;
    const Signal& signal = map_.signal(id);
    const SignalPlacement& at = signal.placement;
    if (signal.kind == SignalKind::pedestrian_light) return right_of(anchor.along) * (at.t > 0 ? 1 : -1);
    const bool faces_traffic_with_s = at.orientation == Orientation::both
                                          ? (at.t > 0) == map_.road(at.road).left_hand_traffic
                                          : at.orientation == Orientation::with_s;
    const Vec2 axis = direction(signal.pose.yaw);
    return (dot(axis, anchor.along) > 0) == faces_traffic_with_s ? -axis : axis;
  }

  /// True if a pole here stands on no lane, and pierces none overhead.
  bool has_room(Vec3 foot, Vec2 axis) const {
    return !lanes_.touches({foot + Vec3{0, 0, 2}, axis, {post_margin, post_margin, 5}});
  }

  /// The nearest place for a pole, across the road or diagonally. `kerb` points to the preferred side.
  std::optional<Vec3> beside_lanes(Vec3 point, Vec2 kerb) const {
    constexpr int steps = 200;
    constexpr double step = 0.2;
    for (int i = 0; i < steps; ++i) {
      for (const Vec2 way : {Vec2{1, 0}, Vec2{-0.3, 0}, Vec2{0.5, 0.5}, Vec2{0.5, -0.5}}) {
        const Vec3 foot = point + with_z(rotated(way, kerb) * (i * step), 0);
        if (has_room(foot, kerb)) return foot;
      }
    }
    return std::nullopt;
  }

  Vec2 kerb_side(RoadId road, Vec2 travel) const {
    return right_of(travel) * (map_.road(road).left_hand_traffic ? -1 : 1);
  }

  std::size_t support_at(Vec3 foot, bool is_drawn = true) {
    constexpr double shared_within = 0.3;
    const Box place = box_round(foot, foot, shared_within);
    if (const std::optional<std::size_t> near = feet_.find(place)) return *near;
    feet_.add(place);
    layout_.supports.push_back({foot, foot, foot, is_drawn});
    faces_on_.emplace_back();
    return layout_.supports.size() - 1;
  }

  void place(SignalId id) {
    const Signal& signal = map_.signal(id);
    const Anchor anchor = anchor_of(signal);
    const Vec2 facing = facing_of(id, anchor);
    const bool is_overhead = signal.z_offset > 4 && !has_room(anchor.point, facing);
    // `add_mast` gives such a light its only head.
    if (is_overhead && signal.kind == SignalKind::light && lines_[index_of(id)] != nullptr) return;
    const Vec2 travel = dot(anchor.along, facing) < 0 ? anchor.along : -anchor.along;
    const std::optional<Vec3> foot = beside_lanes(anchor.point, kerb_side(signal.placement.road, travel));
    if (!foot) return stack(id, support_at(anchor.point, false), anchor.point.z + overhead_face, facing);

    const std::size_t post = support_at(*foot);
    if (is_overhead && signal.kind == SignalKind::other) return mount_on_arm(id, post, anchor.point, facing);
    const bool has_usual_height = signal.z_offset >= 1.5 && signal.z_offset <= 3.5;
    stack(id, post, foot->z + (has_usual_height ? signal.z_offset : lowest_face), facing);
    post_of_[index_of(id)] = post;
  }

  /// Puts a face on a post, above any others that it would touch, unless the post is full.
  void stack(SignalId id, std::size_t post, double bottom, Vec2 facing) {
    constexpr std::size_t most_faces = 12;
    if (faces_on_[post].size() == most_faces) return;
    for (const std::size_t index : faces_on_[post]) {
      const SignalFace& other = layout_.faces[index];
      if (dot(other.facing, facing) > -0.7)
        bottom = std::max(bottom, other.centre.z + other.size.y / 2 + 0.04);
    }
    Support& support = layout_.supports[post];
    const Vec2 size = face_size(map_.signal(id));
    faces_on_[post].push_back(layout_.faces.size());
    layout_.faces.push_back(
        {id, with_z(support.foot.xy() + facing * pole_to_face, bottom + size.y / 2), facing, size});
    if (support.tip == support.top) support.top.z = support.tip.z = std::max(support.top.z, bottom + size.y);
  }

  /// Puts a face over `point`, and extends the post's arm to it.
  void mount_on_arm(SignalId id, std::size_t post, Vec3 point, Vec2 facing, double scale = 1) {
    Support& support = layout_.supports[post];
    const Vec2 size = face_size(map_.signal(id)) * scale;
    const double height = point.z + overhead_face + size.y / 2;
    layout_.faces.push_back({id, with_z(point.xy() + facing * pole_to_face, height), facing, size});
    support.top.z = std::max(support.top.z, height);
    if (distance(point.xy(), support.foot.xy()) >= distance(support.tip.xy(), support.foot.xy()))
      support.tip = with_z(point.xy(), height);
  }

  /// The post of one of the approach's lights, if the map has put it beyond the junction.
  std::optional<std::size_t> far_post(const Approach& approach) const {
    for (const SignalLine* line : approach) {
      const std::optional<std::size_t> post = post_of_[index_of(line->signal)];
      if (!post) continue;
      const Support& support = layout_.supports[*post];
      const Vec2 way = (support.foot - line->centre).xy();
      const double ahead = dot(way, line->forward);
      if (support.tip == support.top && ahead >= nearest_mast && ahead <= furthest_mast &&
          std::abs(cross(line->forward, way)) < ahead * 0.7)
        return post;
    }
    return std::nullopt;
  }

  /// True if a mast fits at `foot`, off the asphalt, and not on an islet between a junction's lanes.
  bool has_room_for_mast(Vec3 foot, Vec2 outward) const {
    constexpr double margin = 0.45;
    const Box verge{foot + with_z(outward, 2), outward, {1 + margin, margin, 5}};
    if (lanes_.touches(verge) || feet_.find(box_round(foot, foot, 0.9))) return false;
    const std::optional<roads::Pavement::Hit> under = pavement_.top_at(foot - with_z(outward * 0.2, 0));
    return !under || !roads::is_asphalt(under->cover);
  }

  /// The place for a mast that is nearest beyond `start` and has the shortest arm.
  std::optional<Vec3> mast_foot(Vec3 start, Vec2 forward, Vec2 kerb, double climb) const {
    constexpr double longest_arm = 24;
    constexpr double step = 0.5;
    std::optional<Vec3> best;
    double least = infinity;
    for (auto ahead = static_cast<int>(nearest_mast); ahead <= furthest_mast; ++ahead) {
      for (const double side : {1, -1}) {
        for (int i = 0; i * step <= longest_arm; ++i) {
          const double cost = ahead + i * step * (side > 0 ? 1.5 : 3);
          if (cost >= least) break;
          const Vec3 foot = start + with_z(forward * ahead + kerb * (side * i * step), climb * ahead);
          if (!has_room_for_mast(foot, i == 0 ? forward : kerb * side)) continue;
          best = foot;
          least = cost;
        }
      }
    }
    return best;
  }

  void add_mast(const Approach& approach) {
    const SignalLine& line = *approach.front();
    const std::vector<OverheadLight> lights = overhead_lights_of(map_, approach);
    const Vec2 right = right_of(line.forward);
    std::optional<std::size_t> post = far_post(approach);
    if (!post) {
      const Vec3 middle =
          line.centre + with_z(right * ((lights.front().offset + lights.back().offset) / 2), 0);
      const Vec2 kerb = kerb_side(map_.lane(line.at.lane).road, line.forward);
      std::optional<Vec3> foot = mast_foot(middle, line.forward, kerb, map_.position(line.at).climb);
      const Vec3 nearest = middle + with_z(line.forward * nearest_mast, 0);
      if (!foot) foot = beside_lanes(nearest, kerb);
      post = support_at(foot.value_or(nearest), foot.has_value());
    }
    const Vec3 foot = layout_.supports[*post].foot;
    Vec3 beyond =
        with_z(line.centre.xy() + line.forward * dot((foot - line.centre).xy(), line.forward), foot.z);
    if (const std::optional<LanePosition> lane = map_.lane_under(beyond)) beyond.z = lane->centre.z;
    // Heads beyond a wide junction are larger, so that a lamp covers a pixel of a small picture.
    const double scale = std::clamp(distance(beyond, line.centre) / 20, 1.0, 1.4);
    for (const auto& [offset, signal] : lights)
      mount_on_arm(signal, *post, beyond + with_z(right * offset, 0), -line.forward, scale);
  }

  const Map& map_;
  const roads::Pavement& pavement_;
  BoxIndex lanes_;
  std::vector<const SignalLine*> lines_;             ///< By signal.
  std::vector<std::optional<std::size_t>> post_of_;  ///< By signal.
  BoxGrid feet_;                                     ///< By support.
  std::vector<std::vector<std::size_t>> faces_on_;   ///< By support.
  SignalLayout layout_;
};

/// The place `metres` before `at`, by way of each lane's first predecessor, or where the lanes start.
Waypoint upstream_of(const Map& map, Waypoint at, double metres) {
  constexpr int most_lanes = 16;
  for (int i = 0;; ++i) {
    const Lane& lane = map.lane(at.lane);
    const double behind = lane.progress(at.s);
    if (behind >= metres || lane.predecessors.empty() || i == most_lanes)
      return {at.lane, lane.s_after(std::max(0.0, behind - metres))};
    metres -= behind;
    at = {lane.predecessors.front(), map.lane(lane.predecessors.front()).exit_s()};
  }
}

}  // namespace

SignalLayout lay_out_signals(const Map& map, const roads::Pavement& pavement) {
  return map.signals().empty() ? SignalLayout{} : SignalPlacer(map, pavement).place_all();
}

std::vector<Box> sight_lines(const Map& map, const SignalLayout& layout) {
  constexpr double eye_height = 1.7;
  constexpr double margin = 0.45;
  std::vector<std::vector<const SignalLine*>> lines(map.signals().size());
  for (const SignalLine& line : map.signal_lines()) lines[index_of(line.signal)].push_back(&line);
  std::vector<Box> boxes;
  for (const SignalFace& face : layout.faces) {
    boxes.push_back(
        box_round(face.centre, face.centre + with_z(face.facing * 10, 0), face.size.x / 2 + margin));
    for (const SignalLine* line : lines[index_of(face.signal)]) {
      if (dot(line->forward, face.facing) > -0.5 || distance(line->centre, face.centre) > 2 * furthest_mast)
        continue;
      for (int metres = 0; metres <= 40; metres += 5) {
        const Vec3 eye = map.pose(upstream_of(map, line->at, metres)).position + Vec3{0, 0, eye_height};
        boxes.push_back(box_round(eye, face.centre, margin));
      }
    }
  }
  return boxes;
}

}  // namespace roadtest::scenery
