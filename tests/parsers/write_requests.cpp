// Writes valid conversations for the RPC fuzzer to start from. Usage: write_requests FOLDER

#include <filesystem>
#include <fstream>

#include "codec.hpp"

namespace {

using namespace roadtest;
using namespace roadtest::server;

template <class... Arguments>
std::string call(const char* name, const Arguments&... arguments) {
  return encoded(std::tuple(0, 1, name, std::tuple(std::tuple(false), arguments...))).bytes;
}

template <class... Fields>
Encoded command(int index, const Fields&... fields) {
  return encoded(std::make_tuple(std::tuple(index, std::make_tuple(fields...))));
}

}  // namespace

int main(int /*count*/, char** arguments) {
  const std::filesystem::path folder = arguments[1];
  const WireTransform place{{10, 1.75, 0}};
  const WireDescription car{0, "vehicle.audi.tt", {{"color", 5, "1,2,3"}, {"role_name", 4, "hero"}}};
  const carla::VehicleControl control{.throttle = 1, .manual_gear_shift = true, .gear = 2};
  const int light = 10'000'002;
  const std::string start =
      call("set_episode_settings", Settings{true, false, 0.1}) + call("spawn_actor", car, place);
  const auto write = [&](const char* name, const std::string& calls) {
    std::ofstream(folder / name, std::ios::binary) << start << calls << call("tick_cue") << call("tick_cue");
  };

  write("drive", call("apply_control_to_vehicle", 1, control) +
                     call("add_actor_impulse", 1, Vec3{900, 90, 0}) +
                     call("apply_ackermann_control_to_vehicle", 1, carla::AckermannControl{.speed = 5}) +
                     call("set_actor_target_angular_velocity", 1, Vec3{0, 0, 9}) +
                     call("set_vehicle_light_state", 1, std::tuple(6)) + call("get_vehicle_light_states"));
  write("physics", call("apply_physics_control", 1, carla::physics_control_of({})) +
                       call("apply_control_to_vehicle", 1, control) +
                       call("spawn_actor",
                            WireDescription{0, "static.trigger.friction", {{"friction", 3, "0.1"}}}, place));
  write("park", call("set_actor_location", 1, Vec3{10, 1.75, -100}) +
                    call("set_actor_simulate_physics", 1, false) + call("tick_cue") +
                    call("set_actor_transform", 1, place) + call("destroy_actor", 1));
  const WireDescription camera{
      0, "sensor.camera.depth", {{"image_size_x", 2, "4"}, {"image_size_y", 2, "3"}}};
  write("sensors",
        call("spawn_actor_with_parent", camera, place, 1, 1) + call("get_sensor_token", 2) +
            call("spawn_actor_with_parent", WireDescription{0, "sensor.other.collision"}, place, 1, 0) +
            call("get_sensor_token", 3) + call("cast_ray", Vec3{0, 0, 1}, Vec3{20, 2, 0}));
  write("batch", call("apply_batch",
                      std::vector{command(0, WireDescription{0, "walker.pedestrian.0001"},
                                          WireTransform{{14, 2, 1}}, std::tuple(false),
                                          std::vector{command(4, 0, carla::WalkerControl{.speed = 1})}),
                                  command(2, 1, control), command(7, 2, place, 1.5), command(1, 2)},
                      true));
  write("world", call("set_traffic_light_green_time", light, 0.1) +
                     call("set_traffic_light_state", light, 1) + call("set_weather_parameters", Weather{}) +
                     call("get_actors_by_id", std::vector{1, light}) + call("get_required_files", "Nav") +
                     call("load_new_episode", "", false, 0));
}
