// The calls of CARLA's Client and World.

#include <algorithm>

#include <fmt/core.h>

#include "calls.hpp"
#include "roadtest/carla/maps.hpp"

namespace roadtest::server {
namespace {

using Nothing = std::array<int, 0>;
using Port = std::uint16_t;

void add_episode_calls(CallTable& table) {
  table.add("version", [](Call& call) { return name(call.simulator.options().version); });
  table.add("get_episode_info", [](Call& call) {
    Simulator& simulator = call.simulator;
    const std::uint64_t id = simulator.episode_id_for(call.client.id);
    return std::tuple(id, std::tuple(simulator.token_of(simulator.open_state_stream(call.client.id))));
  });
  table.add("get_sensor_token", [](Call& call, std::uint32_t id) {
    const StreamId stream{id};
    if (!call.simulator.streams().is_open(stream)) throw carla::Refused("the sensor has been destroyed");
    if (!call.simulator.is_state_stream(stream))
      call.simulator.streams().expect_subscriber(stream, call.client.id);
    return std::tuple(call.simulator.token_of(stream));
  });
  table.add("get_episode_settings", [](Call& call) { return call.simulator.settings(); });
  table.add("set_episode_settings", [](Call& call, const Settings& settings) {
    call.simulator.apply_settings(settings);
    return call.simulator.frame();
  });
  table.add("tick_cue", [](Call& call) {
    if (!call.simulator.settings().synchronous_mode) return call.simulator.frame() + 1;
    call.simulator.tick();
    return call.simulator.frame();
  });
  table.add("get_weather_parameters", [](Call& call) { return call.episode().weather(); });
  table.add("set_weather_parameters",
            [](Call& call, const Weather& weather) { call.episode().set_weather(weather); });
}

void add_map_calls(CallTable& table) {
  table.add("get_available_maps", [](Call& call) {
    std::vector<std::string> names = call.simulator.maps().names();
    for (std::string& name : names) name.insert(0, "/Game/Carla/Maps/");
    return names;
  });
  table.add("load_new_episode", [](Call& call, const std::string& map, bool reset_settings) {
    call.simulator.load(map, reset_settings, call.client.id);
  });
  table.add("copy_opendrive_to_file", [](Call& call, std::string opendrive) {
    for (const Diagnostic& warning : call.simulator.maps().receive(std::move(opendrive)).map().warnings())
      call.simulator.warn(to_string(warning));
  });
  table.add("get_map_info", [](Call& call) {
    const ServedMap& served = call.simulator.maps().current();
    std::vector<WireTransform> spawn_points;
    for (const Waypoint at : served.town->map().spawn_points())
      spawn_points.push_back(WireTransform::of(mount_of(transform_of(served.town->map().pose(at)))));
    return std::tuple("Carla/Maps/" + served.name, spawn_points);
  });
  table.add("get_map_data", [](Call& call) { return call.simulator.maps().opendrive(); });

  // Clients never refresh a file, so the only one is named by its content. The map goes by `get_map_data`.
  table.add("get_required_files", [](Call& call, const std::string& folder) {
    std::vector<std::string> names;
    if (folder == "Nav" && !call.simulator.maps().navigation_file().bytes.empty())
      names.push_back(call.simulator.maps().navigation_file().name);
    return names;
  });
  table.add("request_file", [](Call& call, const std::string& name) {
    const ClientFile& file = call.simulator.maps().navigation_file();
    if (name != file.name) throw InputError(fmt::format("the server has no file \"{:.200}\"", name));
    return Binary{file.bytes};
  });
  table.add("get_navigation_mesh",
            [](Call& call) { return Binary{call.simulator.maps().navigation_file().bytes}; });
}

void add_traffic_manager_calls(CallTable& table) {
  table.add("is_traffic_manager_running", [](Call& call, Port port) {
    call.client.last_manager_port = port;
    return call.simulator.traffic_managers().contains(port);
  });
  table.add("add_traffic_manager_running", [](Call& call, std::pair<std::string, Port> where) {
    constexpr std::size_t longest_address = 255;
    auto& [address, port] = where;
    if (address.size() > longest_address) throw WrongType();
    // On a host with no route, the client knows neither its address nor its port.
    if (port == 0) where = {"127.0.0.1", call.client.last_manager_port};
    return call.simulator.traffic_managers()
        .try_emplace(port, TrafficManager{call.client.id, address})
        .second;
  });
  table.add("get_traffic_manager_running", [](Call& call, Port port) {
    const auto found = call.simulator.traffic_managers().find(port);
    using Endpoint = std::pair<std::string, Port>;
    return found != call.simulator.traffic_managers().end() ? Endpoint(found->second.address, port)
                                                            : Endpoint();
  });
  table.add("destroy_traffic_manager",
            [](Call& call, Port port) { call.simulator.traffic_managers().erase(port); });
}

/// Throws Unsupported unless only actors have this label. The scenery is triangles, and no list of objects.
Tag label_of_actors(int label) {
  constexpr std::array tags{Tag::pedestrian, Tag::rider, Tag::car,        Tag::truck,
                            Tag::bus,        Tag::train, Tag::motorcycle, Tag::bicycle};
  const auto* found = std::ranges::find(tags, label, [](Tag tag) { return static_cast<int>(tag); });
  if (found == tags.end())
    throw carla::Unsupported("roadtest has boxes only for the labels of vehicles and walkers");
  return *found;
}

std::vector<WireBox> boxes_labelled(const carla::Episode& episode, Tag label) {
  std::vector<WireBox> boxes;
  episode.for_each_actor([&](const carla::Actor& actor) {
    if (std::ranges::count(actor.tags, label) == 0) return;
    const Mount at = episode.kinematics(actor).transform;
    boxes.push_back({transform_of(at).to_parent(actor.box_centre), actor.half_size,
                     WireTransform::of(at).rotation, actor.id});
  });
  return boxes;
}

void add_scene_calls(CallTable& table) {
  table.add("project_point", [](Call& call, Vec3 from, Vec3 direction, double range) {
    const auto hit = call.simulator.rays().project_point(call.world(), from, direction, range);
    return std::pair(hit.has_value(), hit.value_or(carla::LabelledPoint{}));
  });
  table.add("cast_ray", [](Call& call, Vec3 from, Vec3 to) {
    return call.simulator.rays().cast_ray(call.world(), from, to);
  });
  table.add("get_all_level_BBs",
            [](Call& call, int label) { return boxes_labelled(call.episode(), label_of_actors(label)); });
  table.add("get_environment_objects", [](Call& /*call*/, int label) {
    label_of_actors(label);
    return Nothing{};
  });
  table.add("query_lights_state", [](Call& /*call*/) { return Nothing{}; });
}

}  // namespace

void add_world_calls(CallTable& table) {
  add_episode_calls(table);
  add_map_calls(table);
  add_traffic_manager_calls(table);
  add_scene_calls(table);
  table.add("start_recorder", [](Call& call, const std::string& name, bool additional_data) {
    return call.simulator.start_recorder(name, additional_data);
  });
  table.add("stop_recorder", [](Call& call) { call.simulator.stop_recorder(); });
  table.accept({"draw_debug_shape", "clear_debug_shape", "clear_debug_string", "load_map_layer",
                "unload_map_layer", "update_lights_state", "update_day_night_cycle",
                "enable_environment_objects", "set_annotations_traverse_translucency", "stop_replayer",
                "set_replayer_time_factor", "set_replayer_ignore_hero", "set_replayer_ignore_spectator"});
}

}  // namespace roadtest::server
