// `apply_batch`. All but a few of its commands are calls under another name.

#include <array>

#include "calls.hpp"

namespace roadtest::server {
namespace {

constexpr std::string_view spawn_command = "spawn_actor";
constexpr std::string_view destroy_command = "destroy_actor";

/// The call for each command, by the command's index.
constexpr auto commands = std::to_array<std::string_view>({
    spawn_command,
    destroy_command,
    "apply_control_to_vehicle",
    "apply_ackermann_control_to_vehicle",
    "apply_control_to_walker",
    "apply_physics_control",
    "set_actor_transform",
    "set_walker_state",
    "set_actor_target_velocity",
    "set_actor_target_angular_velocity",
    "add_actor_impulse",
    "add_actor_force",
    "add_actor_angular_impulse",
    "add_actor_torque",
    "set_actor_simulate_physics",
    "set_actor_enable_gravity",
    "set_actor_autopilot",
    "show_vehicle_debug_telemetry",
    "set_vehicle_light_state",
    "set_actor_location",
    "console_command",
    "set_traffic_light_state",
});

Response apply_command(const Call& batch, const Value& command, carla::Id spawned);

/// 0.9.16 has two more fields before the follow-up commands, of which one is never initialised.
carla::Id spawn_and_follow_up(Call& call, carla::Id spawned) {
  constexpr std::size_t fewest_fields = 4;
  if (call.arguments.size() < fewest_fields) throw WrongType();
  if (call.arguments.size() > socket_argument + 1) require_no_socket(call.arguments[socket_argument]);
  const auto parent = decoded<std::optional<carla::Id>>(call.arguments[2]);
  const std::span<const Value> follow_ups = items_of(call.arguments.back());
  const carla::Id id =
      spawn(call, decoded<WireDescription>(call.arguments[0]), decoded<WireTransform>(call.arguments[1]),
            parent == 0U ? spawned : parent.value_or(0));
  // The client is told only the new actor's id, however these fare.
  const Call unawaited{call.simulator, call.client, {}, false};
  for (const Value& follow_up : follow_ups) apply_command(unawaited, follow_up, id);
  return id;
}

/// Returns the id of the command's actor. In a follow-up of a spawn, that is the `spawned` one.
carla::Id apply_to_actor(Call& call, std::string_view name, carla::Id spawned) {
  const auto handler = call_table().handlers().find(name);
  if (handler == call_table().handlers().end())
    throw carla::Unsupported("roadtest does not serve this command");
  std::vector<Value> arguments(call.arguments.begin(), call.arguments.end());
  if (arguments.empty()) throw WrongType();
  if (spawned != 0) {
    arguments.front().type = msgpack::type::POSITIVE_INTEGER;
    arguments.front().via.u64 = spawned;
  }
  const auto id = decoded<carla::Id>(arguments.front());
  if (name == destroy_command) call.episode().actor(id);  // The call alone would return false.
  call.arguments = arguments;
  handler->second(call);
  return id;
}

Response apply_command(const Call& batch, const Value& command, carla::Id spawned) {
  const auto [index, fields] = std::get<0>(decoded<std::tuple<std::tuple<std::size_t, Value>>>(command));
  const std::string_view name = index < commands.size() ? commands.at(index) : "an unknown command";
  Call call{batch.simulator, batch.client, items_of(fields), batch.is_awaited};
  return respond(call, name, [&] {
    return encoded(name == spawn_command ? spawn_and_follow_up(call, spawned)
                                         : apply_to_actor(call, name, spawned));
  });
}

}  // namespace

Encoded apply_batch(Call& call) {
  if (call.arguments.size() < 2) throw WrongType();
  const std::span<const Value> batch = items_of(call.arguments[0]);
  const bool ticks = decoded<bool>(call.arguments[1]);
  Encoded responses;
  Encoder out(responses.bytes);
  out.start_array(batch.size());
  for (const Value& command : batch) out.write(apply_command(call, command, 0).encode());
  if (ticks && call.simulator.settings().synchronous_mode) call.simulator.tick();
  return responses;
}

}  // namespace roadtest::server
