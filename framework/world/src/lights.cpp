// The lights' cycles as they run.

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>

#include <fmt/core.h>

#include "roadtest/geometry/units.hpp"
#include "world_parts.hpp"

namespace roadtest {
namespace {

constexpr std::array stage_states{LightState::green, LightState::yellow, LightState::red};
constexpr std::array stage_times{&LightTimes::green, &LightTimes::yellow, &LightTimes::red};
constexpr std::size_t stages_per_turn = stage_states.size();

}  // namespace

const World::LightCycle::Turn& World::LightCycle::turn_at(std::size_t of_stage) const {
  return turns[of_stage / stages_per_turn % turns.size()];
}

/// A stage ends on the first tick that takes its time strictly past its length.
std::int64_t World::LightCycle::ticks_of(std::size_t of_stage, double step) const {
  constexpr double rounding = 1e-9;
  constexpr double most = 1e12;
  const double seconds = turn_at(of_stage).times.*stage_times[of_stage % stages_per_turn];
  return static_cast<std::int64_t>(std::min(seconds / step + rounding, most)) + 1;
}

void World::switch_lights() {
  if (light_clock_ < next_switch_) return;
  next_switch_ = std::numeric_limits<std::int64_t>::max();
  for (LightCycle& cycle : cycles_) {
    if (light_clock_ >= cycle.since + cycle.ticks_of(cycle.stage, options_.step)) {
      cycle.stage = (cycle.stage + 1) % (stages_per_turn * cycle.turns.size());
      cycle.since = light_clock_;
      for (const SignalId light : cycle.turn_at(cycle.stage).lights) lights_[index_of(light)].set = false;
    }
    show_and_schedule(cycle);
  }
}

void World::show_and_schedule(const LightCycle& cycle) {
  const auto show_turn = [&](std::size_t stage, LightState state, std::int64_t until) {
    for (const SignalId id : cycle.turn_at(stage).lights) {
      Light& light = lights_[index_of(id)];
      light.next_change = until;
      if (!light.held && !light.set) frame_.lights[index_of(id)] = state;
    }
  };
  const std::int64_t end =
      std::max(cycle.since + cycle.ticks_of(cycle.stage, options_.step), light_clock_ + 1);
  next_switch_ = std::min(next_switch_, end);

  // Each turn is red until its green comes round, but for the present one while that is green or yellow.
  std::int64_t start = end;
  for (std::size_t i = 1; i <= stages_per_turn * cycle.turns.size(); ++i) {
    if ((cycle.stage + i) % stages_per_turn == 0) show_turn(cycle.stage + i, LightState::red, start);
    start += cycle.ticks_of(cycle.stage + i, options_.step);
  }
  const LightState state = stage_states[cycle.stage % stages_per_turn];
  if (state != LightState::red) show_turn(cycle.stage, state, end);
}

void World::require_light(SignalId signal) const {
  if (index_of(signal) >= lights_.size())
    throw InputError(fmt::format("there is no signal {}", index_of(signal)));
  if (!lights_[index_of(signal)].cycle)
    throw InputError(fmt::format("signal \"{}\" is not a traffic light", map_->signal(signal).id));
}

std::size_t World::cycle_of(SignalId light) const {
  require_light(light);
  return *lights_[index_of(light)].cycle;
}

std::optional<JunctionId> World::junction_of(SignalId light) const {
  return cycles_[cycle_of(light)].junction;
}

void World::hold_light(SignalId light, LightState state) {
  set_light(light, state);
  lights_[index_of(light)].held = true;
}

void World::set_light(SignalId light, LightState state) {
  require_light(light);
  lights_[index_of(light)].set = true;
  frame_.lights[index_of(light)] = state;
}

void World::restart_cycle(SignalId light) {
  LightCycle& cycle = cycles_[cycle_of(light)];
  for (const LightCycle::Turn& turn : cycle.turns) {
    for (const SignalId one : turn.lights) lights_[index_of(one)].set = false;
  }
  cycle.stage = 0;
  cycle.since = light_clock_;
  show_and_schedule(cycle);
}

void World::copy_lights(const World& other) {
  if (other.map_ != map_) throw InputError("lights can be copied only from a world on the same map");
  lights_ = other.lights_;
  cycles_ = other.cycles_;
  lights_frozen_ = other.lights_frozen_;
  frame_.lights = other.frame_.lights;
  for (LightCycle& cycle : cycles_) {
    const double elapsed = static_cast<double>(other.light_clock_ - cycle.since) * other.options_.step;
    cycle.since = light_clock_ - std::llround(elapsed / options_.step);
    show_and_schedule(cycle);
  }
}

LightTimes World::light_times(SignalId light) const {
  const LightCycle& cycle = cycles_[cycle_of(light)];
  return cycle.turns[lights_[index_of(light)].turn].times;
}

void World::set_light_times(SignalId light, const LightTimes& times) {
  LightCycle& cycle = cycles_[cycle_of(light)];
  if (!(times.green >= 0 && times.yellow >= 0 && times.red >= 0))
    throw InputError("a light's times must be 0 s or more");
  cycle.turns[lights_[index_of(light)].turn].times = times;
  show_and_schedule(cycle);
}

double World::time_in_stage(SignalId light) const {
  const LightCycle& cycle = cycles_[cycle_of(light)];
  const bool waits = cycle.stage / stages_per_turn != lights_[index_of(light)].turn;
  return waits ? 0 : static_cast<double>(light_clock_ - cycle.since) * options_.step;
}

double World::time_to_change(SignalId light) const {
  const Light& part = lights_[index_of(light)];
  if (!part.cycle || part.held || lights_frozen_) return infinity;
  return static_cast<double>(part.next_change - light_clock_) * options_.step;
}

}  // namespace roadtest
