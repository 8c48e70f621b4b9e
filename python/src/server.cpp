// What roadtest.carla asks of a world. An actor is an index into the cast.

#include "server.hpp"

#include "bindings.hpp"
#include "roadtest/geometry/angle.hpp"

namespace roadtest::python {
namespace {

using Point = std::array<double, 3>;
using Placement = std::array<double, 4>;  ///< x, y, z, and yaw in degrees.

Vec3 vector_of(const Point& point) { return {point[0], point[1], point[2]}; }
Pose pose_of(const Placement& at) { return {{at[0], at[1], at[2]}, from_degrees(at[3])}; }

ActorId present(const Server& server, std::size_t index) {
  const Frame& frame = server.world.frame();
  if (!frame.actors.at(index).present) throw InputError("trying to operate on a destroyed actor");
  return id_at<ActorId>(index);
}

Random stream_of(const Server& server, ActorId actor) {
  return Random::stream(server.seed, server.world.frame().info(actor).name);
}

/// In the order of `Snapshot` in _frames.py. The cast starts after those that the caller knows.
py::tuple snapshot(const Server& server, std::size_t known) {
  const World& world = server.world;
  const Frame& frame = world.frame();
  py::list cast;
  for (std::size_t i = known; i < frame.cast.size(); ++i) cast.append(tuple_of(frame.cast[i]));
  // CARLA's agents overlook a light or a car that is exactly ahead. On a server, noise keeps anything from
  // being.
  const double skew = world.options().quirks.open_angles ? 0 : from_degrees(1e-5);
  std::vector<StateRow> states;
  std::vector<std::uint8_t> here;
  for (ActorState state : frame.actors) {
    state.pose.yaw += skew;
    states.push_back(row_of(state, frame.time));
    here.push_back(state.present ? 1 : 0);
  }
  py::list events;
  for (const Event& event : frame.events) events.append(tuple_of(event, frame.time));
  return py::make_tuple(frame.tick, frame.time, world.options().step, cast, bytes_of(states), bytes_of(here),
                        bytes_of(frame.lights), events);
}

py::tuple signals_at(const Server& server, std::size_t index) {
  const ActorId vehicle = present(server, index);
  const auto signal = server.world.signal_at(vehicle);
  return py::make_tuple(server.world.speed_limit(vehicle),
                        signal ? std::optional(index_of(*signal)) : std::nullopt,
                        index_of(server.world.signal_state(vehicle)));
}

py::tuple physics(const Server& server, std::size_t index) {
  const VehiclePhysics& car = server.world.drive(present(server, index)).model->physics();
  return py::make_tuple(car.mass, car.drag_coefficient, car.max_rpm, car.wheelbase, car.track,
                        car.rear_axle_behind_origin, to_degrees(car.max_steer), car.wheel_radius,
                        car.brake_torque, car.hand_brake_torque);
}

std::size_t spawn(Server& server, std::string name, const std::string& blueprint, const Placement& at) {
  return index_of(server.world.spawn(std::move(name), find_blueprint(blueprint), pose_of(at)));
}

void resume_physics(Server& server, ActorId actor) {
  World& world = server.world;
  if (world.frame().info(actor).kind == ActorKind::vehicle && !server.without_physics.contains(actor))
    world.apply_control(actor, world.drive(actor).control);
}

void teleport(Server& server, std::size_t index, const Placement& at) {
  const ActorId actor = present(server, index);
  World& world = server.world;
  const Pose pose = pose_of(at);
  if (!is_finite(pose.position) || !std::isfinite(pose.yaw)) throw InputError("a transform must be finite");
  world.move(actor, {pose.position, wrapped(pose.yaw)}, world.frame().state(actor).velocity);
  resume_physics(server, actor);
}

void hold_speed(Server& server, std::size_t index, std::optional<double> speed) {
  if (!std::isfinite(speed.value_or(0))) throw InputError("a velocity must be finite");
  server.world.hold_speed(present(server, index), speed);
}

void control_vehicle(Server& server, std::size_t index, double throttle, double brake, double steer,
                     bool hand_brake, bool reverse) {
  const ActorId vehicle = present(server, index);
  if (!server.without_physics.contains(vehicle))
    server.world.apply_control(vehicle, {throttle, brake, steer, hand_brake, reverse});
}

void simulate_physics(Server& server, std::size_t index, bool enabled) {
  const ActorId actor = present(server, index);
  World& world = server.world;
  if (enabled) {
    if (server.without_physics.erase(actor) > 0) resume_physics(server, actor);
  } else if (server.without_physics.insert(actor).second) {
    world.move(actor, world.frame().state(actor).pose, {});
  }
}

/// The fields of `Tuning` in _traffic_manager.py.
using Tuning = std::tuple<std::optional<double>, double, double, bool, bool, bool, bool, bool>;

/// With no tuning, the autopilot lets go.
void set_autopilot(Server& server, std::size_t index, const std::optional<Tuning>& tuning) {
  const ActorId vehicle = present(server, index);
  if (!tuning) {
    server.managed.erase(vehicle);
    return;
  }
  if (!server.traffic) server.traffic.emplace(server.town.traffic_map());
  if (!server.managed.contains(vehicle)) {
    const AgentSeat seat{.town = server.town, .vehicle = vehicle, .random = stream_of(server, vehicle)};
    server.managed.emplace(vehicle,
                           Managed{std::make_unique<Autopilot>(server.world, seat, *server.traffic)});
  }
  auto& [autopilot, options, share_of_limit] = server.managed.at(vehicle);
  std::tie(options.speed, share_of_limit, options.min_gap, options.overtakes, options.ignore_traffic_lights,
           options.ignore_stop_signs, options.ignore_vehicles, options.ignore_walkers) = *tuning;
}

/// As in CARLA, nothing happens where there is no such lane.
void force_lane_change(Server& server, std::size_t index, bool right) {
  const auto managed = server.managed.find(present(server, index));
  if (managed == server.managed.end()) return;
  try {
    managed->second.autopilot->change_lane(server.world, {right ? Side::right : Side::left});
  } catch (const InputError&) {
    return;
  }
}

/// Green, yellow and red, and then the time that has passed.
std::array<double, 4> light_times(const Server& server, std::size_t index) {
  const auto light = id_at<SignalId>(index);
  const LightTimes times = server.world.light_times(light);
  return {times.green, times.yellow, times.red, server.world.time_in_stage(light)};
}

void hold_light(Server& server, std::size_t light, std::optional<std::size_t> state) {
  server.world.hold_light(id_at<SignalId>(light),
                          state ? std::optional(id_at<LightState>(*state)) : std::nullopt);
}

/// With no speed, it leaves the crowd and stands. With no goal, it keeps the one that it has, or wanders.
void guide_walker(Server& server, std::size_t index, std::optional<double> speed, std::optional<Point> goal,
                  bool jaywalks) {
  const ActorId walker = present(server, index);
  if (!speed) {
    server.crowd.remove(walker);
    server.world.apply_control(walker,
                               WalkerControl{.direction = server.world.frame().state(walker).forward});
    return;
  }
  const WalkerOptions options{.crossing = jaywalks ? Crossing::anywhere : Crossing::crosswalks};
  if (!server.crowd.contains(walker))
    server.crowd.add(server.world, walker, options, stream_of(server, walker));
  server.crowd.set_speed(walker, *speed);
  if (goal) server.crowd.go_to(server.world, walker, vector_of(*goal));
}

std::optional<Point> random_place(Server& server) {
  const auto point = server.town.mesh().random_point(server.places);
  return point ? std::optional(Point{point->position.x, point->position.y, point->position.z}) : std::nullopt;
}

}  // namespace

void Server::drive() {
  std::erase_if(managed, [&](const auto& entry) { return !world.frame().state(entry.first).present; });
  if (traffic) traffic->update(world);
  for (const auto& [vehicle, one] : managed) {
    if (without_physics.contains(vehicle)) continue;
    AutopilotOptions options = one.options;
    options.ignore_speed_limits = options.speed || one.share_of_limit > 1;
    options.speed = options.speed.value_or(one.share_of_limit * world.speed_limit(vehicle));
    one.autopilot->set_options(options);
    world.apply_control(vehicle, one.autopilot->run_step(world));
  }
  crowd.step(world);
}

void bind_server(py::module_& module) {
  py::class_<Server>(module, "Server")
      .def("snapshot", snapshot)
      .def("signals_at", signals_at)
      .def("physics", physics)
      .def("spawn", spawn)
      .def("teleport", teleport)
      .def("hold_speed", hold_speed)
      .def("set_autopilot", set_autopilot)
      .def("force_lane_change", force_lane_change)
      .def("control_vehicle", control_vehicle)
      .def("simulate_physics", simulate_physics)
      .def("light_times", light_times)
      .def("hold_light", hold_light)
      .def("guide_walker", guide_walker)
      .def("random_place", random_place)
      .def("destroy", [](Server& server, std::size_t actor) { server.world.destroy(present(server, actor)); })
      .def("seed_places",
           [](Server& server, std::uint64_t seed) { server.places = Random::stream(seed, "navigation"); })
      .def("control_walker",
           [](Server& server, std::size_t walker, double x, double y, double speed) {
             server.world.apply_control(present(server, walker), WalkerControl{{x, y}, speed});
           })
      .def("watch_lane_invasions",
           [](Server& server, std::size_t vehicle) {
             server.world.watch_lane_invasions(present(server, vehicle));
           })
      .def("freeze_lights", [](Server& server, bool frozen) { server.world.freeze_lights(frozen); })
      .def("restart_cycle",
           [](Server& server, std::size_t light) { server.world.restart_cycle(id_at<SignalId>(light)); })
      .def("set_light_times", [](Server& server, std::size_t light, double green, double yellow, double red) {
        server.world.set_light_times(id_at<SignalId>(light), {green, yellow, red});
      });
}

}  // namespace roadtest::python
