#include "autopilot/driver.hpp"

#include <cmath>
#include <utility>

#include <fmt/format.h>

namespace roadtest::autopilot {
namespace {

/// An error from the line, in metres, beyond which a vehicle is astray.
constexpr double on_line = 0.5;

/// How badly a pose suits a track, in metres.
double misfit(TrackPoint place, const ActorState& state) {
  constexpr double metres_for_a_right_angle = 8;
  const Chord& chord = place.track->chord_at(place.at);
  return distance(with_z(chord.point(place.at), chord.height_at(place.at)), state.pose.position) +
         metres_for_a_right_angle * distance(chord.direction, state.forward) / std::sqrt(2.0);
}

/// Where a vehicle is. In a junction several lanes lie under it, and its heading tells which it is on.
TrackPoint find_place(const World& world, ActorId vehicle, const Network& network) {
  const LaneId lane = world.lane_position(vehicle).waypoint.lane;
  if (index_of(lane) >= world.map().lanes().size() || !network.track_of(lane))
    throw InputError(fmt::format("\"{}\" has no driving lane for an autopilot to follow",
                                 world.frame().info(vehicle).name));
  const ActorState& state = world.frame().state(vehicle);
  TrackPoint best = network.locate(world.lane_position(vehicle).waypoint);
  const auto offer = [&](const Track* track) {
    constexpr double clearly = 0.05;
    const TrackPoint place{track, track->nearest(state.pose.position.xy())};
    if (misfit(place, state) < misfit(best, state) - clearly) best = place;
  };
  const Track& first = *best.track;
  for (const Conflict& conflict : first.conflicts) offer(conflict.other);
  for (const Fork& fork : first.forks) offer(fork.other);
  return best;
}

/// How far ahead it looks: far enough to stop gently, and to be seen coming at a junction.
double view_distance(const Car& car) {
  constexpr double least = 27.5;
  constexpr double notice = 7;
  return least + car.options.min_gap +
         std::max(car.speed * notice, braking_distance(car.speed) + car.speed * (car.options.headway + 1));
}

}  // namespace

Driver::Driver(World& world, const AgentContext& context, Scene& scene, const AutopilotOptions& options)
    : scene_(&scene),
      thought_at_(world.frame().time),
      navigator_(context.random),
      planner_(context.town, {.budget = context.budget, .quirks = world.options().quirks}) {
  constexpr std::size_t ample_claims = 16;
  const ActorInfo& info = world.frame().info(context.vehicle);
  if (info.kind != ActorKind::vehicle)
    throw InputError(fmt::format("\"{}\" is not a vehicle, so an autopilot cannot drive it", info.name));
  car_.id = context.vehicle;
  car_.driven_at = world.frame().tick;
  car_.nose = info.half_size.x + info.box_centre.x;
  car_.tail = info.half_size.x - info.box_centre.x;
  car_.half_size = info.half_size;
  car_.hard_braking = world.drive(context.vehicle).model->brake_deceleration();
  set_options(options);
  last_position_ = world.frame().state(car_.id).pose.position.xy();
  car_.claims.reserve(ample_claims);
  start_from(find_place(world, car_.id, scene.network()), world);
  scene.enrol(car_);
}

Driver::~Driver() { scene_->leave(car_); }

void Driver::set_options(const AutopilotOptions& options) {
  constexpr double least_gap = 0.5;  // It cannot stop more exactly than this.
  car_.options = options;
  car_.options.min_gap = std::max(options.min_gap, least_gap);
}

void Driver::start_from(TrackPoint place, const World& world) {
  car_.path.restart(place, 0, world.frame().state(car_.id).pose.position.xy());
  car_.observe(world.frame());
  if (std::abs(car_.path.offset()) > on_line / 2) rejoin_centre();
  navigator_.reopen();
  drop_gates_from(car_, -infinity);
}

void Driver::rejoin_centre() {
  constexpr double joining_time = 3;
  car_.path.join_centre(std::max(tightest_change + std::abs(car_.path.offset()), joining_time * car_.speed));
}

/// Whether someone else has driven it since its last step, or has put it somewhere else.
bool Driver::was_moved(const World& world) {
  constexpr double furthest_push = 2;
  const Frame& frame = world.frame();
  const Vec2 before = std::exchange(last_position_, frame.state(car_.id).pose.position.xy());
  const double stride = 2 * car_.speed * world.options().step + furthest_push;
  return car_.driven_at + 1 < frame.tick || distance_squared(before, last_position_) > stride * stride;
}

Control Driver::step(World& world) {
  const Frame& frame = world.frame();
  if (was_moved(world)) {
    start_from(find_place(world, car_.id, scene_->network()), world);
    navigator_.roam();
    if (goal_ && !car_.parked) replan_at_ = -infinity;
    must_think_ = true;
  }
  car_.driven_at = frame.tick;
  car_.observe(frame);
  if (must_think_ || scene_->surveyed_at() == frame.tick) think(world);
  if (holds_) return {.brake = 1, .hand_brake = car_.parked};

  const Drive& drive = world.drive(car_.id);
  Control control = drive.model->pedals_for(acceleration_, drive.state, drive.uphill);
  control.steer =
      drive.model->steer_for_curvature(steering_curvature(frame.state(car_.id), *drive.model), car_.speed);
  return control;
}

void Driver::think(World& world) {
  constexpr double worth_starting = 0.25;
  const double elapsed = world.frame().time - thought_at_;
  thought_at_ = world.frame().time;
  must_think_ = false;
  take_stock(world, elapsed);

  Outlook outlook{.horizon = car_.front() + view_distance(car_), .elapsed = elapsed};
  navigator_.extend(car_.path, outlook.horizon + car_.length());
  Pace pace(car_.speed, car_.cruise);
  mind_bends(car_, outlook.horizon, pace);
  rules_.mind_limits(world, car_, outlook.horizon, pace);
  outlook.stop_line = rules_.mind_signals(world, car_, outlook.horizon, pace);
  outlook.leader = Lookout(world, car_, car_.path, outlook.horizon, pace).look(*scene_, car_.astray);
  mind_path_end(pace);
  if (lost_ && !car_.options.ignore_vehicles && heads_into_someone(world, car_)) pace.stop_after(0);
  if (!car_.parked) {
    mind_gates(car_, navigator_, *scene_, outlook, pace);
    manoeuvre(world, outlook);
  }

  acceleration_ = pace.acceleration();
  holds_ = car_.speed < standstill && acceleration_ < std::min(worth_starting, car_.cruise + 1e-9);
}

void Driver::take_stock(World& world, double elapsed) {
  constexpr double aligned = 0.82;  // The cosine of 35 degrees.
  constexpr double turning_speed = 3;
  Path& path = car_.path;
  path.forget_before(car_.rear());
  if (path.station() > replan_at_) plan_route(world);
  car_.stood = car_.speed < standstill / 4 ? car_.stood + elapsed : 0;
  car_.cruise = Rules::cruise_speed(world, car_);
  if (trespasses(car_)) wary_until_ = car_.gate->to;
  if (!path.shifting() || (car_.request && !car_.request->granted)) car_.request.reset();

  // A lane that jumps aside, a push, or a turn too tight to follow: it plans a way back from where it is.
  if (std::abs(path.offset() - path.line(path.station()).offset) > 2 * on_line) rejoin_centre();
  const Vec2 course =
      rotated(normalized({1, path.shifting() ? path.line(path.station()).slope : 0}), path.chord().direction);
  lost_ = dot(course, world.frame().state(car_.id).forward) < aligned;
  if (lost_) car_.cruise = std::min(car_.cruise, turning_speed);
  const bool oversize = car_.length() > design_length || 2 * car_.half_size.y > design_width;
  car_.astray =
      path.shifting() || std::abs(path.offset()) > on_line || lost_ || oversize || car_.rear() < wary_until_;
}

void Driver::mind_path_end(Pace& pace) {
  constexpr double arrived = 0.5;
  const auto& end = navigator_.end();
  if (end && !car_.parked) {
    const double left = end->station - car_.path.station();
    pace.stop_after(left);
    car_.parked = end->kind != PathEnd::Kind::lane_change && left < arrived;
    if (car_.parked) drop_gates_from(car_, -infinity);
  }
  if (car_.parked) pace.stop_after(braking_distance(car_.speed));
}

void Driver::manoeuvre(World& world, const Outlook& outlook) {
  const Situation now{world, *scene_, car_, navigator_, outlook};
  if (command_ && change_on_command(now, *command_)) {
    command_.reset();
    if (goal_) plan_route(world);
    return;
  }
  const auto& end = navigator_.end();
  if (end && end->kind == PathEnd::Kind::lane_change && change_for_route(now)) return;
  const bool may_pass = outlook.leader.exists() && car_.options.overtakes && !car_.path.shifting();
  if (may_pass && (overtake(now) || go_round(now))) return;

  const bool at_gate = car_.gate && car_.gate->from - car_.front() < car_.length();
  if (!at_gate || car_.speed >= standstill) {
    shut_out_ = 0;
  } else if (!car_.ready && outlook.stop_line > car_.gate->from + car_.length()) {
    shut_out_ += outlook.elapsed;
  }
  find_another_way();
}

/// Gives up a lane change that it has missed or cannot make, and a roaming vehicle's turn into a jam.
void Driver::find_another_way() {
  constexpr double patience_at_a_gate = 6;
  constexpr double patience_roaming = 15;
  constexpr double patience_on_a_route = 60;
  Path& path = car_.path;
  if (shut_out_ > patience_at_a_gate && !navigator_.has_route() && car_.claims.empty()) {
    shut_out_ = 0;
    const auto under_body = [&](const Step& step) { return step.start < car_.front(); };
    path.truncate(std::max<std::size_t>(1, std::ranges::count_if(path.ahead(), under_body)));
    navigator_.reopen();
    car_.gate.reset();
    navigator_.extend(path, car_.front() + view_distance(car_));
    car_.gate = next_gate(car_, navigator_, path.end());
    return;
  }
  const auto& end = navigator_.end();
  if (!end || end->kind != PathEnd::Kind::lane_change || path.steps().back().track->successors.empty())
    return;
  const bool missed = path.station() > end->window.to + tightest_change / 2;
  const bool stuck = end->station - path.station() < car_.length() &&
                     car_.stood > (navigator_.has_route() ? patience_on_a_route : patience_roaming);
  if (!missed && !stuck) return;
  if (goal_) replan_at_ = path.end();
  navigator_.roam();
}

/// The line's own curvature, and a correction that takes the origin back to the line without overshoot.
double Driver::steering_curvature(const ActorState& state, const VehicleModel& model) const {
  constexpr double steepest_return = 0.6;
  const Path& path = car_.path;
  const Chord& chord = path.chord();
  const double speed = car_.speed;
  const Sideways line = path.shifting() ? path.line(path.station()) : Sideways{};
  const double cosine = path.shifting() ? 1 / std::sqrt(1 + line.slope * line.slope) : 1;
  const double curvature = chord.curvature + line.curvature * cosine * cosine * cosine;
  // The body turns a moment after the wheel, so the wheel takes the line's bends that much early.
  const double lag = speed * speed * model.constants().yaw_lag;
  const double early = path.shifting() ? path.line(path.station() + lag).curvature - line.curvature : 0;

  const double across = cross(chord.direction, state.forward);
  const double heading =
      dot(chord.direction, state.forward) > 0 ? across : std::copysign(2.0, across) - across;
  const double along = std::clamp(path.place().at - chord.start, 0.0, chord.length);
  // In a turn the origin moves to the inside of where the body points, less the drift of the tires.
  const double crab =
      curvature * (model.physics().rear_axle_behind_origin - model.constants().side_slip * speed * speed);
  const double course_error =
      heading + crab - chord.curvature * (along - chord.length / 2) - line.slope * cosine;

  // The body answers the wheel more slowly at speed, so the distance to settle grows faster than the speed.
  const double per_metre = 1 / (2.5 + speed * (0.3 + 0.02 * speed));
  const double aim =
      std::clamp((line.offset - path.offset()) * per_metre / 2, -steepest_return, steepest_return);
  return curvature + early + 2 * per_metre * (aim - course_error);
}

void Driver::set_destination(World& world, Waypoint goal) {
  car_.observe(world.frame());
  goal_ = goal;
  plan_route(world);
}

/// Just past a fork the vehicle is still on each of its branches, so it takes the one that serves best.
void Driver::plan_route(World& world) {
  const TrackPoint place = car_.path.place();
  const ActorState& state = world.frame().state(car_.id);
  Route best = planner_.plan(place.track->waypoint(place.at), *goal_);
  for (const Fork& fork : place.track->forks) {
    const TrackPoint branch{fork.other, fork.other->nearest(state.pose.position.xy())};
    const bool slow_enough = car_.speed * car_.speed < 2 * fork.other->first_bend.speed_squared;
    if (!slow_enough || misfit(branch, state) > misfit(place, state) + 1) continue;
    Route route = planner_.plan(fork.other->waypoint(branch.at), *goal_);
    if (!route.legs.empty() && (best.legs.empty() || length(route) < length(best) - 1))
      best = std::move(route);
  }
  take_route(world, best);
  world.report({.actor = car_.id, .what = std::move(best)});
}

void Driver::set_route(const World& world, const Route& route) {
  car_.observe(world.frame());
  goal_ = route.to;
  take_route(world, route);
}

void Driver::take_route(const World& world, const Route& route) {
  must_think_ = true;
  replan_at_ = infinity;
  car_.parked = route.legs.empty();
  if (car_.parked) {
    navigator_.roam();
    return drop_gates_from(car_, -infinity);
  }
  const TrackPoint start = scene_->network().locate({route.legs.front().lane, route.legs.front().from_s});
  if (start.track != car_.path.step().track) start_from(start, world);
  drop_gates_from(car_, navigator_.take_route(route, scene_->network(), car_.path) + 1e-6);
}

bool Driver::has_lane_on(const World& world, Side side) {
  car_.observe(world.frame());
  return lane_beside(scene_->network(), car_.path, side).has_value();
}

void Driver::change_lane(const World& world, const LaneChange& change) {
  if (!has_lane_on(world, change.side)) {
    throw InputError(fmt::format("\"{}\" cannot change lane: no driving lane on its {} goes its way",
                                 world.frame().info(car_.id).name,
                                 change.side == Side::left ? "left" : "right"));
  }
  command_ = change;
  must_think_ = true;
}

}  // namespace roadtest::autopilot
