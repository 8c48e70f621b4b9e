// The `python` agent type.

#include "bindings.hpp"
#include "server.hpp"

namespace roadtest::python {
namespace {

/// Passes each call on to `AgentProcess` in _agent_process.py.
class PythonAgent final : public Agent {
 public:
  PythonAgent(const AgentContext& context, const PythonAgentOptions& options)
      : server_(*context.actors, Server::Client::agent), process_(start_process(context.vehicle, options)) {
    if (options.speed) call("set_speed", *options.speed);
  }

  void sense(const World& /*world*/) override { server_.observe(); }

  void observe(World& /*world*/) override { server_.prepare_tick(); }

  Control run_step(World& /*world*/) override {
    const auto [throttle, brake, steer, hand_brake, reverse] =
        in_python([&] { return py::cast<std::tuple<double, double, double, bool, bool>>(ask("run_step")); });
    server_.prepare_tick();
    return {throttle, brake, steer, hand_brake, reverse};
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
  py::object start_process(ActorId vehicle, const PythonAgentOptions& options) {
    return py::module_::import("roadtest._agent_process")
        .attr("AgentProcess")(py::cast(server_, py::return_value_policy::reference), server_.town().label(),
                              server_.id_of(vehicle), options.entry, options.folder, options.options,
                              options.seed, options.timeout);
  }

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

std::unique_ptr<Agent> make_agent(World& /*world*/, const AgentContext& context,
                                  const PythonAgentOptions& options) {
  return in_python([&] { return std::make_unique<PythonAgent>(context, options); });
}

}  // namespace roadtest::python
