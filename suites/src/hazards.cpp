// The distances, speeds and times are those of the classes of the same names in CARLA's ScenarioRunner.

#include "hazards.hpp"

#include <algorithm>
#include <array>
#include <cmath>

#include <fmt/format.h>

#include "roadtest/base/text.hpp"
#include "roadtest/dsl/compose.hpp"
#include "roadtest/geometry/angle.hpp"
#include "roadtest/world/blueprint.hpp"

namespace roadtest {
namespace {

constexpr double trigger_radius = 3;
constexpr double standing_time = 10;
constexpr std::string_view car = "vehicle.audi.tt";

/// Writes the events of one hazard: a chain in which each waits for the one before.
class Script {
 public:
  Script(const Hazard& hazard, std::string title, const Course& course, const Map& map)
      : hazard_(hazard), title_(std::move(title)), course_(course), map_(map) {
    const auto is_trigger = [&](const RoutePoint& point) {
      return distance(point.pose.position.xy(), hazard.trigger.xy()) < trigger_radius - 1;
    };
    trigger_ = std::ranges::find_if(course.points, is_trigger) - course.points.begin();
    if (trigger_ == course.points.size()) throw InputError("its trigger point is not on the route");
  }

  const Map& map() const { return map_; }
  const std::string& yaml() const { return yaml_; }

  std::string word(const std::string& key, std::string_view fallback) const {
    return hazard_.values.contains(key) ? hazard_.values.at(key) : std::string(fallback);
  }

  double number(const std::string& key, double fallback, double least, double most) const {
    const std::optional<double> value = hazard_.values.contains(key) ? parse_number(word(key, "")) : fallback;
    if (!value || *value < least || *value > most)
      throw InputError(fmt::format("its {} is not a number from {} to {}", key, least, most));
    return *value;
  }

  double distance_or(double fallback) const { return number("distance", fallback, 0, 10'000); }

  Side side() const {
    const std::string given = lower_case(word("direction", "right"));
    if (given != "left" && given != "right") throw InputError("its direction is neither left nor right");
    return given == "left" ? Side::left : Side::right;
  }

  /// The route from so many metres after the trigger.
  std::span<const RoutePoint> from(double distance) const {
    const auto found = std::ranges::lower_bound(course_.distances, course_.distances[trigger_] + distance);
    if (found == course_.distances.end()) throw InputError("it would lie beyond the route's end");
    return std::span(course_.points).subspan(found - course_.distances.begin());
  }

  std::string actor(std::string_view role) const { return fmt::format("{}_{}", title_, role); }

  std::string spawn(std::string_view role, std::string_view blueprint, const Pose& at,
                    std::string_view more = "") {
    cast_.push_back(actor(role));
    return fmt::format("spawn: {{name: {}, blueprint: {}, at: {}{}}}", cast_.back(), blueprint, place(at),
                       more);
  }

  static std::string place(const Pose& at) {
    return fmt::format("{{x: {:.2f}, y: {:.2f}, z: {:.2f}, yaw: {:.1f}}}", at.position.x, at.position.y,
                       at.position.z, to_degrees(wrapped(at.yaw)));
  }

  /// `reach` is an expression.
  static std::string ego_within(std::string_view reach, Vec3 point) {
    return fmt::format("(ego.x - {:.2f})^2 + (ego.y - {:.2f})^2 < ({})^2", point.x, point.y, reach);
  }

  void start(const std::vector<std::string>& actions) {
    add(title_, ego_within(fmt::to_string(trigger_radius), course_.points[trigger_].pose.position), actions);
  }

  void then(double wait, std::string_view condition, const std::vector<std::string>& actions) {
    const std::string name = fmt::format("{} step {}", title_, ++steps_);
    add(name, fmt::format("since('{}') >= {:.1f} and {}", last_, wait, condition), actions);
  }

  void clear_away(double wait, std::string_view condition = "true") {
    std::vector<std::string> actions;
    for (const std::string& actor : cast_) actions.push_back("destroy: " + actor);
    then(wait, condition, actions);
  }

 private:
  void add(const std::string& name, const std::string& when, const std::vector<std::string>& actions) {
    yaml_ +=
        fmt::format("  - name: {}\n    optional: true\n    when: {}\n    action:\n", name, yaml_text(when));
    for (const std::string& action : actions) yaml_ += fmt::format("      - {}\n", action);
    last_ = name;
  }

  const Hazard& hazard_;
  std::string title_;
  const Course& course_;
  const Map& map_;
  std::size_t trigger_ = 0;  ///< Among the course's points.
  std::vector<std::string> cast_;
  std::string yaml_;
  std::string last_;
  int steps_ = 1;
};

Pose moved(Pose pose, Vec2 forward_and_right) {
  pose.position += with_z(rotated(forward_and_right, direction(pose.yaw)), 0);
  return pose;
}

double sign_of(Side side) { return side == Side::right ? 1 : -1; }

/// How far from the lane's centre, toward that side, the nearest lane of a type has its own.
double distance_to_lane(const Map& map, const RoutePoint& from, Side side, LaneType type) {
  const Lane& own = map.lane(from.waypoint.lane);
  const Vec2 outward = right_of(direction(from.pose.yaw)) * sign_of(side);
  double least = infinity;
  for (const LaneId id : map.road(own.road).lanes) {
    if (map.lane(id).section != own.section || map.lane(id).type != type) continue;
    const double across = dot((map.pose({id, from.waypoint.s}).position - from.pose.position).xy(), outward);
    if (across > 0) least = std::min(least, across);
  }
  if (least == infinity) throw InputError(fmt::format("the road has no {} on that side", name(type)));
  return least;
}

const RoutePoint& first_where(bool in_junction, std::span<const RoutePoint> points, const Map& map) {
  const auto found = std::ranges::find(points, in_junction, [&](const RoutePoint& point) {
    return map.lane(point.waypoint.lane).junction.has_value();
  });
  if (found == points.end()) throw InputError("it would lie beyond the route's end");
  return *found;
}

/// A walker waits on the sidewalk behind a blocker, and runs across when the vehicle is nearly there.
void crossing(Script& script, std::string_view blocker, LaneType blocker_lane, double reaction_time) {
  constexpr double speed = 2;
  constexpr double least_distance = 6;
  const RoutePoint& point = first_where(false, script.from(script.distance_or(12)), script.map());
  const double sign = sign_of(script.side());
  const double to_sidewalk = distance_to_lane(script.map(), point, script.side(), LaneType::sidewalk);
  const double to_blocker = distance_to_lane(script.map(), point, script.side(), blocker_lane);
  const Vec3 half = find_blueprint(blocker).half_size;

  const Pose hide = moved(point.pose, {0, sign * to_blocker});
  Pose walker = moved(point.pose, {half.x + 1, sign * to_sidewalk});
  walker.yaw -= sign * pi / 2 - from_degrees(script.number("crossing_angle", 0, -90, 90));
  const double way = to_sidewalk + script.map().width(point.waypoint);
  script.start(
      {script.spawn("blocker", blocker, hide), script.spawn("walker", "walker.pedestrian.0020", walker)});
  // From a sidewalk that is far off she sets out earlier, so as still to meet a vehicle that does not brake.
  constexpr double getting_going = 1;
  const double lead = std::max(reaction_time, to_sidewalk / speed + getting_going);
  const std::string reach = fmt::format("math.max({}, {:.2f} * ego.speed)", least_distance, lead);
  script.then(0, Script::ego_within(reach, moved(point.pose, {half.x + 1, 0}).position),
              {fmt::format("walk: {{actor: {}, to: {}, speed: {} m/s}}", script.actor("walker"),
                           Script::place(moved(walker, {way, 0})), speed)});
  script.clear_away(way / speed + 2 * getting_going);
}

void dynamic_object_crossing(Script& script) {
  const std::string wanted = script.word("blocker_model", "");
  const auto known = std::ranges::find(blueprints(), wanted, &Blueprint::id);
  const bool usable = known != blueprints().end() && known->kind == ActorKind::prop;
  crossing(script, usable ? wanted : "static.prop.vendingmachine", LaneType::sidewalk, 2.1);
}

void parking_crossing_pedestrian(Script& script) { crossing(script, car, LaneType::parking, 2.15); }

/// ScenarioRunner stops the traffic ahead. Ours keeps no car there, so one is put in to do it.
void hard_break(Script& script) {
  constexpr double ahead = 30;
  script.start({script.spawn("lead", car, first_where(false, script.from(ahead), script.map()).pose,
                             ", speed: 30 km/h, agent: autopilot")});
  script.then(1, "true", {fmt::format("set_control: {{actor: {}, brake: 1}}", script.actor("lead"))});
  script.clear_away(standing_time);
}

void blocked_intersection(Script& script) {
  constexpr std::ptrdiff_t points_past_the_exit = 3;
  const std::span<const RoutePoint> rest = script.from(0);
  const RoutePoint& entry = first_where(true, rest, script.map());
  const RoutePoint& exit = first_where(false, rest.subspan(&entry - rest.data()), script.map());
  const RoutePoint& place = rest[std::min(&exit - rest.data() + points_past_the_exit, std::ssize(rest) - 1)];
  script.start({script.spawn("blocker", car, place.pose)});
  // A careful driver waits before the junction, and never comes near the blocker itself.
  script.then(0, Script::ego_within("13", entry.pose.position),
              {fmt::format("set_control: {{actor: {}, brake: 1}}", script.actor("blocker"))});
  script.clear_away(standing_time);
}

struct Obstacle {
  std::string_view blueprint;
  double after;   ///< Metres beyond the hazard's `distance`.
  double offset;  ///< Toward its side, as a share of half the lane.
};

void obstacles(Script& script, double distance, std::initializer_list<Obstacle> all) {
  constexpr double passed = 50;
  distance = script.distance_or(distance);
  std::vector<std::string> actions;
  for (const Obstacle& obstacle : all) {
    const RoutePoint& point = script.from(distance + obstacle.after).front();
    const double aside = sign_of(script.side()) * obstacle.offset * script.map().width(point.waypoint) / 2;
    actions.push_back(script.spawn(fmt::format("obstacle_{}", actions.size() + 1), obstacle.blueprint,
                                   moved(point.pose, {0, aside})));
  }
  script.start(actions);
  script.clear_away(
      0, "not (" +
             Script::ego_within(fmt::to_string(distance + passed), script.from(0).front().pose.position) +
             ")");
}

void parked_obstacle(Script& script) { obstacles(script, 120, {{car, 0, 0.7}}); }
void accident(Script& script) { obstacles(script, 120, {{car, 0, 0.6}, {car, 10, 0.6}, {car, 16, 0.6}}); }
void construction_obstacle(Script& script) {
  constexpr std::string_view cone = "static.prop.constructioncone";
  obstacles(script, 100, {{"static.prop.trafficwarning", 0, 0}, {cone, 6, 0}, {cone, 10, 0}});
}

struct Kind {
  std::string_view type;
  void (*stage)(Script&);
};

constexpr std::array kinds{
    Kind{"Accident", accident},
    Kind{"BlockedIntersection", blocked_intersection},
    Kind{"ConstructionObstacle", construction_obstacle},
    Kind{"DynamicObjectCrossing", dynamic_object_crossing},
    Kind{"HardBreakRoute", hard_break},
    Kind{"ParkedObstacle", parked_obstacle},
    Kind{"ParkingCrossingPedestrian", parking_crossing_pedestrian},
};

}  // namespace

std::string events_for(const Hazard& hazard, const std::string& title, const Course& course, const Map& map) {
  const auto* kind = std::ranges::find(kinds, hazard.type, &Kind::type);
  if (kind == kinds.end()) throw InputError("roadtest has no hazard of this type");
  Script script(hazard, title, course, map);
  kind->stage(script);
  return script.yaml();
}

}  // namespace roadtest
