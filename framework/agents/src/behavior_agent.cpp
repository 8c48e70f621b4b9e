#include "roadtest/agents/behavior_agent.hpp"

#include <algorithm>

namespace roadtest {
namespace {

constexpr double walker_radius = 10;
constexpr double vehicle_radius = 45;
constexpr double turn_slowdown = from_kmh(5);
constexpr double least_following_speed = from_kmh(5);
constexpr double least_speed_to_give_way = from_kmh(10);
constexpr int tailgate_pause = 200;

std::optional<Side> side_of(RoadOption option) {
  if (option == RoadOption::change_lane_left) return Side::left;
  if (option == RoadOption::change_lane_right) return Side::right;
  return std::nullopt;
}

}  // namespace

Behavior behavior_of(BehaviorStyle style) {
  switch (style) {
    case BehaviorStyle::cautious:
      return {.max_speed = from_kmh(40),
              .speed_lim_dist = from_kmh(6),
              .speed_decrease = from_kmh(12),
              .min_proximity_threshold = 12,
              .braking_distance = 6};
    case BehaviorStyle::aggressive:
      return {.max_speed = from_kmh(70),
              .speed_lim_dist = from_kmh(1),
              .speed_decrease = from_kmh(8),
              .min_proximity_threshold = 8,
              .braking_distance = 4,
              .avoids_tailgaters = false};
    case BehaviorStyle::normal:
      break;
  }
  return {};
}

BehaviorAgent::BehaviorAgent(World& world, const AgentContext& context, const BehaviorOptions& options)
    : BasicAgent(world, context, options.basic), behavior_(options.behavior) {}

Control BehaviorAgent::run_step(World& world) {
  const Control emergency_stop{.brake = options().emergency_brake};
  const double limit = world.speed_limit(vehicle());
  if (tailgate_pause_ > 0) --tailgate_pause_;

  if (at_red_light(world, options().base_tlight_threshold)) return emergency_stop;
  const auto walker = obstacle(world, query(ActorKind::walker, limit));
  if (walker && gap_to(world, *walker) < behavior_.braking_distance) return emergency_stop;
  const auto leader = obstacle(world, query(ActorKind::vehicle, limit));
  if (leader && gap_to(world, *leader) < behavior_.braking_distance) return emergency_stop;

  double speed = limit - behavior_.speed_lim_dist;
  if (leader) {
    speed = std::min(speed, following_speed(world, *leader));
  } else {
    if (turn_is_near(world.map(), limit)) speed = limit - turn_slowdown;
    avoid_tailgater(world, limit);
  }
  local_planner().set_speed(std::min(speed, behavior_.max_speed));
  return local_planner().run_step(world);
}

/// The detection region for one kind of actor. CARLA's range in metres is a fraction of the limit in km/h.
ObstacleQuery BehaviorAgent::query(ActorKind kind, double limit) const {
  const bool walkers = kind == ActorKind::walker;
  const auto side = side_of(local_planner().target().option);
  const double cone = side ? (walkers ? 90 : 180) : (walkers ? 60 : 30);
  return {.kind = kind,
          .range = std::max(behavior_.min_proximity_threshold, to_kmh(limit) / (side ? 2 : 3)),
          .high_angle = from_degrees(cone),
          .lane = side,
          .radius = walkers ? walker_radius : vehicle_radius};
}

/// The gap as CARLA computes it: both actors' half lengths are subtracted from `obstacle.distance`, although
/// that is usually bumper to bumper already.
double BehaviorAgent::gap_to(const World& world, const DetectedObstacle& obstacle) const {
  const auto extent = [&](ActorId actor) {
    const Vec3 half_size = world.frame().info(actor).half_size;
    return std::max(half_size.x, half_size.y);
  };
  return obstacle.distance - extent(obstacle.actor) - extent(vehicle());
}

double BehaviorAgent::following_speed(const World& world, const DetectedObstacle& leader) const {
  const double leader_speed = world.frame().state(leader.actor).speed();
  const double closing = std::max(1.0, world.frame().state(vehicle()).speed() - leader_speed);
  const double time_to_collision = gap_to(world, leader) / closing;
  if (time_to_collision <= 0 || time_to_collision >= 2 * behavior_.safety_time) return infinity;
  if (time_to_collision < behavior_.safety_time)
    return std::max(0.0, leader_speed - behavior_.speed_decrease);
  return std::max(least_following_speed, leader_speed);
}

bool BehaviorAgent::turn_is_near(const Map& map, double limit) const {
  // CARLA looks one waypoint ahead per 10 km/h of the limit. `rounding` undoes the error of converting from
  // m/s.
  constexpr double rounding = 1e-6;
  const double steps = std::clamp(to_kmh(limit) / 10 + rounding, 0.0, 100.0);
  const RoutePoint* ahead = local_planner().incoming(static_cast<std::size_t>(steps));
  return ahead && map.lane(ahead->waypoint.lane).junction &&
         (ahead->option == RoadOption::left || ahead->option == RoadOption::right);
}

void BehaviorAgent::avoid_tailgater(World& world, double limit) {
  const Map& map = world.map();
  const Waypoint here = world.lane_position(vehicle()).waypoint;
  const double speed = world.frame().state(vehicle()).speed();
  if (!behavior_.avoids_tailgaters || tailgate_pause_ > 0 || speed <= least_speed_to_give_way || done() ||
      local_planner().target().option != RoadOption::lane_follow || map.lane(here.lane).junction) {
    return;
  }

  ObstacleQuery around{.range = std::max(behavior_.min_proximity_threshold, to_kmh(limit) / 2),
                       .low_angle = from_degrees(160),
                       .high_angle = pi,
                       .radius = vehicle_radius};
  const auto behind = obstacle(world, around);
  if (!behind || world.frame().state(behind->actor).speed() <= speed) return;

  const Side side = map.lane_change(here, Side::right) ? Side::right : Side::left;
  around.low_angle = 0;
  around.lane = side;
  if (!map.lane_change(here, side) || obstacle(world, around)) return;
  tailgate_pause_ = tailgate_pause;
  change_lane(world, {.side = side});
}

}  // namespace roadtest
