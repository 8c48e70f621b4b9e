// The user-facing names of the model's enumeration values.

#include <array>

#include "roadtest/base/overloaded.hpp"
#include "roadtest/model/frame.hpp"

namespace roadtest {

std::string_view name(SearchStatus status) {
  return std::array{"success", "unreachable", "exhausted", "truncated"}.at(index_of(status));
}

std::string_view name(SearchLimit limit) {
  return std::array{"nodes", "expansions", "queue", "pops", "edges"}.at(index_of(limit));
}

std::string_view name(RoadOption option) {
  return std::array{"left", "right", "straight", "follow", "change_left", "change_right"}.at(
      index_of(option));
}

std::string_view name(LightState state) {
  return std::array{"red", "yellow", "green", "off"}.at(index_of(state));
}

std::string_view name(WalkerEvent event) {
  return std::array{"stop_and_check", "wait_for_light", "wait_for_vehicle", "enter_road",
                    "leave_road",     "stuck",          "replan",           "arrive"}
      .at(index_of(event));
}

std::string_view name(Visibility visibility) {
  return std::array{"out_of_view", "occluded", "dropped", "detected"}.at(index_of(visibility));
}

std::string_view name(ElementKind kind) {
  return std::array{"storyboard", "story", "act", "maneuver_group", "maneuver", "event", "action"}.at(
      index_of(kind));
}

std::string_view name(Transition transition) {
  return std::array{"start", "end", "stop", "skip"}.at(index_of(transition));
}

std::string_view name(LampMode mode) { return std::array{"off", "on", "flashing"}.at(index_of(mode)); }

std::string_view name(Precipitation precipitation) {
  return std::array{"dry", "rain", "snow"}.at(index_of(precipitation));
}

std::string_view type_name(const SensorOptions& options) {
  return std::visit(Overloaded{
                        [](const CameraOptions& camera) {
                          return std::array{"rgb", "depth", "semantic", "instance"}.at(index_of(camera.kind));
                        },
                        [](const LidarOptions& lidar) { return lidar.semantic ? "semantic_lidar" : "lidar"; },
                        [](const RadarOptions&) { return "radar"; },
                        [](const GnssOptions&) { return "gnss"; },
                        [](const ImuOptions&) { return "imu"; },
                        [](const ObstacleOptions&) { return "obstacle"; },
                    },
                    options);
}

std::string_view kind_name(const Event& event) {
  using namespace std::string_view_literals;
  return std::visit(Overloaded{
                        [](const GoalSet&) { return "goal"sv; },
                        [](const Route&) { return "route"sv; },
                        [](const Walk&) { return "walk"sv; },
                        [](const Collision&) { return "collision"sv; },
                        [](const LaneInvasion&) { return "lane_invasion"sv; },
                        [](WalkerEvent walker_event) { return name(walker_event); },
                        [](const Fired&) { return "fired"sv; },
                        [](const ActionFailed&) { return "action_failed"sv; },
                        [](const AgentFailed&) { return "agent_failed"sv; },
                        [](const AgentIdle&) { return "agent_idle"sv; },
                        [](const SensorMounted&) { return "sensor"sv; },
                        [](const VisibilityChanged&) { return "visibility"sv; },
                        [](const ActionPending&) { return "action_pending"sv; },
                        [](const StoryTransition&) { return "transition"sv; },
                        [](const LampSet&) { return "lamp"sv; },
                        [](const VisibilitySet&) { return "visible"sv; },
                        [](const WeatherSet&) { return "weather"sv; },
                        [](const Weather&) { return "weather"sv; },
                        [](const ScenerySet&) { return "scenery"sv; },
                        [](const PaintSet&) { return "paint"sv; },
                        [](const SensorAttached&) { return "sensor_attached"sv; },
                        [](const SensorDetached&) { return "sensor_detached"sv; },
                    },
                    event.what);
}

}  // namespace roadtest
