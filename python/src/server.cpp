// The world operations that roadtest.carla calls. An actor is given by its index in the Frame.

#include "server.hpp"

#include "bindings.hpp"
#include "roadtest/geometry/angle.hpp"
#include "roadtest/sensors/actor_look.hpp"

namespace roadtest::python {
namespace {

using Point = std::array<double, 3>;
using Placement = std::array<double, 4>;  ///< x, y, z, and yaw in degrees.

Vec3 vector_of(const Point& point) { return {point[0], point[1], point[2]}; }
Pose pose_of(const Placement& at) { return {{at[0], at[1], at[2]}, from_degrees(at[3])}; }

/// The actor's own random stream. A different `salt`, such as a script's seed, gives a different stream.
Random stream_of(const Server& server, ActorId actor, const std::string& salt) {
  return Random::stream(server.seed, server.world.frame().info(actor).name + salt);
}

/// A vehicle's colour as cameras show it, and None for any other actor.
py::object colour_tuple(const World& world, ActorId actor) {
  const ActorInfo& info = world.frame().info(actor);
  if (info.kind != ActorKind::vehicle) return py::none();
  const auto [red, green, blue] = world.appearance().of(actor).paint.value_or(default_paint_of(info));
  return py::make_tuple(red, green, blue);
}

/// The fields of `Snapshot` in _frames.py. It has the ActorInfo only of the actors after the first `known`.
py::tuple snapshot(const Server& server, std::size_t known) {
  const World& world = server.world;
  const Frame& frame = world.frame();
  py::list new_actors;
  py::list new_colours;
  for (std::size_t i = known; i < frame.actor_info.size(); ++i) {
    new_actors.append(tuple_of(frame.actor_info[i]));
    new_colours.append(colour_tuple(world, id_at<ActorId>(i)));
  }
  // CARLA's agents overlook a light or a car that is exactly ahead. On a server, noise keeps anything from
  // being exactly ahead, so a tiny yaw offset does that here.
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
  return py::make_tuple(frame.tick, frame.time, world.options().step, new_actors, new_colours,
                        bytes_of(states), bytes_of(here), bytes_of(frame.lights), events,
                        server.sensors.observed_tick(), server.sensors.revision());
}

py::tuple signals_at(const Server& server, std::size_t index) {
  const ActorId vehicle = server.present(index);
  const auto signal = server.world.signal_at(vehicle);
  return py::make_tuple(server.world.speed_limit(vehicle),
                        signal ? std::optional(index_of(*signal)) : std::nullopt,
                        index_of(server.world.signal_state(vehicle)));
}

py::tuple physics(const Server& server, std::size_t index) {
  const VehiclePhysics& car = server.world.drive(server.present(index)).model->physics();
  return py::make_tuple(car.mass, car.drag_coefficient, car.max_rpm, car.wheelbase, car.track,
                        car.rear_axle_behind_origin, to_degrees(car.max_steer), car.wheel_radius,
                        car.brake_torque, car.hand_brake_torque);
}

std::size_t spawn(Server& server, const std::string& name, const std::string& blueprint,
                  const Placement& at) {
  return index_of(server.actors.spawn(name, find_blueprint(blueprint), pose_of(at)));
}

void teleport(Server& server, std::size_t index, const Placement& at) {
  server.world.teleport(server.present(index), pose_of(at));
}

void hold_speed(Server& server, std::size_t index, std::optional<double> speed) {
  server.world.hold_speed(server.present(index), speed);
}

void control_vehicle(Server& server, std::size_t index, double throttle, double brake, double steer,
                     bool hand_brake, bool reverse) {
  server.world.apply_control(server.present(index), {throttle, brake, steer, hand_brake, reverse});
}

AutopilotOptions with_settings(AutopilotOptions options, const py::dict& settings) {
  const auto read = [&]<class T>(const char* name, T& option) {
    if (settings.contains(name)) option = py::cast<T>(settings[name]);
  };
  read("speed", options.speed);
  read("share_of_limit", options.share_of_limit);
  read("min_gap", options.min_gap);
  read("overtakes", options.overtakes);
  read("ignore_traffic_lights", options.ignore_traffic_lights);
  read("ignore_stop_signs", options.ignore_stop_signs);
  read("ignore_vehicles", options.ignore_vehicles);
  read("ignore_walkers", options.ignore_walkers);
  if (settings.contains("speed")) options.ignore_speed_limits = options.speed.has_value();
  return options;
}

void engage_autopilot(Server& server, std::size_t index, const py::dict& settings, const std::string& salt) {
  const ActorId vehicle = server.present(index);
  Autopilot autopilot = server.actors.engage_autopilot(vehicle, stream_of(server, vehicle, salt));
  autopilot.set_options(with_settings(autopilot.options(), settings));
}

/// Starts an autopilot's lane change. As in CARLA, it does nothing with no autopilot or no lane on that side.
void force_lane_change(Server& server, std::size_t index, bool right) {
  auto autopilot = server.actors.autopilot(server.present(index));
  const Side side = right ? Side::right : Side::left;
  if (autopilot && autopilot->has_lane_on(server.world, side))
    autopilot->change_lane(server.world, {.side = side, .forced = true});
}

std::array<double, 3> light_times(const Server& server, std::size_t light) {
  const LightTimes times = server.world.light_times(id_at<SignalId>(light));
  return {times.green, times.yellow, times.red};
}

void set_light_times(Server& server, std::size_t light, double green, double yellow, double red) {
  server.world.set_light_times(id_at<SignalId>(light), {green, yellow, red});
}

/// The seconds that have passed in a light's present stage, and the seconds until it changes.
std::pair<double, double> light_progress(const Server& server, std::size_t index) {
  const auto light = id_at<SignalId>(index);
  return {server.world.time_in_stage(light), server.world.time_to_change(light)};
}

std::optional<std::string> light_junction(const Server& server, std::size_t light) {
  const auto junction = server.world.junction_of(id_at<SignalId>(light));
  return junction ? std::optional(server.town.map().junctions()[index_of(*junction)].id) : std::nullopt;
}

/// Copies from another world what a script can change before it spawns an actor: the lights, the seed and the
/// weather.
void take_over(Server& server, const Server& old) {
  server.world.copy_lights(old.world);
  server.places = old.places;
  server.set_weather(old.weather());
}

/// With no speed, the walker leaves the crowd and stands. With no goal, it keeps its old goal, or wanders.
void guide_walker(Server& server, std::size_t index, std::optional<double> speed, std::optional<Point> goal,
                  bool jaywalks, const std::string& salt) {
  const ActorId walker = server.present(index);
  if (!speed) {
    server.actors.leave_crowd(walker);
    return;
  }
  const WalkerOptions options{.crossing = jaywalks ? Crossing::anywhere : Crossing::crosswalks};
  server.actors.join_crowd(walker, options, stream_of(server, walker, salt));
  server.actors.crowd().set_speed(walker, *speed);
  if (goal) server.actors.crowd().go_to(server.world, walker, vector_of(*goal));
}

std::optional<Point> random_place(Server& server) {
  const auto point = server.town.mesh().random_point(server.places);
  return point ? std::optional(Point{point->position.x, point->position.y, point->position.z}) : std::nullopt;
}

}  // namespace

ActorId Server::present(std::size_t index) const {
  if (!world.frame().actors.at(index).present) throw InputError("trying to operate on a destroyed actor");
  return id_at<ActorId>(index);
}

void Server::set_lamp(ActorId actor, const LampSet& lamp) {
  world.report({actor, lamp});
  if (queue.tick != world.frame().tick) queue = {.tick = world.frame().tick};
  queue.lamps.emplace_back(actor, lamp);
}

bool Server::set_weather(const Weather& wanted) {
  AppearanceState resolved;  // It fills in the fields that `Default` leaves open.
  resolved.apply({.what = wanted});
  if (resolved.weather() == weather()) return true;
  if (serves_agent) {
    if (scenario_sets_weather) return false;
    if (!scenario_replays_weather) scenario_replays_weather = replays_weather(actors.scenario());
    if (*scenario_replays_weather) return false;
  }
  world.report({.what = resolved.weather()});
  return true;
}

std::map<std::string, LampMode> Server::lamps(ActorId actor) const {
  std::map<std::string, LampMode> modes;
  for (const auto& [lamp, mode] : world.appearance().of(actor).lamps) modes[lamp] = mode;
  if (queue.tick != world.frame().tick) return modes;
  for (const auto& [owner, set] : queue.lamps) {
    if (owner == actor) modes[set.lamp] = set.mode;
  }
  return modes;
}

void bind_server(py::module_& module) {
  py::class_<Server> server_class(module, "Server");
  bind_sensors(module, server_class);
  server_class.def("snapshot", snapshot)
      .def("signals_at", signals_at)
      .def("physics", physics)
      .def("spawn", spawn)
      .def("teleport", teleport)
      .def("hold_speed", hold_speed)
      .def("engage_autopilot", engage_autopilot)
      .def("release_autopilot",
           [](Server& server, std::size_t vehicle) {
             server.actors.release_autopilot(server.present(vehicle));
           })
      .def("set_velocity",
           [](Server& server, std::size_t actor, const Point& velocity) {
             server.world.set_velocity(server.present(actor), vector_of(velocity));
           })
      .def("force_lane_change", force_lane_change)
      .def("control_vehicle", control_vehicle)
      .def("simulate_physics",
           [](Server& server, std::size_t actor, bool enabled) {
             server.world.simulate_physics(server.present(actor), enabled);
           })
      .def("light_times", light_times)
      .def("set_light_times", set_light_times)
      .def("light_progress", light_progress)
      .def("light_junction", light_junction)
      .def("take_over", take_over)
      .def("guide_walker", guide_walker)
      .def("random_place", random_place)
      .def("destroy", [](Server& server, std::size_t actor) { server.actors.destroy(server.present(actor)); })
      .def("seed_places",
           [](Server& server, std::uint64_t seed) { server.places = Random::stream(seed, "navigation"); })
      .def("control_walker",
           [](Server& server, std::size_t walker, double x, double y, double speed) {
             server.world.apply_control(server.present(walker), WalkerControl{{x, y}, speed});
           })
      .def("watch_lane_invasions",
           [](Server& server, std::size_t vehicle) {
             server.world.watch_lane_invasions(server.present(vehicle));
           })
      .def("freeze_lights", [](Server& server, bool frozen) { server.world.freeze_lights(frozen); })
      .def("restart_cycle",
           [](Server& server, std::size_t light) { server.world.restart_cycle(id_at<SignalId>(light)); })
      .def("set_light", [](Server& server, std::size_t light, std::size_t state) {
        server.world.set_light(id_at<SignalId>(light), id_at<LightState>(state));
      });
}

}  // namespace roadtest::python
