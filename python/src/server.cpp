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

void teleport(Server& server, std::size_t index, const Placement& at) {
  const ActorId actor = present(server, index);
  World& world = server.world;
  const Pose pose = pose_of(at);
  if (!is_finite(pose.position) || !std::isfinite(pose.yaw)) throw InputError("a transform must be finite");
  world.move(actor, {pose.position, wrapped(pose.yaw)}, world.frame().state(actor).velocity);
  if (world.frame().info(actor).kind == ActorKind::vehicle)
    world.apply_control(actor, world.drive(actor).control);
}

void hold_speed(Server& server, std::size_t index, std::optional<double> speed) {
  if (!std::isfinite(speed.value_or(0))) throw InputError("a velocity must be finite");
  server.world.hold_speed(present(server, index), speed);
}

void set_autopilot(Server& server, std::size_t index, bool enabled) {
  const ActorId vehicle = present(server, index);
  if (!enabled) server.autopilots.erase(vehicle);
  if (!enabled || server.autopilots.contains(vehicle)) return;
  if (!server.traffic) server.traffic.emplace(server.town.traffic_map());
  const AgentSeat seat{.town = server.town, .vehicle = vehicle, .random = stream_of(server, vehicle)};
  server.autopilots[vehicle] = std::make_unique<Autopilot>(server.world, seat, *server.traffic);
}

/// With no speed, it leaves the crowd and stands. With no goal, it keeps the one that it has, or wanders.
void guide_walker(Server& server, std::size_t index, std::optional<double> speed, std::optional<Point> goal) {
  const ActorId walker = present(server, index);
  if (!speed) {
    server.crowd.remove(walker);
    server.world.apply_control(walker,
                               WalkerControl{.direction = server.world.frame().state(walker).forward});
    return;
  }
  if (!server.crowd.contains(walker)) server.crowd.add(server.world, walker, {}, stream_of(server, walker));
  server.crowd.set_speed(walker, *speed);
  if (goal) server.crowd.go_to(server.world, walker, vector_of(*goal));
}

std::optional<Point> random_place(Server& server) {
  const auto point = server.town.mesh().random_point(server.places);
  return point ? std::optional(Point{point->position.x, point->position.y, point->position.z}) : std::nullopt;
}

/// Passes each call on to `AgentProcess` in _agent_process.py.
class PythonAgent final : public Agent {
 public:
  PythonAgent(World& world, const AgentSeat& seat, const PythonAgentOptions& options)
      : server_{dynamic_cast<const Town&>(seat.town), world, options.seed},
        process_(py::module_::import("roadtest._agent_process")
                     .attr("AgentProcess")(py::cast(server_, py::return_value_policy::reference),
                                           server_.town.label(), index_of(seat.vehicle), options.entry,
                                           options.folder, options.options, options.seed, options.timeout)) {
    if (options.speed) call("set_speed", *options.speed);
  }

  Control run_step(World& /*world*/) override {
    server_.drive();
    return in_python([&] {
      const auto [throttle, brake, steer, hand_brake, reverse] =
          py::cast<std::tuple<double, double, double, bool, bool>>(ask("run_step"));
      return Control{throttle, brake, steer, hand_brake, reverse};
    });
  }

  void set_destination(World& /*world*/, Waypoint goal) override {
    call("set_destination", std::pair(index_of(goal.lane), goal.s));
  }

  void set_route(World& /*world*/, const Route& route) override {
    in_python([&] { ask("set_route", tuple_of(Event{.what = route}, 0)[3]["points"]); });
  }

  void set_speed(double speed) override { call("set_speed", speed); }

  void change_lane(World& /*world*/, const LaneChange& change) override {
    call("change_lane", change.side == Side::left ? "left" : "right", change.duration);
  }

  bool done() const override { return done_; }

 private:
  template <class... Arguments>
  py::object ask(const char* method, const Arguments&... arguments) {
    py::object answer = process_.get().attr("call")(method, arguments...);
    done_ = py::cast<bool>(process_.get().attr("done"));
    return answer;
  }

  template <class... Arguments>
  void call(const char* method, const Arguments&... arguments) {
    in_python([&] { ask(method, arguments...); });
  }

  Server server_;
  Closing process_;
  bool done_ = false;
};

}  // namespace

void Server::drive() {
  std::erase_if(autopilots, [&](const auto& entry) { return !world.frame().state(entry.first).present; });
  if (traffic) traffic->update(world);
  for (const auto& [vehicle, autopilot] : autopilots)
    world.apply_control(vehicle, autopilot->run_step(world));
  crowd.step(world);
}

std::unique_ptr<Agent> make_agent(World& world, const AgentSeat& seat, const PythonAgentOptions& options) {
  return in_python([&] { return std::make_unique<PythonAgent>(world, seat, options); });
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
      .def("guide_walker", guide_walker)
      .def("random_place", random_place)
      .def("destroy", [](Server& server, std::size_t actor) { server.world.destroy(present(server, actor)); })
      .def("control_vehicle",
           [](Server& server, std::size_t vehicle, double throttle, double brake, double steer,
              bool hand_brake, bool reverse) {
             server.world.apply_control(present(server, vehicle),
                                        {throttle, brake, steer, hand_brake, reverse});
           })
      .def("control_walker",
           [](Server& server, std::size_t walker, double x, double y, double speed) {
             server.world.apply_control(present(server, walker), WalkerControl{{x, y}, speed});
           })
      .def("watch_lane_invasions",
           [](Server& server, std::size_t vehicle) {
             server.world.watch_lane_invasions(present(server, vehicle));
           })
      .def("hold_light", [](Server& server, std::size_t light, std::size_t state) {
        server.world.hold_light(id_at<SignalId>(light), id_at<LightState>(state));
      });
}

}  // namespace roadtest::python
