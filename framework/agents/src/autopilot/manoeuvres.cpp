#include "autopilot/manoeuvres.hpp"

#include <cmath>

namespace roadtest::autopilot {
namespace {

/// Seconds for a change of its own choosing.
constexpr double easy_change = 3.2;
constexpr double easy_change_length = 14;
/// It asks no more braking of itself, or of the vehicle that it pulls out in front of, in m/s².
constexpr double polite_braking = 1.5;
constexpr double view_behind = 200;

Vec2 position_of(const Situation& now) { return now.world.frame().state(now.car.id).pose.position.xy(); }

bool same_way(TrackPoint a, TrackPoint b) {
  return dot(a.track->chord_at(a.at).direction, b.track->chord_at(b.at).direction) > 0;
}

/// Whether nobody is on this span of the track, and `accepts(gap, speed)` holds for everyone before it.
template <class Accepts>
bool is_clear(const Situation& now, const Track& track, Span span, const Accepts& accepts, int hops = 8) {
  bool clear = true;
  now.scene.for_each_occupant(track, {span.from - view_behind, span.to}, [&](const Occupant& other) {
    if (other.actor == now.car.id || other.kind == Occupant::Kind::asking || other.span.from > span.to)
      return;
    const double gap = span.from - other.span.to;
    clear = clear && gap > 0 && accepts(gap, other.speed);
  });
  if (!clear || hops <= 0 || span.from > view_behind) return clear;
  const int left = hops - static_cast<int>(track.predecessors.size());
  return std::ranges::all_of(track.predecessors, [&](const Track* before) {
    return is_clear(now, *before, span.shifted(before->length), accepts, left);
  });
}

/// Whether the vehicle can pull out in front of the traffic on the target lane.
bool has_gap_behind(const Situation& now, TrackPoint target) {
  constexpr double least_gap = 1.5;
  constexpr double least_headway = 0.7;
  const Car& car = now.car;
  return is_clear(now, *target.track, {target.at - car.tail, target.at + car.nose + least_gap},
                  [&](double gap, double speed) {
                    const double closing = std::max(0.0, speed - car.speed);
                    return gap >
                           least_gap + speed * least_headway + braking_distance(closing, polite_braking);
                  });
}

/// What the vehicle would meet on another path.
struct Trial {
  Leader leader;
  double acceleration = 0;

  bool is_safe(double speed) const {
    constexpr double least_gap = 3;
    return leader.gap > least_gap && (acceleration > -polite_braking || speed < standstill);
  }
};

Trial try_path(const Situation& now, const Path& path) {
  Pace pace(now.car.speed, std::max(now.car.speed, now.car.cruise));
  const Leader leader = Lookout(now.world, now.car, path, now.outlook.horizon, pace).look(now.scene, true);
  return {.leader = leader, .acceleration = pace.acceleration()};
}

/// Beyond the target track, it looks along the straightest way.
Trial try_change(const Situation& now, TrackPoint target, double length) {
  constexpr std::size_t most_steps = 12;
  Path& path = now.scene.trial_path() = now.car.path;
  path.restart(target, 0, position_of(now));
  path.join_centre(length);
  while (path.end() < now.outlook.horizon && path.steps().size() < most_steps) {
    const auto& ways = path.steps().back().track->successors;
    if (ways.empty()) break;
    path.append(
        **std::ranges::max_element(ways, {}, [](const Track* way) { return way->first_bend.speed_squared; }),
        0);
  }
  return try_path(now, path);
}

void begin_change(const Situation& now, TrackPoint target, double length) {
  Car& car = now.car;
  car.path.restart(target, now.navigator.admit_change(car.path.step(), target), position_of(now));
  car.path.join_centre(length);
  drop_gates_from(car, -infinity);
  car.request.reset();
  car.astray = true;
  now.scene.show_body(car);
}

/// Whether the vehicle could stop for a gate on the target lane, which it has not claimed.
bool can_stop_for_gates(const Car& car, TrackPoint target) {
  const Span needed{target.at - car.tail,
                    target.at + car.nose + braking_distance(car.speed, 1.3 * gentle_braking)};
  const auto guarded = [&](const Track& track, double start) {
    return std::ranges::any_of(track.guarded, [&](Span span) { return span.shifted(start).meets(needed); });
  };
  return !guarded(*target.track, 0) && std::ranges::none_of(target.track->successors, [&](const Track* next) {
    return guarded(*next, target.track->length);
  });
}

/// An easy change, cut short to fit the room and to clear what stands ahead.
double change_length(const Situation& now, double room) {
  const Leader& leader = now.outlook.leader;
  if (leader.speed < 1) room = std::min(room, 1.4 * leader.gap);
  return std::max(tightest_change, std::min(room, std::max(easy_change_length, easy_change * now.car.speed)));
}

bool is_too_sharp(const Car& car, double length) {
  constexpr double shortest_duration = 2;
  return length < car.speed * shortest_duration;
}

/// How fast the vehicle could go on for a while behind this leader.
double prospect(const Car& car, const Leader& leader) {
  constexpr double a_while = 10;
  const double spare = std::max(0.0, leader.gap - car.options.min_gap - car.speed * car.options.headway);
  return std::min(car.cruise, std::max(leader.speed, 0.0) + spare / a_while);
}

/// Whether what stands ahead may only be waiting its turn.
bool may_be_waiting(const Situation& now) {
  constexpr double longest_queue = 40;
  constexpr double longest_wait = 45;
  const Car& car = now.car;
  const double next_halt = std::min(now.outlook.stop_line, car.gate ? car.gate->from : infinity);
  const double beyond = next_halt - car.front() - now.outlook.leader.gap;
  if (beyond > longest_queue) return false;
  if (!now.outlook.leader.parked) return true;
  if (now.outlook.leader.object) return false;
  const Frame& frame = now.world.frame();
  const Control& control = frame.state(now.outlook.leader.actor).control;
  return control.brake > 0 && !control.hand_brake && car.stood < longest_wait;
}

/// Whether the way ends before the vehicle would be past its leader.
bool ends_behind_leader(const Situation& now) {
  const auto& end = now.navigator.end();
  return end && end->kind != PathEnd::Kind::lane_change &&
         end->station < now.car.front() + now.outlook.leader.gap + 2 * now.car.berth();
}

/// The line that passes a box on one side.
struct Swerve {
  Side side;
  double offset;
  Span passing;  ///< The stations of the origin while it is beside the box.
};

std::optional<Swerve> swerve_past(const Car& car, const Box& box, Side side, double horizon) {
  constexpr double berth = 0.6;
  constexpr double sharpest_bend = 0.1;
  const double sign = side == Side::left ? -1 : 1;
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
                .offset = sign * (furthest + car.half_size.y + berth),
                .passing = {stations.from - car.nose / 2, stations.to + car.tail}};
}

/// The stretch of the next lane that a swerve takes, if the vehicle may have it now.
std::optional<Request> borrow_lane(const Situation& now, const Swerve& swerve, Span stations) {
  constexpr double passing_speed = 5;
  constexpr double spare_time = 3;
  const Car& car = now.car;
  const TrackPoint here = car.path.place();
  const auto there = now.scene.network().beside(here, swerve.side);
  if (!there || now.world.map().mark(here.track->waypoint(here.at), swerve.side).solid) return std::nullopt;
  const double widths = car.path.chord().width / 2 + there->track->chord_at(there->at).width;
  if (std::abs(swerve.offset) + car.half_size.y > widths + design_width / 4) return std::nullopt;
  const Span taken{stations.from - car.tail - car.path.station(),
                   stations.to + car.nose - car.path.station()};
  const bool oncoming = !same_way(here, *there);
  const Span span = (oncoming ? Span{-taken.to, -taken.from} : taken).shifted(there->at);
  const double time = oncoming ? time_to_cover(taken.to, car.speed, passing_speed) + spare_time : spare_time;
  const bool clear = is_clear(now, *there->track, span, [&](double gap, double speed) {
    return gap > std::max(speed * time, braking_distance(speed, polite_braking));
  });
  return clear ? std::optional(Request{.track = there->track, .span = span, .granted = true}) : std::nullopt;
}

/// Lays the swerve on the trial path, drawn out past any parked things that follow closely.
bool plan_swerve(const Situation& now, Swerve& swerve) {
  constexpr int most_in_a_row = 12;
  const Car& car = now.car;
  Path& path = now.scene.trial_path() = car.path;
  for (int i = 0; i < most_in_a_row; ++i) {
    const Span out{path.station(), std::max(swerve.passing.from, path.station() + tightest_change * 0.8)};
    const double back = std::max(easy_change_length * 0.8, std::min(out.length(), 2 * car.speed));
    path.swerve(swerve.offset, out, {swerve.passing.to, swerve.passing.to + back});
    Pace unused(car.speed, car.cruise);
    const double end = path.way_back().span.to;
    const Leader next = Lookout(now.world, car, path, end + car.berth(), unused).look(now.scene, true);
    if (car.path.station() + next.gap > end + car.options.min_gap) return !is_too_sharp(car, out.length());
    if (!next.parked) return false;
    const auto further = swerve_past(car, next.box(now.world.frame()), swerve.side, end + car.berth());
    if (!further) return false;
    if (std::abs(further->offset) > std::abs(swerve.offset)) swerve.offset = further->offset;
    swerve.passing.to = std::max(swerve.passing.to, further->passing.to);
  }
  return false;
}

}  // namespace

std::optional<TrackPoint> lane_beside(const Network& network, const Path& path, Side side) {
  const auto there = network.beside(path.place(), side);
  return there && same_way(path.place(), *there) ? there : std::nullopt;
}

bool change_on_command(const Situation& now, const LaneChange& command) {
  const auto target = lane_beside(now.scene.network(), now.car.path, command.side);
  if (!target) return false;
  const double length = std::max(tightest_change, command.duration * now.car.speed);
  const bool safe = now.car.options.ignore_vehicles ||
                    (has_gap_behind(now, *target) && try_change(now, *target, length).is_safe(now.car.speed));
  if (!safe) return false;
  now.navigator.roam();
  begin_change(now, *target, length);
  return true;
}

bool change_for_route(const Situation& now) {
  constexpr double urgent_time = 8;
  constexpr double urgent_distance = 40;
  constexpr double asking_speed = 4;
  Car& car = now.car;
  const PathEnd end = *now.navigator.end();
  const double station = car.path.station();
  if (car.path.ahead().size() > 1 || station < end.window.from) return false;
  const double room = end.window.to - station;
  const bool last_chance = room < tightest_change + 2;
  if (car.path.shifting() && !last_chance) return false;
  const TrackPoint target{end.target, end.target->nearest(position_of(now))};
  const double length = change_length(now, room);
  const bool urgent = room < urgent_distance + std::max(car.speed * urgent_time, braking_distance(car.speed));
  if (urgent && car.speed < asking_speed)
    car.request = {.track = target.track, .span = {target.at - car.tail, target.at + car.nose}};
  if (!last_chance && (is_too_sharp(car, length) || !can_stop_for_gates(car, target))) return false;
  if (!car.options.ignore_vehicles) {
    if (!has_gap_behind(now, target)) return false;
    const Trial trial = try_change(now, target, length);
    const bool slower = prospect(car, trial.leader) < prospect(car, now.outlook.leader) - 1;
    const bool shut = trial.leader.parked && trial.leader.gap < end.station - station;
    if (!trial.is_safe(car.speed) || shut || (slower && !urgent)) return false;
  }
  begin_change(now, target, length);
  return true;
}

bool overtake(const Situation& now) {
  constexpr double worthwhile = 0.8;  // The share of its own speed under which a leader is slow.
  constexpr double least_gain = 2;
  const Car& car = now.car;
  const Leader& leader = now.outlook.leader;
  const auto [track, at] = car.path.place();
  const double own_prospect = prospect(car, leader);
  // A queue, or an autopilot that is held up itself, is nothing to overtake.
  const double its_wish = leader.car ? leader.car->options.speed.value_or(infinity) : leader.speed;
  if (track->openings.empty() || its_wish > worthwhile * car.cruise || own_prospect > car.cruise - least_gain)
    return false;
  if ((leader.speed < 1 && !leader.parked) || may_be_waiting(now) || ends_behind_leader(now)) return false;
  const auto return_by = now.navigator.return_by(car.path);
  const double gaining = std::max(car.cruise - leader.speed, 1.0);
  const double needed = (leader.gap + 2 * car.berth() + leader.speed * easy_change) * car.cruise / gaining;
  for (const Opening& opening : track->openings) {
    if (!opening.span.contains(at) || (opening.to->way_out && !leader.parked) ||
        opening.to->endless < track->endless)
      continue;
    const double room = opening.span.to - at;
    const double length = change_length(now, room);
    if (room < std::max(length, easy_change_length) || is_too_sharp(car, length)) continue;
    if (return_by && std::min(room, *return_by - car.path.station()) < needed + easy_change_length) continue;
    const auto target = lane_beside(now.scene.network(), car.path, opening.side);
    if (!target || target->track != opening.to) continue;
    if (!can_stop_for_gates(car, *target) || !has_gap_behind(now, *target)) continue;
    const Trial trial = try_change(now, *target, length);
    if (!trial.is_safe(car.speed) || prospect(car, trial.leader) < own_prospect + least_gain) continue;
    begin_change(now, *target, length);
    return true;
  }
  return false;
}

bool go_round(const Situation& now) {
  constexpr double hesitation = 3;  // Seconds at rest before it leaves its lane.
  Car& car = now.car;
  const Leader& leader = now.outlook.leader;
  if (!leader.parked || leader.gap > easy_change_length + easy_change * car.speed || may_be_waiting(now))
    return false;
  const Box box = leader.box(now.world.frame());
  auto left = swerve_past(car, box, Side::left, now.outlook.horizon);
  auto right = swerve_past(car, box, Side::right, now.outlook.horizon);
  if (!left || !right) return false;
  if (std::abs(right->offset) < std::abs(left->offset)) std::swap(left, right);
  const auto fits_lane = [&](const Swerve& swerve) {
    return std::abs(swerve.offset) + car.half_size.y < car.path.chord().width / 2;
  };
  for (Swerve swerve : {*left, *right}) {
    if ((!fits_lane(swerve) && car.stood < hesitation) || !plan_swerve(now, swerve)) continue;
    const Span stations{car.path.station(), now.scene.trial_path().way_back().span.to};
    const auto& end = now.navigator.end();
    if (end && end->kind != PathEnd::Kind::lane_change && end->station < stations.to) continue;
    if (!fits_lane(swerve)) {
      car.request = borrow_lane(now, swerve, stations);
      if (!car.request) continue;
    }
    car.path = now.scene.trial_path();
    car.astray = true;
    now.scene.show_body(car);
    return true;
  }
  return false;
}

}  // namespace roadtest::autopilot
