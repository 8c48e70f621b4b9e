#include "autopilot/driver.hpp"

#include <cmath>
#include <utility>

#include <fmt/format.h>

#include "autopilot/brakes.hpp"
#include "autopilot/contact.hpp"
#include "autopilot/keep_aside.hpp"
#include "autopilot/reversing.hpp"
#include "autopilot/waiting.hpp"

namespace roadtest::autopilot {
namespace {

/// A car further than this from its planned line, in metres, is off its path.
constexpr double max_lateral_error = 0.5;

/// The mismatch between a vehicle's pose and a point of a chain: distance plus a heading penalty, in metres.
double pose_error(ChainPoint place, const ActorState& state) {
  constexpr double metres_for_a_right_angle = 8;
  const Chord& chord = place.chain->chord_at(place.at);
  return distance(with_z(chord.point(place.at), chord.height_at(place.at)), state.pose.position) +
         metres_for_a_right_angle * distance(chord.direction, state.forward) / std::sqrt(2.0);
}

/// The point of the lane graph that a vehicle is at. Where lanes overlap in a junction, its heading decides.
ChainPoint find_place(const World& world, ActorId vehicle, const LaneGraph& graph) {
  const LaneId lane = world.lane_position(vehicle).waypoint.lane;
  if (index_of(lane) >= world.map().lanes().size() || !graph.chain_of(lane))
    throw InputError(fmt::format("\"{}\" has no driving lane for an autopilot to follow",
                                 world.frame().info(vehicle).name));
  const ActorState& state = world.frame().state(vehicle);
  ChainPoint best = graph.locate(world.lane_position(vehicle).waypoint);
  const auto offer = [&](const LaneChain* chain) {
    constexpr double min_improvement = 0.05;
    const ChainPoint place{chain, chain->nearest(state.pose.position.xy())};
    if (pose_error(place, state) < pose_error(best, state) - min_improvement) best = place;
  };
  const LaneChain& first = *best.chain;
  for (const LaneConflict& conflict : first.conflicts) offer(conflict.other);
  for (const LaneFork& fork : first.forks) offer(fork.other);
  return best;
}

/// The length of the planning horizon: enough to stop comfortably, and to announce an arrival at a junction.
double look_ahead_distance(const Car& car) {
  constexpr double least = 27.5;
  constexpr double look_ahead_time = 7;
  return least + car.options.min_gap +
         std::max(car.speed * look_ahead_time, car.limits.stopping_distance(car.speed, planned_braking(car)) +
                                                   car.speed * (car.options.headway + 1));
}

VehicleSize size_of(const World& world, ActorId vehicle) {
  return VehicleSize::of(world.frame().info(vehicle).half_size);
}

}  // namespace

DriverState::DriverState(const World& world, const AgentContext& context)
    : last_position(world.frame().state(context.vehicle).pose.position.xy()),
      planned_at(world.frame().time),
      navigator(context.town.derived<LaneGraph>(), size_of(world, context.vehicle), context.random,
                context.way),
      start(context.way.start),
      route_planner(context.town, {.budget = context.budget,
                                   .quirks = world.options().quirks,
                                   .vehicle = size_of(world, context.vehicle)}) {}

Car make_car(const World& world, ActorId vehicle) {
  constexpr std::size_t reserved_capacity = 16;
  const ActorInfo& info = world.frame().info(vehicle);
  if (info.kind != ActorKind::vehicle)
    throw InputError(fmt::format("\"{}\" is not a vehicle, so an autopilot cannot drive it", info.name));
  Car car{.id = vehicle,
          .driven_at = world.frame().tick,
          .front_length = info.half_size.x + info.box_centre.x,
          .rear_length = info.half_size.x - info.box_centre.x,
          .half_size = info.half_size,
          .limits = limits_of(world, vehicle)};
  car.hard_braking = std::min(car.limits.full_braking, hardest_planned_braking);
  car.reservations.reserve(reserved_capacity);
  return car;
}

void Driver::locate(const World& world) {
  const std::optional<Waypoint> start = std::exchange(state_.start, std::nullopt);
  start_from(start ? scene_.graph().locate(*start) : find_place(world, car_.id, scene_.graph()), world);
}

void Driver::set_options(const AutopilotOptions& options) {
  constexpr double least_gap = 0.5;  // Metres; a car cannot stop more precisely than this.
  car_.options = options;
  car_.options.min_gap = std::max(options.min_gap, least_gap);
}

void Driver::start_from(ChainPoint place, const World& world) {
  car_.path.restart(place, 0, world.frame().state(car_.id).pose.position.xy());
  car_.observe(world.frame());
  if (std::abs(car_.path.offset()) > max_lateral_error / 2) rejoin_centre();
  state_.navigator.reopen();
  release_zones_from(car_, -infinity);
}

void Driver::rejoin_centre() {
  constexpr double joining_time = 3;
  car_.path.return_to_centre(
      std::max(min_lane_change_length + std::abs(car_.path.offset()), joining_time * car_.speed));
}

/// True if something else has driven or teleported the vehicle since this autopilot's last step.
bool Driver::was_moved(const World& world) {
  constexpr double furthest_push = 2;
  const Frame& frame = world.frame();
  const Vec2 before = std::exchange(state_.last_position, frame.state(car_.id).pose.position.xy());
  const double max_travel = 2 * car_.speed * world.options().step + furthest_push;
  return car_.driven_at + 1 < frame.tick ||
         distance_squared(before, state_.last_position) > max_travel * max_travel;
}

/// Where a ramp forks off and climbs, the vehicle's position does not tell which of the two roads carries it.
void Driver::keep_to_own_level(World& world) const {
  constexpr Span level_difference{0.3, 1.5};
  const auto [chain, at] = car_.path.place();
  const double apart = world.lane_position(car_.id).centre.z - car_.path.chord().height_at(at);
  if (level_difference.contains(std::abs(apart))) world.choose_surface(car_.id, chain->waypoint(at));
}

Control Driver::run_step(World& world) {
  const Frame& frame = world.frame();
  if (was_moved(world)) {
    locate(world);
    state_.navigator.roam();
    if (state_.goal && !car_.parked) state_.replan_at = -infinity;
    state_.must_plan = true;
  }
  car_.driven_at = frame.tick;
  car_.observe(frame);
  if (state_.must_plan || scene_.updated_at() == frame.tick) plan(world);
  const Drive& drive = world.drive(car_.id);
  const double acceleration = smoothed_acceleration(world.options().step);
  if (car_.is_backing()) {
    return is_boxed_in(car_, scene_, world) ? Control{.brake = 1}
                                            : reversing_control(car_, frame.state(car_.id), drive);
  }
  if (state_.holds_still) return {.brake = 1, .hand_brake = car_.parked};

  Control control = drive.model->pedals_for(acceleration, drive.state, drive.uphill);
  if (control.reverse) return {.brake = 1};
  const double curvature = state_.steering.curvature(car_, frame.state(car_.id), *drive.model);
  control.steer = drive.model->steer_for_curvature(curvature, car_.speed);
  return control;
}

/// The planned acceleration, built up gradually and within the grip. Braking is never held back.
double Driver::smoothed_acceleration(double step) {
  const Limits& limits = car_.limits;
  const double acceleration = std::min(
      {state_.acceleration, limits.comfort * comfortable_acceleration, state_.driving + limits.jerk * step});
  state_.driving = state_.holds_still || car_.is_backing() ? 0 : std::max(acceleration, 0.0);
  return acceleration;
}

void Driver::plan(World& world) {
  constexpr double min_start_acceleration = 0.25;
  const double elapsed = world.frame().time - state_.planned_at;
  state_.planned_at = world.frame().time;
  state_.must_plan = false;
  update_state(world, elapsed);
  keep_to_own_level(world);

  PlanningHorizon horizon{.end = car_.front() + look_ahead_distance(car_), .elapsed = elapsed};
  state_.navigator.extend(car_.path, horizon.end + car_.length());
  const VehicleModel& model = *world.drive(car_.id).model;
  car_.hard_braking = available_braking(car_, horizon.end);
  SpeedPlanner planner(car_.speed, std::min(car_.cruise_speed, highest_safe_speed(car_)), car_.limits,
                       planned_braking(car_));
  state_.steering.plan(car_, model, planner);
  limit_for_curves(car_, horizon.end, planner);
  limit_for_narrow_meeting(car_, planner);
  Rules::limit_for_speed_limits(world, car_, horizon.end, planner);
  horizon.stop_line = state_.rules.limit_for_signals(world, car_, horizon.end, planner);
  horizon.leader =
      ObstacleDetector(world, car_, car_.path, horizon.end, planner).detect(scene_, car_.off_path);
  note_blocker(car_, horizon.leader, world.frame());
  count_wait(car_, horizon.leader, elapsed);
  if (state_.steering.runs_off_road(car_, world)) {
    // The impasses come from a model of the vehicle, which may just make a turn that the vehicle does not.
    state_.navigator.end_at(car_.path.station());
    planner.stop_after(0);
  }
  limit_for_path_end(planner);
  limit_for_contact(world, planner);
  plan_reversing(car_, horizon.leader, scene_, world);
  if (!car_.parked && !car_.is_backing()) {
    reserve_conflict_zones(car_, state_.navigator, scene_, horizon, planner);
    manoeuvre(world, horizon);
  }

  state_.acceleration = planner.acceleration();
  state_.holds_still = car_.speed < standstill &&
                       state_.acceleration < std::min(min_start_acceleration, car_.cruise_speed + 1e-9);
}

void Driver::update_state(World& world, double elapsed) {
  constexpr double aligned = 0.82;  // The cosine of 35 degrees.
  constexpr double turning_speed = 3;
  Path& path = car_.path;
  path.forget_before(car_.rear() - longest_retreat);
  if (path.station() > state_.replan_at) plan_route(world);
  car_.stopped_for = car_.speed < standstill / 4 ? car_.stopped_for + elapsed : 0;
  car_.stalled_for = std::min(car_.stalled_for + elapsed, car_.stopped_for);
  car_.starting_for = std::max(0.0, car_.starting_for - elapsed);
  car_.cruise_speed = std::min(Rules::cruise_speed(world, car_), car_.limits.top_speed);
  if (in_unreserved_zone(car_)) car_.contested_until = car_.next_zone->to;
  if (!path.shifting() || (car_.request && !car_.request->granted)) car_.request.reset();

  // If the car is far off its planned line (after a push, or where the lane changes its width at once),
  // plan a new way back to the centre line.
  const double lateral_error = std::abs(path.offset() - path.lateral(path.station()).offset);
  if (lateral_error > 2 * max_lateral_error && !state_.steering.is_pursuing()) rejoin_centre();
  const Vec2 course = rotated(normalized(Vec2{1, path.shifting() ? path.lateral(path.station()).slope : 0}),
                              path.chord().direction);
  state_.misaligned = dot(course, world.frame().state(car_.id).forward) < aligned;
  if (state_.misaligned) car_.cruise_speed = std::min(car_.cruise_speed, turning_speed);
  car_.off_path = path.shifting() || std::abs(path.offset()) > max_lateral_error || state_.misaligned ||
                  car_.oversize() || car_.is_backing() || car_.rear() < car_.contested_until;
}

void Driver::limit_for_path_end(SpeedPlanner& planner) {
  constexpr double arrived = 0.5;
  const auto& end = state_.navigator.end();
  if (end && end->kind != PathEnd::Kind::exit && !car_.parked) {
    const double left = end->station - car_.path.station();
    planner.stop_after(left);
    car_.parked = end->kind != PathEnd::Kind::lane_change && left < arrived;
    if (car_.parked) release_zones_from(car_, -infinity);
  }
  if (car_.parked) planner.stop_after(car_.stopping_distance());
}

/// In a corner or a narrow meeting, missing its planned line matters, so the car also looks along the arc
/// that it really steers.
void Driver::limit_for_contact(const World& world, SpeedPlanner& planner) {
  constexpr double cornering_speed = 5;
  const bool is_tight =
      (state_.steering.is_pursuing() || car_.give_way.meeting) && car_.speed < cornering_speed;
  if ((!state_.misaligned && !is_tight) || car_.options.ignore_vehicles) return;
  const VehicleModel& model = *world.drive(car_.id).model;
  const double wanted = state_.steering.curvature(car_, world.frame().state(car_.id), model);
  const double curvature = model.curvature(model.steer_for_curvature(wanted, car_.speed), car_.speed);
  if (const std::optional<ActorId> other = imminent_contact(world, car_, curvature)) {
    planner.stop_after(0);
    if (car_.speed < standstill) car_.waits_for = other;
  }
}

void Driver::manoeuvre(World& world, const PlanningHorizon& horizon) {
  const ManoeuvreContext context{world, scene_, car_, state_.navigator, horizon};
  if (state_.command && change_on_command(context, *state_.command)) {
    state_.command.reset();
    if (state_.goal) plan_route(world);
    return;
  }
  give_up_missed_change();
  const auto& end = state_.navigator.end();
  if (end && end->kind == PathEnd::Kind::lane_change && change_for_route(context)) return;
  const bool may_pass = horizon.leader.exists() && car_.options.overtakes && !car_.path.shifting();
  if (may_pass && (overtake(context) || avoid_obstacle(context))) return;
  keep_aside(context);

  const bool at_zone = car_.next_zone && car_.next_zone->from - car_.front() < car_.length();
  if (!at_zone || car_.speed >= standstill) {
    state_.blocked_for = 0;
  } else if ((!car_.ready || (car_.seniority > max_wait && car_.waits_for)) &&
             horizon.stop_line > car_.next_zone->from + car_.length()) {
    state_.blocked_for += horizon.elapsed;
  }
  reroute_if_blocked();
}

/// Makes a roaming car that has waited too long at a jammed conflict zone choose its branch again.
void Driver::reroute_if_blocked() {
  constexpr double gridlocked_after = 20;
  // A green light lasts too short for more patience.
  const double max_wait_at_zone = car_.has_green() ? 2 : 6;
  if (state_.blocked_for <= max_wait_at_zone || state_.navigator.has_route()) return;
  Path& path = car_.path;
  const auto under_body = [&](const PathSegment& segment) { return segment.start < car_.front(); };
  const auto kept = std::max<std::size_t>(1, std::ranges::count_if(path.ahead(), under_body));
  if (!car_.reservations.empty() && car_.reservations.back().to > path.ahead()[kept - 1].end()) return;
  state_.blocked_for = 0;
  if (kept < path.ahead().size()) state_.navigator.avoid(*path.ahead()[kept].chain);
  path.truncate(kept);
  state_.navigator.reopen();
  if (car_.stopped_for > gridlocked_after) state_.navigator.accept_dead_end();
  car_.next_zone.reset();
  state_.navigator.extend(path, car_.front() + look_ahead_distance(car_));
  car_.next_zone = next_conflict_zone(car_, state_.navigator, path.end());
}

/// Gives up a lane change that the car has missed, is too fast to make, or has waited too long for.
void Driver::give_up_missed_change() {
  constexpr double max_wait_roaming = 15;
  constexpr double max_wait_on_route = 60;
  const Path& path = car_.path;
  const auto& end = state_.navigator.end();
  if (!end || end->kind != PathEnd::Kind::lane_change) return;
  const double last_chance = end->window.to + min_lane_change_length / 2;
  const bool missed = path.station() + car_.hard_stopping_distance() > last_chance;
  const bool stuck = end->station - path.station() < car_.length() &&
                     car_.stopped_for > (state_.navigator.has_route() ? max_wait_on_route : max_wait_roaming);
  // A background car that finds no gap at all leaves the map where its lane ends.
  const bool leaves = stuck && state_.navigator.uses_exits() && car_.stopped_for > 2 * max_wait_roaming;
  if ((!missed && !stuck) || (!leaves && !state_.navigator.can_give_up_change(path))) return;
  if (state_.goal) state_.replan_at = last_chance;
  state_.navigator.roam();
  if (car_.stopped_for > 2 * max_wait_roaming) state_.navigator.keep_lane();
}

void Driver::set_destination(World& world, Waypoint goal) {
  car_.observe(world.frame());
  state_.goal = goal;
  plan_route(world);
}

/// Searches for a route to the goal. Just past a fork the car can still take any branch, so each is tried.
void Driver::plan_route(World& world) {
  const ChainPoint place = car_.path.place();
  const ActorState& state = world.frame().state(car_.id);
  Route best = state_.route_planner.plan(place.chain->waypoint(place.at), *state_.goal);
  for (const LaneFork& fork : place.chain->forks) {
    const ChainPoint branch{fork.other, fork.other->nearest(state.pose.position.xy())};
    const bool slow_enough = car_.speed * car_.speed < 2 * fork.other->first_curve.speed_squared;
    if (!slow_enough || pose_error(branch, state) > pose_error(place, state) + 1) continue;
    Route route = state_.route_planner.plan(fork.other->waypoint(branch.at), *state_.goal);
    if (!route.legs.empty() && (best.legs.empty() || length(route) < length(best) - 1))
      best = std::move(route);
  }
  take_route(world, best);
  world.report({.actor = car_.id, .what = std::move(best)});
}

void Driver::set_route(const World& world, const Route& route) {
  car_.observe(world.frame());
  state_.goal = route.to;
  take_route(world, route);
}

void Driver::take_route(const World& world, const Route& route) {
  state_.must_plan = true;
  state_.replan_at = infinity;
  car_.parked = route.legs.empty();
  if (car_.parked) {
    state_.navigator.roam();
    return release_zones_from(car_, -infinity);
  }
  const ChainPoint start = scene_.graph().locate({route.legs.front().lane, route.legs.front().from_s});
  if (start.chain != car_.path.segment().chain) start_from(start, world);
  release_zones_from(car_, state_.navigator.take_route(route, car_.path) + 1e-6);
}

bool Driver::has_lane_on(const World& world, Side side) {
  car_.observe(world.frame());
  return lane_beside(scene_.graph(), car_.path, side).has_value();
}

void Driver::change_lane(const World& world, const LaneChange& change) {
  if (!has_lane_on(world, change.side)) {
    throw InputError(fmt::format("\"{}\" cannot change lane: no driving lane on its {} goes its way",
                                 world.frame().info(car_.id).name,
                                 change.side == Side::left ? "left" : "right"));
  }
  state_.command = change;
  state_.must_plan = true;
}

}  // namespace roadtest::autopilot
