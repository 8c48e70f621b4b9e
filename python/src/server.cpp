// What roadtest.carla reads of an Episode, and the orders that it passes on. Angles are in degrees.

#include "server.hpp"

#include "roadtest/report/text.hpp"

namespace roadtest::python {
namespace {

using carla::Id;

// Snapshots.

/// The fields of `Motion` in _frames.py.
struct MotionRow {
  MountRow transform;
  Vec3 velocity;
  Vec3 acceleration;
  double yaw_rate;
};

MotionRow motion_row(const Server& server, const carla::Actor& actor) {
  // CARLA's agents overlook a light or a car that is exactly ahead. On a server, noise keeps anything from
  // being exactly ahead, so a tiny yaw offset does that here.
  constexpr double skew = from_degrees(1e-5);
  auto [transform, velocity, acceleration, yaw_rate] = server.kinematics(actor);
  if (actor.body() != nullptr && !server.world().options().quirks.open_angles) transform.yaw += skew;
  return {mount_row(transform), velocity, acceleration, to_degrees(yaw_rate)};
}

std::array<double, 7> control_row(carla::VehicleControl control) {
  return std::apply([](auto... field) { return std::array{static_cast<double>(field)...}; },
                    fields_of(control));
}

/// The fields of `Snapshot` in _frames.py.
py::tuple snapshot(Server& server) {
  server.adopt();
  std::vector<MotionRow> motions;
  std::vector<std::array<double, 7>> controls;
  std::vector<std::uint8_t> alive;
  for (const carla::Actor& actor : server.bodies()) {
    motions.push_back(motion_row(server, actor));
    controls.push_back(control_row(server.control_of(*actor.body())));
    alive.push_back(actor.is_alive ? 1 : 0);
  }
  std::vector<Id> others;
  server.for_each_actor([&](const carla::Actor& actor) {
    if (actor.body() != nullptr || actor.sign() != nullptr) return;
    others.push_back(actor.id);
    motions.push_back(motion_row(server, actor));
  });
  const Frame& frame = server.world().frame();
  py::list events;
  for (const Event& event : frame.events) events.append(tuple_of(event, frame.time));
  return py::make_tuple(frame.tick, frame.time, server.world().options().step, bytes_of(alive), others,
                        bytes_of(motions), bytes_of(controls), bytes_of(frame.lights), events,
                        server.sensors().observed_tick(), server.sensors().revision());
}

/// The fields of `SignInfo` in _frames.py.
py::tuple sign_tuple(const Server& server, const carla::Sign& sign) {
  std::vector<std::pair<std::size_t, double>> triggers;
  for (const Waypoint at : sign.post->triggers) triggers.emplace_back(roadtest::index_of(at.lane), at.s);
  std::optional<std::string> junction;
  if (const auto id = sign.is_light ? server.world().junction_of(sign.post->signal) : std::nullopt)
    junction = server.town().map().junctions()[roadtest::index_of(*id)].id;
  return py::make_tuple(roadtest::index_of(sign.post->signal), sign.post->mount, triggers, junction,
                        sign.pole_index);
}

/// The fields of `ActorDescription` in _frames.py.
py::tuple description_tuple(const Server& server, const carla::Actor& actor) {
  constexpr std::array kinds_of_body{"vehicle", "walker", "prop"};
  const char* kind = "other";
  std::string name;
  Id carrier = 0;
  py::object sign = py::none();
  if (const carla::Body* body = actor.body()) {
    kind = kinds_of_body.at(roadtest::index_of(body->kind));
    name = server.world().frame().info(body->actor).name;
  } else if (actor.sign() != nullptr) {
    kind = actor.sign()->is_light ? "light" : "sign";
    sign = sign_tuple(server, *actor.sign());
  } else if (const auto* sensor = std::get_if<carla::Sensor>(&actor.part)) {
    kind = "sensor";
    const auto& working = server.sensors().sensors();
    if (const auto found = sensor->key ? working.find(*sensor->key) : working.end(); found != working.end()) {
      name = found->second.attached.spec.name;
      if (found->second.parent) carrier = server.id_of(*found->second.parent);
    }
  }
  py::dict attributes;
  for (const auto& [id, value] : actor.description.attributes) attributes[py::str(id)] = printable(value);
  std::vector<std::size_t> tags;
  for (const Tag tag : actor.tags) tags.push_back(roadtest::index_of(tag));
  return py::make_tuple(actor.id, actor.parent, kind, printable(actor.description.id), attributes,
                        actor.box_centre, actor.half_size, tags, printable(name), carrier, sign);
}

py::list describe_actors(const Server& server, const std::vector<Id>& ids) {
  py::list all;
  for (const Id id : ids) {
    if (const carla::Actor* actor = server.find(id)) all.append(description_tuple(server, *actor));
  }
  return all;
}

py::list describe_signs(const Server& server) {
  py::list all;
  server.for_each_actor([&](const carla::Actor& actor) {
    if (actor.sign() != nullptr) all.append(description_tuple(server, actor));
  });
  return all;
}

// Actors.

const carla::Body& body_with(const Server& server, Id id) {
  const carla::Actor& actor = server.actor(id);
  if (actor.body() == nullptr) throw InputError("a " + actor.description.id + " has no body");
  return *actor.body();
}

/// Empty while the body is set aside, and so is no part of the world.
std::optional<ActorId> in_world(const Server& server, Id id) {
  const carla::Body& body = body_with(server, id);
  return body.is_set_aside ? std::nullopt : std::optional(body.actor);
}

Id spawn_actor(Server& server, std::string blueprint, carla::AttributeTexts attributes, const Mount& at,
               Id parent, std::size_t attachment) {
  return server.spawn({std::move(blueprint), std::move(attributes)}, at, parent,
                      id_at<carla::Attachment>(attachment));
}

/// Returns true if the move brought a body back that was set aside.
template <class Place, void (carla::Episode::*move)(Id, Place)>
bool move_actor(Server& server, Id id, Place to) {
  const bool was_aside = server.actor(id).body() != nullptr && !in_world(server, id);
  (server.*move)(id, to);
  return was_aside && in_world(server, id);
}

py::tuple vehicle_status(const Server& server, Id vehicle) {
  if (!server.actor(vehicle).is(ActorKind::vehicle)) throw py::type_error("the actor is no vehicle");
  const carla::VehicleStatus status = server.status_of_vehicle(server.actor(vehicle));
  return py::make_tuple(status.speed_limit, roadtest::index_of(status.light_state), status.light);
}

void bind_actors(py::class_<Server>& server_class) {
  server_class.def("spawn", spawn_actor)
      .def("destroy", &Server::destroy)
      .def("set_transform", move_actor<const Mount&, &Server::set_transform>)
      .def("set_location", move_actor<Vec3, &Server::set_location>)
      .def("set_velocity", &Server::set_velocity)
      .def("set_angular_velocity", &Server::set_angular_velocity)
      .def("add_impulse", [](Server& server, Id id, Vec3 impulse) { server.add_impulse(id, impulse); })
      .def("add_force", [](Server& server, Id id, Vec3 force) { server.add_force(id, force); })
      .def("add_angular_impulse", &Server::add_angular_impulse)
      .def("add_torque", &Server::add_torque)
      .def("set_simulate_physics", &Server::set_simulate_physics)
      .def("set_collisions", &Server::set_collisions)
      .def("control_walker", py::overload_cast<Id, const carla::WalkerControl&>(&Server::apply_control))
      .def("control_vehicle", py::overload_cast<Id, const carla::VehicleControl&>(&Server::apply_control))
      .def("control_by_ackermann",
           py::overload_cast<Id, const carla::AckermannControl&>(&Server::apply_control))
      .def("ackermann_settings", &Server::ackermann_settings)
      .def("set_ackermann_settings", &Server::set_ackermann_settings)
      .def("hold_velocity", &Server::hold_velocity)
      .def("physics_control", &Server::physics_control)
      .def("apply_physics_control", &Server::apply_physics_control)
      .def("vehicle_status", vehicle_status)
      .def("steer_angle", &Server::steer_angle)
      .def("light_flags", &Server::light_flags)
      .def("set_light_flags", &Server::set_light_flags);
}

// Traffic lights.

/// The fields of `_Status` in _signs.py.
py::tuple light_status(const Server& server, Id light) {
  server.signal_of(light);
  const carla::LightStatus status = server.status_of_light(*server.actor(light).sign());
  return py::make_tuple(status.times.green, status.times.yellow, status.times.red, status.elapsed,
                        status.is_frozen);
}

void bind_lights(py::class_<Server>& server_class) {
  server_class.def("light_status", light_status)
      .def("light_group", &Server::light_group)
      .def("reset_all_lights", &Server::reset_all_lights)
      .def("freeze_lights", [](Server& server, bool frozen) { server.world().freeze_lights(frozen); })
      .def("restart_cycle",
           [](Server& server, Id light) { server.world().restart_cycle(server.signal_of(light)); })
      .def("set_light_times",
           [](Server& server, Id light, double green, double yellow, double red) {
             server.world().set_light_times(server.signal_of(light), {green, yellow, red});
           })
      .def("set_light", [](Server& server, Id light, std::size_t state) {
        server.world().set_light(server.signal_of(light), id_at<LightState>(state));
      });
}

// What CARLA's client does by itself: the traffic manager, walkers' controllers and lane invasion sensors.

/// The actor's own random stream. A different `salt`, such as a script's seed, gives a different stream.
Random stream_of(const Server& server, ActorId actor, const std::string& salt) {
  return Random::stream(server.manager().scenario().seed, server.world().frame().info(actor).name + salt);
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

void engage_autopilot(Server& server, Id id, const py::dict& settings, const std::string& salt) {
  const auto vehicle = in_world(server, id);
  if (!vehicle) return;
  Autopilot autopilot = server.manager().engage_autopilot(*vehicle, stream_of(server, *vehicle, salt));
  autopilot.set_options(with_settings(autopilot.options(), settings));
}

void release_autopilot(Server& server, Id id) {
  if (const auto vehicle = in_world(server, id)) server.manager().release_autopilot(*vehicle);
}

/// Starts an autopilot's lane change. As in CARLA, it does nothing with no autopilot or no lane on that side.
void force_lane_change(Server& server, Id vehicle, bool right) {
  auto autopilot = server.manager().autopilot(body_with(server, vehicle).actor);
  const Side side = right ? Side::right : Side::left;
  if (autopilot && autopilot->has_lane_on(server.world(), side))
    autopilot->change_lane(server.world(), {.side = side, .forced = true});
}

/// With no speed, the walker leaves the crowd and stands. With no goal, it keeps its old goal, or wanders.
void guide_walker(Server& server, Id id, std::optional<double> speed, std::optional<Vec3> goal, bool jaywalks,
                  const std::string& salt) {
  const auto walker = in_world(server, id);
  if (!walker) return;
  ActorManager& actors = server.manager();
  if (!speed) return actors.leave_crowd(*walker);
  const WalkerOptions options{.crossing = jaywalks ? Crossing::anywhere : Crossing::crosswalks};
  actors.join_crowd(*walker, options, stream_of(server, *walker, salt));
  actors.crowd().set_speed(*walker, *speed);
  if (goal) actors.crowd().go_to(server.world(), *walker, *goal);
}

std::optional<Vec3> random_place(Server& server) {
  const auto point = server.town().mesh().random_point(server.places);
  return point ? std::optional(point->position) : std::nullopt;
}

void watch_lane_invasions(Server& server, Id id) {
  if (const auto vehicle = in_world(server, id)) server.world().watch_lane_invasions(*vehicle);
}

}  // namespace

void bind_server(py::module_& module) {
  py::class_<Server> server_class(module, "Server");
  bind_actors(server_class);
  bind_lights(server_class);
  bind_sensors(module, server_class);
  server_class.def("snapshot", snapshot)
      .def("describe", describe_actors)
      .def("signs", describe_signs)
      .def("take_warnings", &Server::take_warnings)
      .def("engage_autopilot", engage_autopilot)
      .def("release_autopilot", release_autopilot)
      .def("force_lane_change", force_lane_change)
      .def("guide_walker", guide_walker)
      .def("random_place", random_place)
      .def("seed_places",
           [](Server& server, std::uint64_t seed) { server.places = Random::stream(seed, "navigation"); })
      .def("watch_lane_invasions", watch_lane_invasions);
}

}  // namespace roadtest::python
