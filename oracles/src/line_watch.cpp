#include "line_watch.hpp"

#include <algorithm>
#include <utility>

#include <fmt/format.h>

namespace roadtest {
namespace {

/// How far beyond the range a search looks, to learn how long the next one can wait.
constexpr double look_ahead = 40;
/// The cosine of 75 degrees. A vehicle at a wider angle to a line's traffic is crossing that traffic.
constexpr double least_alignment = 0.26;
/// Within this of where it passed a line, a vehicle has not yet left it.
constexpr double jitter = 1;
/// Neighbouring lines may not quite meet.
constexpr double seam = 0.02;

double short_of(const SignalLine& line, Vec2 point) { return dot(line.centre.xy() - point, line.forward); }

bool lies_between_ends(const Segment& line, Vec2 point) {
  const double half_width = distance(line.from, line.to) / 2;
  const Vec2 from_middle = point - lerp(line.from, line.to, 0.5);
  return std::abs(dot(normalized(line.to - line.from), from_middle)) <= half_width + seam;
}

/// The width of what lies on one side of a line, up to a median or another driving lane of its direction.
double width_beside(const Map& map, Waypoint at, Side side) {
  if (const Lane& lane = map.lane(at.lane); lane.junction && lane.predecessors.size() == 1)
    at = {lane.predecessors.front(), map.lane(lane.predecessors.front()).exit_s()};
  const bool with_s = map.lane(at.lane).with_s;
  double width = 0;
  while (const auto next = map.beside(at, map.lane(at.lane).with_s == with_s ? side : opposite(side))) {
    const Lane& lane = map.lane(next->lane);
    if (lane.type == LaneType::median || (driving_lanes.contains(lane.type) && lane.with_s == with_s)) break;
    at = *next;
    width += map.width(at);
  }
  return width;
}

/// To go round a line, by the shoulder or the oncoming lane, is to pass it.
Segment extended(const Map& map, const SignalLine& line) {
  const double half_width = distance(line.across.from, line.across.to) / 2;
  const Vec2 right = right_of(line.forward);
  return {line.centre.xy() - right * (half_width + width_beside(map, line.at, Side::left)),
          line.centre.xy() + right * (half_width + width_beside(map, line.at, Side::right))};
}

/// Where a front that went this way passed the line, in the direction of its traffic.
std::optional<Vec2> passing_point(const SignalLine& line, const Segment& reach, const Segment& path) {
  const double before = short_of(line, path.from);
  const double after = short_of(line, path.to);
  if (before < 0 || after >= 0) return std::nullopt;
  const Vec2 point = lerp(path.from, path.to, before / (before - after));
  return lies_between_ends(reach, point) ? std::optional(point) : std::nullopt;
}

}  // namespace

LineWatch::LineWatch(const Map& map, SignalKind kind, Probe probe) : map_(&map), kind_(kind), probe_(probe) {
  std::vector<Bounds> bounds;
  for (const SignalLine& line : map.signal_lines()) {
    if (map.signal(line.signal).kind != kind) continue;
    lines_.push_back(&line);
    reaches_.push_back(kind == SignalKind::speed_limit ? line.across : extended(map, line));
    bounds.emplace_back().include(reaches_.back().from);
    bounds.back().include(reaches_.back().to);
  }
  if (has_lines()) tree_ = BoundsTree(bounds);
  encounters_.reserve(lines_.size());
}

void LineWatch::begin(const Frame& frame) {
  elapsed_ = frame.time - std::exchange(time_, frame.time);
  if (kind_ != SignalKind::light) return;
  lights_before_.swap(lights_);
  lights_ = frame.lights;
  lights_changed_ = lights_ != lights_before_;
}

bool LineWatch::stayed_red(const Frame& frame, SignalId light) const {
  return shown(frame, light) == LightState::red && index_of(light) < lights_before_.size() &&
         lights_before_[index_of(light)] == LightState::red;
}

std::span<const Encounter> LineWatch::look_closely(const Frame& frame, const ActorState& state, Vec2 nose,
                                                   double range, Track& track) {
  const bool stepped = track.nose && !jumped(*track.nose, nose, elapsed_);
  const Segment path{stepped ? *track.nose : nose, nose};
  if (track.passed_at && distance(*track.passed_at, path.from) > jitter) track.passed_at.reset();
  const std::optional<Vec2> passed_before = track.passed_at;

  Bounds window;
  window.include(path.from);
  window.include(path.to);
  double clear = look_ahead;
  encounters_.clear();
  tree_.for_each_overlapping(window.grown(range + look_ahead), [&](std::uint32_t index) {
    const SignalLine& line = *lines_[index];
    const bool is_watched = kind_ != SignalKind::light || shown(frame, line.signal) == LightState::red;
    const double away = distance(line.across, nose);
    clear = std::min({clear, away - (is_watched ? range : 0), distance(reaches_[index], nose) - seam});

    std::optional<Vec2> passed = passing_point(line, reaches_[index], path);
    if (passed && passed_before && std::abs(short_of(line, *passed_before)) < 2 * seam) passed.reset();
    if ((!passed && (!is_watched || away > range)) || !faces(line, state)) return;
    if (passed) track.passed_at = passed;
    encounters_.push_back({.line = &line,
                           .ahead = short_of(line, nose),
                           .distance = away,
                           .in_lane = lies_between_ends(line.across, nose),
                           .passed = passed.has_value()});
  });
  track.nose = nose;
  track.anchor = nose;
  track.clear_squared = clear > 0 ? clear * clear : 0;
  return encounters_;
}

bool LineWatch::faces(const SignalLine& line, const ActorState& state) const {
  if (dot(line.forward, state.forward) < least_alignment) return false;
  const Vec3 position = state.pose.position;
  if (std::abs(position.z - line.centre.z) < level_tolerance) return true;
  return may_lack_height(position) && !map_->lane_under(position);
}

std::string described(const Map& map, const SignalLine& line) {
  const Signal& signal = map.signal(line.signal);
  const Lane& lane = map.lane(line.at.lane);
  return fmt::format("{} \"{}\" (road {}, lane {})", signal.kind == SignalKind::light ? "light" : "stop sign",
                     signal.id, map.road(lane.road).id, lane.number);
}

}  // namespace roadtest
