#include "protocol.hpp"

#include <algorithm>
#include <array>
#include <cmath>

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "roadtest/agents/process_agent.hpp"
#include "roadtest/geometry/angle.hpp"
#include "roadtest/map/lane_use.hpp"
#include "roadtest/model/governing_signal.hpp"

namespace roadtest::process {
namespace {

std::string identity_of(const ActorInfo& info) {
  const char* kind = info.kind == ActorKind::vehicle  ? "vehicle"
                     : info.kind == ActorKind::walker ? "walker"
                                                      : "prop";
  return fmt::format(R"({{"name":{},"kind":"{}","blueprint":{},)", json_string(info.name), kind,
                     json_string(info.blueprint));
}

/// Which way a lane's traffic goes, for a driver on it or beside it, as JSON.
const char* traffic_direction(const Lane& lane, bool against) {
  if (lane.reverse || lane.type == LaneType::bidirectional) return R"("both")";
  if (!traffic_lanes.contains(lane.type) && lane.type != LaneType::biking) return "null";
  return against ? R"("opposite")" : R"("same")";
}

/// The inner front wheel's angle for a curvature of the rear axle's path, by Ackermann's geometry.
double inner_wheel_angle(const VehiclePhysics& physics, double curvature) {
  return angle_of({1 - curvature * physics.track / 2, curvature * physics.wheelbase});
}

}  // namespace

std::string json_string(std::string_view text) {
  return nlohmann::json(text).dump(-1, ' ', false, nlohmann::json::error_handler_t::replace);
}

std::string_view ObservationWriter::line(const World& world, const PlanTracker& tracker,
                                         const Measurements& measured, const LaneView& lanes,
                                         const ObjectList& actors, double target_speed,
                                         std::string_view readings) {
  text_.clear();
  fmt::format_to(std::back_inserter(text_), R"({{"protocol":{},"tick":{})", process_protocol_version,
                 world.frame().tick);
  write(R"(,"time":)", world.frame().time);
  write(R"(,"step":)", world.options().step);
  write(R"(,"target_speed":)", target_speed);
  write(R"(,"speed_limit":)", world.speed_limit(vehicle_));
  write_ego(world, measured);
  write_route(world, tracker);
  write_lanes(world.map(), lanes);
  write_actors(world.frame(), actors);
  text_ += readings;
  text_ += "}\n";
  return text_;
}

void ObservationWriter::write_ego(const World& world, const Measurements& measured) {
  const auto shares = measured.shares();
  const Drive& drive = world.drive(vehicle_);
  const VehiclePhysics& physics = drive.model->physics();
  const double max_curvature = drive.model->curvature(1, drive.state.speed);
  text_ += R"(,"ego":{)";
  write_body(world.frame().info(vehicle_), world.frame().state(vehicle_));
  write(R"(,"wheelbase":)", physics.wheelbase);
  write(R"(,"track":)", physics.track);
  write(R"(,"max_wheel_angle":)", to_degrees(inner_wheel_angle(physics, max_curvature)));
  write(R"(,"max_curvature":)", max_curvature);
  write(R"(,"acceleration":)", measured.acceleration().x);
  write(R"(,"lateral_acceleration":)", measured.acceleration().y);
  write(R"(,"opposite_lane":)", shares.opposite_lane);
  write(R"(,"sidewalk":)", shares.sidewalk);
  write(R"(,"collisions":{"vehicles":)", measured.impulses().vehicles);
  write(R"(,"walkers":)", measured.impulses().walkers);
  write(R"(,"other":)", measured.impulses().other);
  text_ += "}}";
}

void ObservationWriter::write_route(const World& world, const PlanTracker& tracker) {
  text_ += R"(,"route":[)";
  write_points(tracker.ahead());
  const RoadOption command = tracker.command();
  const Frame& frame = world.frame();
  const auto light = tracker.signal_ahead(world.map(), SignalKind::light);
  fmt::format_to(
      std::back_inserter(text_), R"(],"command":"{}","light":{})",
      command == RoadOption::lane_follow ? "follow" : name(command),
      light ? json_string(name(frame.light(governing_signal(world.map(), frame.lights, *light->line))))
            : "null");

  const auto write_gap = [&](std::string_view key, const std::optional<SignalAhead>& line) {
    write(key, line ? line->distance - world.frame().info(vehicle_).half_size.x : infinity);
  };
  write_gap(R"(,"light_distance":)", light);
  write_gap(R"(,"stop_sign_distance":)", tracker.signal_ahead(world.map(), SignalKind::stop));
}

/// Writes the route's points, and reuses the last tick's text when they have not changed.
void ObservationWriter::write_points(std::span<const RoutePoint> route) {
  const auto place = [](const RoutePoint& point) { return point.pose.position.xy(); };
  if (std::ranges::equal(route, points_, {}, place)) {
    text_ += points_text_;
    return;
  }
  const std::size_t start = text_.size();
  points_.clear();
  for (const RoutePoint& point : route) {
    write_point(place(point));
    points_.push_back(place(point));
  }
  points_text_.assign(text_, start);
}

void ObservationWriter::write_lanes(const Map& map, const LaneView& lanes) {
  text_ += R"(,"lanes":{"own":)";
  write_lane(map, lanes.own());
  for (const Side side : {Side::left, Side::right}) {
    text_ += side == Side::left ? R"(,"left":)" : R"(,"right":)";
    if (const std::optional<LaneAhead>& lane = lanes.beside(side)) {
      write_lane(map, *lane);
    } else {
      text_ += "null";
    }
  }
  text_ += '}';
}

void ObservationWriter::write_lane(const Map& map, const LaneAhead& lane) {
  fmt::format_to(std::back_inserter(text_), R"({{"type":"{}","direction":{})", name(map.lane(lane.lane).type),
                 traffic_direction(map.lane(lane.lane), lane.against));
  write(R"(,"width":)", lane.width);
  write(R"(,"offset":)", lane.offset);
  write(R"(,"yaw":)", to_degrees(lane.yaw));
  write(R"(,"curvature":)", lane.curvature);
  text_ += R"(,"left_edge":)";
  write_boundary(lane.left);
  text_ += R"(,"right_edge":)";
  write_boundary(lane.right);
  text_ += '}';
}

void ObservationWriter::write_boundary(const LaneBoundary& boundary) {
  constexpr std::array colors{"white", "yellow", "blue", "green", "red", "other"};
  const RoadMark& mark = boundary.mark;
  fmt::format_to(std::back_inserter(text_), R"({{"mark":"{}","color":"{}","solid":{},"points":[)",
                 name(mark.type), colors.at(index_of(mark.color)), mark.solid);
  for (const Vec2 point : boundary.points) write_point(point);
  text_ += "]}";
}

void ObservationWriter::write_actors(const Frame& frame, const ObjectList& actors) {
  while (identities_.size() < frame.actor_info.size())
    identities_.push_back(identity_of(frame.actor_info[identities_.size()]));
  write(R"(,"actors_time":)", actors.time.value_or(infinity));
  text_ += R"(,"actors":[)";
  for (const auto& [actor, state] : actors.detections) {
    if (text_.back() != '[') text_ += ',';
    text_ += identities_[index_of(actor)];
    write_body(frame.info(actor), state);
    text_ += '}';
  }
  text_ += ']';
}

void ObservationWriter::write_body(const ActorInfo& info, const ActorState& state) {
  write(R"("x":)", state.pose.position.x);
  write(R"(,"y":)", state.pose.position.y);
  write(R"(,"z":)", state.pose.position.z);
  write(R"(,"yaw":)", to_degrees(state.pose.yaw));
  write(R"(,"speed":)", state.speed());
  write(R"(,"vx":)", state.velocity.x);
  write(R"(,"vy":)", state.velocity.y);
  write(R"(,"length":)", 2 * info.half_size.x);
  write(R"(,"width":)", 2 * info.half_size.y);
}

/// Adds a point to the list that is being written.
void ObservationWriter::write_point(Vec2 point) {
  write(text_.back() == '[' ? "[" : ",[", point.x);
  write(",", point.y);
  text_ += ']';
}

/// Writes `before`, then the value to six decimals, or null if it is not finite. Formatting an integer count
/// of millionths is several times quicker than formatting a double.
void ObservationWriter::write(std::string_view before, double value) {
  constexpr int million = 1'000'000;
  constexpr double too_large_to_count = 1e12;
  text_ += before;
  if (!(std::abs(value) < too_large_to_count)) {
    text_ += std::isfinite(value) ? fmt::to_string(value) : "null";
    return;
  }
  const auto millionths = std::llround(std::abs(value) * million);
  if (value < 0 && millionths != 0) text_ += '-';
  text_ += fmt::format_int(millionths / million).c_str();
  if (millionths % million == 0) return;
  // Adding a million keeps the fraction's leading zeros; the extra digit is then skipped.
  const fmt::format_int fraction(million + millionths % million);
  const std::string_view digits(fraction.data() + 1, fraction.size() - 1);
  text_ += '.';
  text_ += digits.substr(0, digits.find_last_not_of('0') + 1);
}

}  // namespace roadtest::process
