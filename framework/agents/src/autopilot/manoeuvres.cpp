#include "autopilot/manoeuvres.hpp"

#include <cmath>

#include "autopilot/footprint.hpp"

namespace roadtest::autopilot {
namespace {

/// The duration in seconds, and the least length in metres, of an unhurried lane change.
constexpr double normal_change_time = 3.2;
constexpr double normal_change_length = 14;
/// The hardest braking, in m/s², that a lane change may demand of the car or of its new follower.
constexpr double max_imposed_braking = 1.5;
constexpr double look_behind = 200;

double imposed_braking(const Car& car) { return car.limits.comfort * max_imposed_braking; }

double unhurried_change_time(const Car& car) {
  constexpr double ease = 1.5;
  return std::max(normal_change_time, ease * car.limits.quickest_lane_change);
}

Vec2 position_of(const ManoeuvreContext& context) {
  return context.world.frame().state(context.car.id).pose.position.xy();
}

bool same_direction(ChainPoint a, ChainPoint b) {
  return dot(a.chain->chord_at(a.at).direction, b.chain->chord_at(b.at).direction) > 0;
}

/// True if this span of the chain is empty, and `accepts(gap, speed)` holds for each occupant behind it.
template <class Accepts>
bool is_clear(const ManoeuvreContext& context, const LaneChain& chain, Span span, const Accepts& accepts,
              int hops = 8) {
  bool clear = true;
  context.scene.for_each_occupant(chain, {span.from - look_behind, span.to}, [&](const Occupant& other) {
    if (other.actor == context.car.id || other.kind == Occupant::Kind::merge_request ||
        other.span.from > span.to)
      return;
    const double gap = span.from - other.span.to;
    clear = clear && gap > 0 && accepts(gap, other.speed);
  });
  if (!clear || hops <= 0 || span.from > look_behind) return clear;
  const int left = hops - static_cast<int>(chain.predecessors.size());
  return std::ranges::all_of(chain.predecessors, [&](const LaneChain* before) {
    return is_clear(context, *before, span.shifted(before->length), accepts, left);
  });
}

/// Gap acceptance: true if the car can move in ahead of the traffic on the target lane.
bool has_gap_behind(const ManoeuvreContext& context, ChainPoint target) {
  constexpr double least_gap = 1.5;
  constexpr double least_headway = 0.7;
  constexpr double creeping_speed = 1;
  const Car& car = context.car;
  // A follower that is at rest needs no gap, and may even be level with the car's tail: it cannot back away,
  // and the trial of the change tests its box.
  return is_clear(context, *target.chain, {target.at, target.at + car.front_length + least_gap},
                  [&](double to_origin, double speed) {
                    if (speed < standstill && car.speed < creeping_speed) return true;
                    const double gap = to_origin - car.rear_length;
                    const double closing = std::max(0.0, speed - car.speed);
                    return gap > least_gap + speed * least_headway +
                                     braking_distance(closing, imposed_braking(car));
                  });
}

/// The leader and the acceleration that the car would have on a candidate path.
struct Trial {
  Leader leader;
  double acceleration = 0;

  bool is_safe(const Car& car) const {
    constexpr double least_gap = 3;
    return leader.gap > least_gap && (acceleration > -imposed_braking(car) || car.speed < standstill);
  }
};

Trial try_path(const ManoeuvreContext& context, const Path& path) {
  SpeedPlanner planner(context.car.speed, std::max(context.car.speed, context.car.cruise_speed),
                       context.car.limits);
  const Leader leader = ObstacleDetector(context.world, context.car, path, context.horizon.end, planner)
                            .detect(context.scene, true);
  return {.leader = leader, .acceleration = planner.acceleration()};
}

/// Evaluates a lane change. Beyond the target chain, the candidate path takes the straightest branch.
Trial try_change(const ManoeuvreContext& context, ChainPoint target, double length) {
  constexpr std::size_t max_segments = 12;
  Path& path = context.scene.trial_path() = context.car.path;
  path.restart(target, 0, position_of(context));
  path.return_to_centre(length);
  while (path.end() < context.horizon.end && path.segments().size() < max_segments) {
    const auto& ways = path.segments().back().chain->successors;
    if (ways.empty()) break;
    path.append(**std::ranges::max_element(
                    ways, {}, [](const LaneChain* way) { return way->first_curve.speed_squared; }),
                0);
  }
  return try_path(context, path);
}

void begin_change(const ManoeuvreContext& context, ChainPoint target, double length) {
  Car& car = context.car;
  car.path.restart(target, context.navigator.insert_change(car.path.segment(), target), position_of(context));
  car.path.return_to_centre(length);
  release_zones_from(car, -infinity);
  car.request.reset();
  car.keeps_aside = false;
  car.off_path = true;
  context.scene.publish_body(car);
}

/// True if the car could stop before any conflict zone on the target lane, where it has no reservation.
bool can_stop_for_zones(const Car& car, ChainPoint target) {
  const Span needed{
      target.at - car.rear_length,
      target.at + car.front_length + car.limits.stopping_distance(car.speed, 1.3 * car.limits.braking)};
  const auto has_zone = [&](const LaneChain& chain, double start) {
    return std::ranges::any_of(chain.conflict_zones,
                               [&](Span span) { return span.shifted(start).overlaps(needed); });
  };
  return !has_zone(*target.chain, 0) &&
         std::ranges::none_of(target.chain->successors,
                              [&](const LaneChain* next) { return has_zone(*next, target.chain->length); });
}

/// The length of an unhurried lane change, shortened to fit `room` and to clear a stationary leader.
double change_length(const ManoeuvreContext& context, double room) {
  const Leader& leader = context.horizon.leader;
  if (leader.speed < 1) room = std::min(room, 1.4 * leader.gap);
  return std::max(
      min_lane_change_length,
      std::min(room, std::max(normal_change_length, unhurried_change_time(context.car) * context.car.speed)));
}

bool is_too_sharp(const Car& car, double length) {
  constexpr double shortest_duration = 2;
  return length < car.speed * std::max(shortest_duration, car.limits.quickest_lane_change);
}

/// The mean speed that the car could keep for the next ten seconds behind this leader.
double expected_speed(const Car& car, const Leader& leader) {
  constexpr double averaging_time = 10;
  const double spare = std::max(0.0, leader.gap - car.options.min_gap - car.speed * car.options.headway);
  return std::min(car.cruise_speed, std::max(leader.speed, 0.0) + spare / averaging_time);
}

/// True if the leader may only be queueing for a stop line or a conflict zone.
bool may_be_waiting(const ManoeuvreContext& context) {
  constexpr double longest_queue = 40;
  constexpr double longest_wait = 45;
  const Car& car = context.car;
  const double next_halt =
      std::min(context.horizon.stop_line, car.next_zone ? car.next_zone->from : infinity);
  const double beyond = next_halt - car.front() - context.horizon.leader.gap;
  if (beyond > longest_queue) return false;
  if (!context.horizon.leader.parked) return true;
  if (context.horizon.leader.object) return false;
  const Frame& frame = context.world.frame();
  const Control& control = frame.state(context.horizon.leader.actor).control;
  return control.brake > 0 && !control.hand_brake && car.stopped_for < longest_wait;
}

/// True if the car's path ends before the car could get past its leader.
bool ends_behind_leader(const ManoeuvreContext& context) {
  const auto& end = context.navigator.end();
  return end && end->kind != PathEnd::Kind::lane_change &&
         end->station < context.car.front() + context.horizon.leader.gap + 2 * context.car.queue_length();
}

/// The lateral offset at which a car passes a box on one side.
struct Swerve {
  Side side;
  double offset;
  Span passing;  ///< The stations of the car's origin while the car is beside the box.
};

std::optional<Swerve> swerve_past(const Car& car, const Box& box, Side side, double horizon) {
  constexpr double clearance = 0.6;
  constexpr double sharpest_bend = 0.1;
  const double sign = sign_of(side);
  double furthest = -infinity;
  Span stations{infinity, -infinity};
  for (const Vec2 corner : corners(box)) {
    const auto found = car.path.project(with_z(corner, box.centre.z - box.half_size.z),
                                        {car.rear(), horizon + design_length});
    if (!found || std::abs(found->chord->curvature) > sharpest_bend) return std::nullopt;
    furthest = std::max(furthest, sign * found->offset);
    stations = {std::min(stations.from, found->station), std::max(stations.to, found->station)};
  }
  return Swerve{.side = side,
                .offset = sign * (furthest + car.half_size.y + clearance),
                .passing = {stations.from - car.front_length / 2, stations.to + car.rear_length}};
}

/// The stretch of the next lane that a swerve needs; nothing if the car may not use it now.
std::optional<LaneRequest> borrow_lane(const ManoeuvreContext& context, const Swerve& swerve, Span stations) {
  constexpr double passing_speed = 5;
  constexpr double spare_time = 3;
  const Car& car = context.car;
  const ChainPoint here = car.path.place();
  const auto there = context.scene.graph().beside(here, swerve.side);
  if (!there || context.world.map().mark(here.chain->waypoint(here.at), swerve.side).solid)
    return std::nullopt;
  const double widths = car.path.chord().width / 2 + there->chain->chord_at(there->at).width;
  if (std::abs(swerve.offset) + car.half_size.y > widths + design_width / 4) return std::nullopt;
  const Span taken{stations.from - car.rear_length - car.path.station(),
                   stations.to + car.front_length - car.path.station()};
  const bool oncoming = !same_direction(here, *there);
  const Span span = (oncoming ? Span{-taken.to, -taken.from} : taken).shifted(there->at);
  const double time =
      oncoming ? time_to_cover(taken.to, car.speed, passing_speed, car.limits) + spare_time : spare_time;
  const bool clear = is_clear(context, *there->chain, span, [&](double gap, double speed) {
    return gap > std::max(speed * time, braking_distance(speed, imposed_braking(car)));
  });
  return clear ? std::optional(LaneRequest{.chain = there->chain, .span = span, .granted = true})
               : std::nullopt;
}

/// Plans the swerve on the scene's trial path, and extends it past any parked obstacles that follow closely.
/// Returns true if the swerve can be driven.
bool plan_swerve(const ManoeuvreContext& context, Swerve& swerve) {
  constexpr int max_obstacles = 12;
  const Car& car = context.car;
  Path& path = context.scene.trial_path() = car.path;
  for (int i = 0; i < max_obstacles; ++i) {
    const Span out{path.station(),
                   std::max(swerve.passing.from, path.station() + min_lane_change_length * 0.8)};
    const double back = std::max(normal_change_length * 0.8, std::min(out.length(), 2 * car.speed));
    path.swerve(swerve.offset, out, {swerve.passing.to, swerve.passing.to + back});
    SpeedPlanner unused(car.speed, car.cruise_speed, car.limits);
    const double end = path.shift_back().span.to;
    const Leader next = ObstacleDetector(context.world, car, path, end + car.queue_length(), unused)
                            .detect(context.scene, true);
    if (car.path.station() + next.gap > end + car.options.min_gap) return !is_too_sharp(car, out.length());
    if (!next.parked) return false;
    const auto further =
        swerve_past(car, next.box(context.world.frame()), swerve.side, end + car.queue_length());
    if (!further) return false;
    if (std::abs(further->offset) > std::abs(swerve.offset)) swerve.offset = further->offset;
    swerve.passing.to = std::max(swerve.passing.to, further->passing.to);
  }
  return false;
}

}  // namespace

std::optional<ChainPoint> lane_beside(const LaneGraph& graph, const Path& path, Side side) {
  const auto there = graph.beside(path.place(), side);
  return there && same_direction(path.place(), *there) ? there : std::nullopt;
}

bool change_on_command(const ManoeuvreContext& context, const LaneChange& command) {
  const auto target = lane_beside(context.scene.graph(), context.car.path, command.side);
  if (!target) return false;
  const double duration = std::max(command.duration, context.car.limits.quickest_lane_change);
  const double length = std::max(min_lane_change_length, duration * context.car.speed);
  const bool may_begin =
      command.forced || context.car.options.ignore_vehicles ||
      (has_gap_behind(context, *target) && try_change(context, *target, length).is_safe(context.car));
  if (!may_begin) return false;
  context.navigator.roam();
  begin_change(context, *target, length);
  return true;
}

bool change_for_route(const ManoeuvreContext& context) {
  constexpr double urgent_time = 8;
  constexpr double urgent_distance = 40;
  constexpr double merge_request_speed = 4;
  Car& car = context.car;
  const PathEnd end = *context.navigator.end();
  const double station = car.path.station();
  if (car.path.ahead().size() > 1 || station < end.window.from) return false;
  const double room = end.window.to - station;
  const bool last_chance = room < min_lane_change_length + 2;
  if (car.path.shifting() && !last_chance) return false;
  const ChainPoint target{end.target, end.target->nearest(position_of(context))};
  const double length = change_length(context, room);
  const bool urgent = room < urgent_distance + std::max(car.speed * urgent_time, car.stopping_distance());
  if (urgent && car.speed < merge_request_speed)
    car.request = {.chain = target.chain,
                   .span = {target.at - car.rear_length, target.at + car.front_length}};
  if (!last_chance && (is_too_sharp(car, length) || !can_stop_for_zones(car, target))) return false;
  if (!car.options.ignore_vehicles) {
    if (!has_gap_behind(context, target)) return false;
    const Trial trial = try_change(context, target, length);
    const bool slower = expected_speed(car, trial.leader) < expected_speed(car, context.horizon.leader) - 1;
    const bool blocked = trial.leader.parked && trial.leader.gap < end.station - station;
    if (!trial.is_safe(car) || blocked || (slower && !urgent)) return false;
  }
  begin_change(context, target, length);
  return true;
}

bool overtake(const ManoeuvreContext& context) {
  constexpr double slow_share = 0.8;  // A leader below this share of the car's cruise speed is slow.
  constexpr double least_gain = 2;
  const Car& car = context.car;
  const Leader& leader = context.horizon.leader;
  const auto [chain, at] = car.path.place();
  const double own_expected_speed = expected_speed(car, leader);
  // An autopilot leader is judged by its target speed, so that one held up in a queue is not overtaken.
  const double leader_target_speed =
      leader.car ? std::min(leader.car->options.speed.value_or(infinity), leader.car->limits.top_speed)
                 : leader.speed;
  if (chain->lane_change_zones.empty() || leader_target_speed > slow_share * car.cruise_speed ||
      own_expected_speed > car.cruise_speed - least_gain)
    return false;
  if ((leader.speed < 1 && !leader.parked) || may_be_waiting(context) || ends_behind_leader(context))
    return false;
  const auto return_by = context.navigator.return_by(car.path);
  const double gaining = std::max(car.cruise_speed - leader.speed, 1.0);
  const double needed = (leader.gap + 2 * car.queue_length() + leader.speed * unhurried_change_time(car)) *
                        car.cruise_speed / gaining;
  for (const LaneChangeZone& zone : chain->lane_change_zones) {
    if (!zone.span.contains(at) || (zone.to->required_change && !leader.parked) ||
        zone.to->endless < chain->endless)
      continue;
    const double room = zone.span.to - at;
    const double length = change_length(context, room);
    if (room < std::max(length, normal_change_length) || is_too_sharp(car, length)) continue;
    if (return_by && std::min(room, *return_by - car.path.station()) < needed + normal_change_length)
      continue;
    const auto target = lane_beside(context.scene.graph(), car.path, zone.side);
    if (!target || target->chain != zone.to) continue;
    if (!can_stop_for_zones(car, *target) || !has_gap_behind(context, *target)) continue;
    const Trial trial = try_change(context, *target, length);
    if (!trial.is_safe(car) || expected_speed(car, trial.leader) < own_expected_speed + least_gain) continue;
    begin_change(context, *target, length);
    return true;
  }
  return false;
}

bool avoid_obstacle(const ManoeuvreContext& context) {
  constexpr double min_wait = 3;  // Seconds that a car waits at rest before it swerves out of its lane.
  Car& car = context.car;
  const Leader& leader = context.horizon.leader;
  if (!leader.parked || leader.gap > normal_change_length + unhurried_change_time(car) * car.speed ||
      may_be_waiting(context))
    return false;
  const Box box = leader.box(context.world.frame());
  auto left = swerve_past(car, box, Side::left, context.horizon.end);
  auto right = swerve_past(car, box, Side::right, context.horizon.end);
  if (!left || !right) return false;
  if (std::abs(right->offset) < std::abs(left->offset)) std::swap(left, right);
  const auto fits_lane = [&](const Swerve& swerve) {
    return std::abs(swerve.offset) + car.half_size.y < car.path.chord().width / 2;
  };
  for (Swerve swerve : {*left, *right}) {
    if ((!fits_lane(swerve) && car.stopped_for < min_wait) || !plan_swerve(context, swerve)) continue;
    const Span stations{car.path.station(), context.scene.trial_path().shift_back().span.to};
    const auto& end = context.navigator.end();
    if (end && end->kind != PathEnd::Kind::lane_change && end->station < stations.to) continue;
    if (!fits_lane(swerve)) {
      car.request = borrow_lane(context, swerve, stations);
      if (!car.request) continue;
    }
    car.path = context.scene.trial_path();
    car.keeps_aside = false;
    car.off_path = true;
    context.scene.publish_body(car);
    return true;
  }
  return false;
}

}  // namespace roadtest::autopilot
