#include "roadtest/agents/process_agent.hpp"

#include <utility>

#include <fmt/core.h>

#include "answer.hpp"
#include "program.hpp"
#include "protocol.hpp"
#include "roadtest/base/text.hpp"
#include "sensor_feed.hpp"

namespace roadtest {

struct ProcessAgent::State {
  ActorId vehicle;
  double timeout;
  double speed;
  RoutePlanner planner;
  process::PlanTracker tracker;
  process::Measurements measurements;
  process::LaneView lanes;
  std::optional<process::ObjectSensor> sensor;
  process::ObservationWriter writer;
  std::optional<process::SensorFeed> feed;  ///< It outlives the program, which reads its memory.
  process::Program program;
  std::optional<Waypoint> goal;
  process::ObjectList actors;

  void follow(const Map& map, Plan plan) {
    tracker.follow(std::move(plan), goal ? std::optional(map.pose(*goal).position) : std::nullopt);
  }
};

ProcessAgent::ProcessAgent(World& world, const AgentContext& context, const ProcessOptions& options) {
  if (!(options.timeout > 0)) throw InputError("a process agent's timeout must be above 0");
  // NOLINTNEXTLINE(modernize-make-unique): a Program cannot be moved, so it is built in place.
  state_.reset(new State{
      .vehicle = context.vehicle,
      .timeout = options.timeout,
      .speed = options.speed,
      .planner = RoutePlanner(context.town,
                              {.budget = context.budget,
                               .quirks = world.options().quirks,
                               .vehicle = VehicleSize::of(world.frame().info(context.vehicle).half_size)}),
      .tracker = {world, context.vehicle, context.random, context.way},
      .measurements = {world, context.vehicle},
      .lanes = process::LaneView(context.vehicle),
      .writer = process::ObservationWriter(context.vehicle),
      .feed = world.appearance().of(context.vehicle).sensors.empty()
                  ? std::nullopt
                  : std::make_optional<process::SensorFeed>(context.town, world, context.vehicle),
      .program = {options.command, options.folder}});
  if (options.sensing) state_->sensor.emplace(world, context, *options.sensing);
}

ProcessAgent::~ProcessAgent() = default;

void ProcessAgent::sense(const World& world) {
  if (state_->feed) state_->feed->observe(world);
}

void ProcessAgent::observe(World& world) {
  State& state = *state_;
  if (state.sensor) {
    state.actors = state.sensor->update(world);
  } else {
    process::list_ground_truth(world, state.vehicle, state.actors);
  }
}

Control ProcessAgent::run_step(World& world) {
  State& state = *state_;
  state.tracker.update(world);
  state.measurements.update(world);
  observe(world);
  if (done()) return {.brake = 1};
  state.lanes.update(world, state.tracker.ahead());

  try {
    const auto seen = state.writer.line(world, state.tracker, state.measurements, state.lanes, state.actors,
                                        state.speed, state.feed ? state.feed->read() : "");
    return process::read_control(state.program.ask(seen, state.timeout), world.drive(state.vehicle),
                                 world.options().step);
  } catch (const AgentFailure& failure) {
    const Frame& frame = world.frame();
    const std::string errors = printable(state.program.abort());
    throw AgentFailure(fmt::format("at tick {} ({:.2f} s), the program that drives {} {}{}{}", frame.tick,
                                   frame.time, frame.info(state.vehicle).name, failure.what(),
                                   errors.empty() ? "" : "\nits standard error ended with:\n", errors));
  }
}

void ProcessAgent::set_destination(World& world, Waypoint goal) {
  Plan plan = plan_to(world, state_->vehicle, state_->planner, goal);
  state_->goal = goal;
  state_->follow(world.map(), std::move(plan));
}

void ProcessAgent::set_route(World& world, const Route& route) {
  state_->goal = route.to;
  state_->follow(world.map(), route.points);
}

void ProcessAgent::set_speed(double speed) { state_->speed = speed; }

void ProcessAgent::change_lane(World& world, const LaneChange& change) {
  State& state = *state_;
  Plan plan = plan_lane_change(world, state.vehicle, change, RoutePlannerOptions().resolution);
  if (state.goal) plan = plan_to(world, state.vehicle, state.planner, *state.goal, std::move(plan));
  state.follow(world.map(), std::move(plan));
}

bool ProcessAgent::done() const { return state_->tracker.done(); }

}  // namespace roadtest
