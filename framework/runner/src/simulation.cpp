#include "roadtest/runner/simulation.hpp"

#include <cmath>

#include <fmt/core.h>

#include "stage.hpp"

namespace roadtest {
namespace {

/// The first tick at or after the duration, but for rounding.
std::int64_t last_tick_of(const Scenario& scenario) {
  return static_cast<std::int64_t>(std::ceil(scenario.duration / scenario.step - 1e-6));
}

}  // namespace

Simulation::Simulation(const Scenario& scenario)
    : scenario_(scenario),
      last_tick_(last_tick_of(scenario)),
      world_(*scenario.town, {.step = scenario.step, .quirks = scenario.quirks}),
      stage_(std::make_unique<Stage>(scenario, world_)) {
  for (const auto& [light, state] : scenario.held_lights) world_.hold_light(light, state);
  stage_->place_actors();
  if (scenario.replay) follower_.emplace(*scenario.replay, world_.map()).start(world_);
  stage_->place_traffic();
  for (const EventSpec& event : scenario.events) {
    for (const Action& action : event.actions) stage_->rehearse(action);
    waiting_.push_back(&event);
  }
  world_.publish();
}

Simulation::~Simulation() = default;

bool Simulation::over() const {
  return frame().tick >= last_tick_ || stage_->all_done() ||
         (scenario_.end_when && holds(*scenario_.end_when, {frame()}));
}

void Simulation::step() {
  fire_events();
  if (follower_) follower_->step(world_);
  stage_->move_actors();
  world_.tick();
}

void Simulation::fire_events() {
  // Every condition sees the same Frame, whatever the actions before it do.
  due_.clear();
  std::erase_if(waiting_, [&](const EventSpec* event) {
    const bool due = holds(event->when, {frame()});
    if (due) due_.push_back(event);
    return due;
  });
  for (const EventSpec* event : due_) fire(*event);
}

void Simulation::fire(const EventSpec& event) {
  try {
    for (const Action& action : event.actions) stage_->perform(action);
    world_.report({std::nullopt, Fired{event.name}});
  } catch (const InputError& error) {
    const Verdict verdict{
        .passed = false,
        .message = fmt::format("\"{}\" could not be carried out: {}", event.name, error.diagnostic().message),
        .moment = Moment{.tick = frame().tick, .time = frame().time},
        .untested = true};
    misfires_.push_back({"event", event.source, verdict});
  }
}

}  // namespace roadtest
