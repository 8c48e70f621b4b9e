#include "autopilot/scene.hpp"

#include <cmath>

#include "autopilot/pace.hpp"

namespace roadtest::autopilot {
namespace {

/// Seconds between surveys, and so the longest that a driver takes to notice anything.
constexpr double survey_period = 0.2;
constexpr double stray_cell_size = 64;
/// For how many seconds ahead a stranger's ways are marked, and a stray's straight course is minded.
constexpr double stranger_notice = 9;
constexpr double stray_notice = 3;
constexpr double walker_reach = 8;

bool stops_for_red(const Frame& frame, const Track& track, const Arrival& arrival) {
  constexpr double firm_braking = 4;
  return std::ranges::any_of(track.lines, [&](const Line& line) {
    return line.kind == SignalKind::light && frame.light(line.signal) == LightState::red &&
           line.at - arrival.body.to > braking_distance(arrival.speed, firm_braking);
  });
}

}  // namespace

Scene::Scene(const Network& network)
    : network_(&network),
      occupants_(network.cell_count()),
      arrivals_(network.tracks().size()),
      stray_grid_(stray_cell_size) {}

void Scene::enrol(Car& car) {
  if (members_.size() <= index_of(car.id)) members_.resize(index_of(car.id) + 1);
  members_[index_of(car.id)].car = &car;
}

void Scene::leave(const Car& car) {
  if (members_[index_of(car.id)].car == &car) members_[index_of(car.id)].car = nullptr;
  // The lists point at the car, so they go until the next update surveys afresh.
  occupants_.clear(0);
  arrivals_.clear(0);
  next_survey_ = 0;
}

void Scene::update(const World& world) {
  const Frame& frame = world.frame();
  if (frame.tick < next_survey_ && frame.actors.size() == surveyed_actors_) return;
  constexpr double rounding = 1e-6;
  const auto period = static_cast<std::int64_t>(survey_period / world.options().step + rounding);
  surveyed_at_ = frame.tick;
  next_survey_ = frame.tick + period;
  survey(world);
}

void Scene::survey(const World& world) {
  constexpr std::size_t ample_each = 8;
  constexpr std::size_t ample_spare = 64;
  const Frame& frame = world.frame();
  const std::size_t count = frame.actors.size();
  if (count != surveyed_actors_) {
    surveyed_actors_ = count;
    members_.resize(std::max(members_.size(), count));
    strays_.reserve(count);
    queue_.reserve(ample_spare);
    // Filled once with everyone, the grid has room for any number of strays.
    stray_points_.resize(count);
    stray_grid_.assign(stray_points_);
  }
  occupants_.clear(count * ample_each + ample_spare);
  arrivals_.clear(count * ample_each + ample_spare);
  strays_.clear();
  stray_points_.clear();
  longest_occupant_ = stray_reach_ = 0;
  for (std::size_t i = 0; i < count; ++i) {
    if (!frame.actors[i].present) continue;
    if (Car* car = driven(id_at<ActorId>(i), frame)) {
      survey_car(world, *car);
    } else {
      survey_other(world, id_at<ActorId>(i));
    }
  }
  stray_grid_.assign(stray_points_);
}

Car* Scene::driven(ActorId actor, const Frame& frame) const {
  Car* car = index_of(actor) < members_.size() ? members_[index_of(actor)].car : nullptr;
  const bool takes_part =
      car && car->driven_at + 1 >= frame.tick && !car->parked && !car->options.ignore_vehicles;
  return takes_part ? car : nullptr;
}

void Scene::survey_car(const World& world, Car& car) {
  car.observe(world.frame());
  show_body(car);
  for (const Span gate : car.claims) show_claim(car, gate);
  if (car.gate && car.ready) show_arrival(car, *car.gate, Arrival::Kind::intent);
  if (car.astray) {
    const Stray stray = describe(world, car.id);
    add_stray(stray);
    add_loose(world, stray);
  }
}

void Scene::show_body(const Car& car) {
  const Span body{car.rear(), car.front()};
  for (const Step& step : car.path.steps()) {
    if (step.start > body.to) break;
    add_occupant(*step.track,
                 {.span = body.shifted(-step.start), .speed = car.speed, .car = &car, .actor = car.id});
  }
  if (const auto& request = car.request) {
    const auto kind = request->granted ? Occupant::Kind::in_lane : Occupant::Kind::asking;
    add_occupant(*request->track, {.span = request->span, .actor = car.id, .kind = kind});
  }
}

void Scene::show_arrival(const Car& car, Span gate, Arrival::Kind kind) {
  for (const Step& step : car.path.steps()) {
    if (step.start >= gate.to) break;
    if (step.end() <= gate.from || step.track->conflicts.empty()) continue;
    arrivals_.add(step.track->index, {.body = Span{car.rear(), car.front()}.shifted(-step.start),
                                      .until = gate.to - step.start,
                                      .speed = car.speed,
                                      .waited = car.waited,
                                      .car = &car,
                                      .kind = kind});
  }
}

void Scene::survey_other(const World& world, ActorId actor) {
  const ActorState& state = world.frame().state(actor);
  const Vec2 velocity = state.velocity.xy();
  if (dot(velocity, velocity) > standstill * standstill)
    members_[index_of(actor)].moved_at = world.frame().time;
  const Stray stray = describe(world, actor);
  add_stray(stray);
  if (stray.kind != ActorKind::walker) add_loose(world, stray);
}

Stray Scene::describe(const World& world, ActorId actor) const {
  constexpr double longest_halt = 10;
  const Frame& frame = world.frame();
  const ActorState& state = frame.state(actor);
  Stray stray{.actor = actor,
              .kind = frame.info(actor).kind,
              .box = frame.body(actor),
              .velocity = state.velocity.xy(),
              .autopilot = driven(actor, frame) != nullptr};
  if (stray.autopilot || index_of(actor) >= members_.size()) return stray;
  const double moved_at = members_[index_of(actor)].moved_at;
  const bool halted_for_long = frame.time - std::max(moved_at, 0.0) > longest_halt;
  stray.parked =
      moved_at < frame.time && (stray.kind == ActorKind::prop || state.control.hand_brake || halted_for_long);
  return stray;
}

void Scene::add_stray(const Stray& stray) {
  const double travel = stray.autopilot ? 0 : length(stray.velocity) * stray_notice;
  const double reach = stray.box.half_size.x + stray.box.half_size.y + travel;
  stray_reach_ =
      std::max(stray_reach_, stray.kind == ActorKind::walker ? std::max(reach, walker_reach) : reach);
  stray_points_.push_back({stray.box.centre.xy(), static_cast<std::uint32_t>(strays_.size())});
  strays_.push_back(stray);
}

void Scene::add_occupant(const Track& track, const Occupant& occupant) {
  longest_occupant_ = std::max(longest_occupant_, occupant.span.length());
  occupants_.add(track.cell_at(occupant.span.from), occupant);
}

void Scene::add_loose(const World& world, const Stray& stray) {
  constexpr int most_hops = 12;
  const LanePosition& position = world.lane_position(stray.actor);
  if (!network_->track_of(position.waypoint.lane)) return;
  const double clearance = distance(position.centre.xy(), stray.box.centre.xy()) -
                           half_extent_along(stray.box, right_of(position.forward));
  if (clearance > design_width / 2) return;
  const auto [track, at] = network_->locate(position.waypoint);
  const Span body = Span{at, at}.grown(half_extent_along(stray.box, position.forward));
  const double speed = dot(stray.velocity, position.forward);
  add_occupant(*track, {.span = body, .speed = speed, .actor = stray.actor, .kind = Occupant::Kind::loose});
  if (!stray.autopilot && speed > standstill)
    expect_stranger(world.frame(), *track, {.body = body, .speed = speed, .kind = Arrival::Kind::stranger},
                    most_hops);
}

void Scene::expect_stranger(const Frame& frame, const Track& track, Arrival arrival, int hops) {
  constexpr double least_reach = 10;
  if (!track.conflicts.empty()) arrivals_.add(track.index, arrival);
  if (hops == 0 || stops_for_red(frame, track, arrival)) return;
  arrival.body = arrival.body.shifted(-track.length);
  if (-arrival.body.to > least_reach + arrival.speed * stranger_notice) return;
  // Each fork costs more, which bounds the walk on a dense net of short tracks.
  const int left = std::max(0, hops - static_cast<int>(track.successors.size()));
  for (const Track* next : track.successors) expect_stranger(frame, *next, arrival, left);
}

}  // namespace roadtest::autopilot
