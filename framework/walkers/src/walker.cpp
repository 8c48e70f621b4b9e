#include "walker.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include <fmt/format.h>

namespace roadtest::walkers {
namespace {

/// A path keeps this far from kerbs and walls: a body's radius, and as much again.
constexpr double margin = 0.6;
constexpr double point_reach = 0.3;
constexpr double arrival_reach = 0.1;

constexpr double kerb_reach = 1;
constexpr double kerb_timeout = 60;
/// A vehicle that stands may well be waiting for the walker, so it holds the walker for only this long.
constexpr double patience = 3;
constexpr double longest_look_across = 40;

constexpr double stuck_time = 4;
constexpr double stuck_distance = 0.5;

}  // namespace

Walker::Walker(const World& world, const NavMesh& mesh, ActorId id, const WalkerOptions& options,
               Random random)
    : id_(id), options_(options), random_(random), yaw_(world.frame().state(id).pose.yaw) {
  set_speed(options.speed);
  const Box body = world.frame().body(id);
  place_ = snap_to_mesh(mesh, body.centre - Vec3{0, 0, body.half_size.z}, options.crossing);
  on_road_ = mesh.polygon(place_.polygon).area != Area::sidewalk;
  if (on_road_) phase_ = Phase::crossing;
  stop_.lights.reserve(8);
}

void Walker::set_speed(double speed) {
  if (!std::isfinite(speed) || speed < 0) {
    throw InputError(fmt::format("a walker's speed is {} m/s; it must be finite and at least 0", speed));
  }
  options_.speed = speed;
  last_check_time_ = infinity;
}

void Walker::go_to(World& world, Commons& commons, Vec3 goal) {
  const NavPoint target = snap_to_mesh(*commons.mesh, goal, options_.crossing);
  if (!path_.empty()) report(world, WalkerEvent::replan);
  if (plan(world, commons, target) || path_.empty()) wanders_ = false;
}

void Walker::step(World& world, Commons& commons) {
  const double time = world.frame().time;
  if (wanders_ && path_.empty() && (!planned_at_ || time - *planned_at_ >= stuck_time))
    plan_again(world, commons);
  if (phase_ == Phase::at_kerb && time - stop_.since > kerb_timeout) plan_again(world, commons);
  if (phase_ == Phase::on_sidewalk && !path_.empty()) stop_at_kerb(world, commons);
  const bool waiting = phase_ == Phase::at_kerb && must_wait(world, commons);
  if (!waiting && !path_.empty()) pass_points(world);

  move(world, commons, waiting);
  note_ground(world, *commons.mesh);

  if (waiting || path_.empty()) {
    restart_stuck_test(time);
  } else if (is_stuck(time)) {
    report(world, WalkerEvent::stuck);
    plan_again(world, commons);
  }
}

/// A search that fails changes nothing but the time of the last try.
bool Walker::plan(World& world, Commons& commons, const NavPoint& target) {
  FoundWalk found =
      commons.search.find(*commons.mesh, place_, target,
                          {.crossing = options_.crossing, .budget = commons.budget, .margin = margin});
  const bool success = found.walk.report.status == SearchStatus::success;
  world.report({id_, std::move(found.walk)});
  planned_at_ = world.frame().time;
  if (!success) return false;

  target_ = target;
  path_ = std::move(found.path);
  next_ = std::min<std::size_t>(1, path_.size() - 1);
  phase_ = on_road_ ? Phase::crossing : Phase::on_sidewalk;
  restart_stuck_test(world.frame().time);
  return true;
}

/// A wanderer picks a new target that it can reach. One who was sent somewhere looks for the way again.
void Walker::plan_again(World& world, Commons& commons) {
  if (planned_at_) report(world, WalkerEvent::replan);
  stop_.since = world.frame().time;
  std::optional<NavPoint> target = target_;
  if (wanders_) {
    target = commons.mesh->random_point(random_, place_.polygon, options_.crossing);
    // With no sidewalk in reach, a search that fails says why the walker stands.
    if (!target) target = commons.mesh->random_point(random_);
  }
  plan(world, commons, *target);
}

void Walker::stop_at_kerb(World& world, const Commons& commons) {
  const bool kerb_is_next = leg_is_road(next_ + 1) && distance_to(path_[next_]) <= kerb_reach;
  if (!kerb_is_next && !leg_is_road(next_)) return;

  const Vec2 near = place_.position.xy();
  std::size_t far = leg_is_road(next_) ? next_ : next_ + 1;
  while (leg_is_road(far + 1) && distance_to(path_[far]) < longest_look_across) ++far;
  phase_ = Phase::at_kerb;
  stop_.since = world.frame().time;
  stop_.way = {{leg_is_road(next_) ? near : path_[next_].position.xy(), path_[far].position.xy()},
               place_.position.z};
  stop_.waits.reset();
  if (commons.quirks.nearest_light) {
    find_nearest_light(world.map(), place_.position, stop_.lights);
  } else {
    find_governing_lights(world.map(), stop_.way, stop_.lights);
  }
  report(world, WalkerEvent::stop_and_check);
}

/// The walker goes on looking until it is off the kerb, so a light that changes meanwhile stops it again.
bool Walker::must_wait(World& world, const Commons& commons) {
  const bool minds_standing = world.frame().time - stop_.since < patience;
  std::optional<WalkerEvent> reason;
  if (std::ranges::any_of(stop_.lights, [&](SignalId light) { return lets_vehicles_go(world, light); })) {
    reason = WalkerEvent::wait_for_light;
  } else if (vehicle_in_the_way(world.frame(), commons.surroundings.vehicles(), place_.position.xy(),
                                stop_.way, minds_standing)) {
    reason = WalkerEvent::wait_for_vehicle;
  }
  if (reason && std::exchange(stop_.waits, reason) != reason) report(world, *reason);
  return reason.has_value();
}

void Walker::pass_points(World& world) {
  const auto has_yet_to_check = [&] {
    return phase_ != Phase::at_kerb && !leg_is_road(next_) && leg_is_road(next_ + 1);
  };
  while (next_ + 1 < path_.size() && distance_to(path_[next_]) <= point_reach && !has_yet_to_check()) ++next_;
  if (phase_ == Phase::at_kerb && (leg_is_road(next_) || !leg_is_road(next_ + 1))) phase_ = Phase::crossing;
  if (next_ + 1 == path_.size() && distance_to(path_.back()) <= arrival_reach) {
    path_.clear();
    report(world, WalkerEvent::arrive);
  }
}

/// Where one step toward `target` ends.
NavPoint Walker::stride(const World& world, const Commons& commons, Vec2 target, bool is_last) const {
  const Vec2 from = place_.position.xy();
  const double step = world.options().step;
  const Vec2 velocity =
      steer({from, target, is_last, options_.speed}, commons.surroundings.on(id_), world.frame(), step);
  if (velocity == Vec2{}) return place_;
  Footing footing = Footing::sidewalk;
  if (phase_ == Phase::crossing) footing = leg_is_road(next_) ? Footing::crossing : Footing::far_kerb;
  return slide(*commons.mesh, place_, from + velocity * step, options_.crossing, footing);
}

/// One who was pushed aside may find a corner between it and its next point. It then goes back to its path.
void Walker::follow_path(const World& world, const Commons& commons) {
  const Vec2 from = place_.position.xy();
  const Segment leg{path_[next_ == 0 ? 0 : next_ - 1].position.xy(), path_[next_].position.xy()};
  const Vec2 abreast = lerp(leg.from, leg.to, nearest_fraction(leg, from));
  const double half_a_pace = options_.speed * world.options().step / 2;
  if (distance(from, abreast) < half_a_pace || commons.surroundings.on(id_).from_vehicles != Vec2{}) {
    rejoining_ = false;
  }
  if (rejoining_) {
    place_ = stride(world, commons, abreast, false);
    return;
  }
  place_ = stride(world, commons, leg.to, next_ + 1 == path_.size());
  rejoining_ = distance(place_.position.xy(), from) < half_a_pace && distance(from, leg.to) > margin;
}

void Walker::move(World& world, const Commons& commons, bool waiting) {
  const Vec3 from = place_.position;
  if (waiting) {
    place_ = stride(world, commons, from.xy(), true);  // A vehicle that comes too near still drives it back.
  } else if (!path_.empty()) {
    follow_path(world, commons);
  }
  const double step = world.options().step;
  const Vec2 velocity = (place_.position - from).xy() / step;
  yaw_ = turned(yaw_, velocity, step);
  const ActorInfo& info = world.frame().info(id_);
  const Vec3 origin = place_.position + Vec3{0, 0, info.half_size.z - info.box_centre.z};
  world.move(id_, {.position = origin, .yaw = yaw_}, with_z(velocity, 0));
}

void Walker::note_ground(World& world, const NavMesh& mesh) {
  if (phase_ != Phase::crossing || path_.empty()) return;
  const bool on_sidewalk = mesh.polygon(place_.polygon).area == Area::sidewalk;
  if (!on_sidewalk && !std::exchange(on_road_, true)) report(world, WalkerEvent::enter_road);
  // A leg that only grazes the sidewalk, along its kerb, ends the crossing too.
  if (!leg_is_road(next_) && (on_sidewalk || distance_to(path_[next_]) <= arrival_reach)) {
    phase_ = Phase::on_sidewalk;
    if (std::exchange(on_road_, false)) report(world, WalkerEvent::leave_road);
  }
}

bool Walker::is_stuck(double time) {
  if (last_check_time_ > time) restart_stuck_test(time);
  if (time - last_check_time_ < stuck_time) return false;
  const double expected = std::min(stuck_distance, options_.speed * stuck_time / 4);
  const bool stuck = distance(place_.position.xy(), last_checked_at_) < expected;
  restart_stuck_test(time);
  return stuck;
}

void Walker::restart_stuck_test(double time) {
  last_checked_at_ = place_.position.xy();
  last_check_time_ = time;
}

}  // namespace roadtest::walkers
