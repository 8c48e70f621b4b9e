// Advances the traffic-light cycles, and applies changes to them.

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>

#include <fmt/core.h>

#include "roadtest/geometry/units.hpp"
#include "world_internal.hpp"

namespace roadtest {
namespace {

constexpr std::array stage_states{LightState::green, LightState::yellow, LightState::red};
constexpr std::array stage_times{&LightTimes::green, &LightTimes::yellow, &LightTimes::red};
constexpr std::size_t stages_per_phase = stage_states.size();

}  // namespace

const World::LightCycle::Phase& World::LightCycle::phase_at(std::size_t stage_index) const {
  return phases[stage_index / stages_per_phase % phases.size()];
}

/// The length of a stage in ticks. A stage ends on the first tick at which its elapsed time exceeds its
/// duration.
std::int64_t World::LightCycle::ticks_of(std::size_t stage_index, double step) const {
  constexpr double rounding = 1e-9;
  constexpr double max_ticks = 1e12;
  const double seconds = phase_at(stage_index).times.*stage_times[stage_index % stages_per_phase];
  return static_cast<std::int64_t>(std::min(seconds / step + rounding, max_ticks)) + 1;
}

void World::update_lights() {
  if (light_clock_ < next_switch_) return;
  next_switch_ = std::numeric_limits<std::int64_t>::max();
  for (LightCycle& cycle : cycles_) {
    if (light_clock_ >= cycle.stage_start + cycle.ticks_of(cycle.stage, options_.step)) {
      cycle.stage = (cycle.stage + 1) % (stages_per_phase * cycle.phases.size());
      cycle.stage_start = light_clock_;
      for (const SignalId light : cycle.phase_at(cycle.stage).lights)
        lights_[index_of(light)].overridden = false;
    }
    apply_cycle(cycle);
  }
}

/// Writes the cycle's light states into the Frame, and schedules each light's next change.
void World::apply_cycle(const LightCycle& cycle) {
  const auto show_phase = [&](std::size_t stage, LightState state, std::int64_t until) {
    for (const SignalId id : cycle.phase_at(stage).lights) {
      Light& light = lights_[index_of(id)];
      light.next_change = until;
      if (!light.held && !light.overridden) frame_.lights[index_of(id)] = state;
    }
  };
  const std::int64_t end =
      std::max(cycle.stage_start + cycle.ticks_of(cycle.stage, options_.step), light_clock_ + 1);
  next_switch_ = std::min(next_switch_, end);

  // Every phase is red until its next green, except the current phase during its green and yellow stages.
  std::int64_t start = end;
  for (std::size_t i = 1; i <= stages_per_phase * cycle.phases.size(); ++i) {
    if ((cycle.stage + i) % stages_per_phase == 0) show_phase(cycle.stage + i, LightState::red, start);
    start += cycle.ticks_of(cycle.stage + i, options_.step);
  }
  const LightState state = stage_states[cycle.stage % stages_per_phase];
  if (state != LightState::red) show_phase(cycle.stage, state, end);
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
  lights_[index_of(light)].overridden = true;
  frame_.lights[index_of(light)] = state;
}

void World::restart_cycle(SignalId light) {
  LightCycle& cycle = cycles_[cycle_of(light)];
  for (const LightCycle::Phase& phase : cycle.phases) {
    for (const SignalId member : phase.lights) lights_[index_of(member)].overridden = false;
  }
  cycle.stage = 0;
  cycle.stage_start = light_clock_;
  apply_cycle(cycle);
}

/// Counts the time that has passed in each cycle's stage in ticks of the new step.
void World::retime_lights(double old_step) {
  for (LightCycle& cycle : cycles_) {
    const double elapsed = static_cast<double>(light_clock_ - cycle.stage_start) * old_step;
    cycle.stage_start = light_clock_ - std::llround(elapsed / options_.step);
    apply_cycle(cycle);
  }
}

LightTimes World::light_times(SignalId light) const {
  const LightCycle& cycle = cycles_[cycle_of(light)];
  return cycle.phases[lights_[index_of(light)].phase].times;
}

void World::set_light_times(SignalId light, const LightTimes& times) {
  LightCycle& cycle = cycles_[cycle_of(light)];
  if (!(times.green >= 0 && times.yellow >= 0 && times.red >= 0))
    throw InputError("a light's times must be 0 s or more");
  cycle.phases[lights_[index_of(light)].phase].times = times;
  apply_cycle(cycle);
}

double World::time_in_stage(SignalId light) const {
  const LightCycle& cycle = cycles_[cycle_of(light)];
  const bool other_phase_active = cycle.stage / stages_per_phase != lights_[index_of(light)].phase;
  return other_phase_active ? 0 : static_cast<double>(light_clock_ - cycle.stage_start) * options_.step;
}

double World::time_to_change(SignalId light) const {
  const Light& entry = lights_[index_of(light)];
  if (!entry.cycle || entry.held || lights_frozen_) return infinity;
  return static_cast<double>(entry.next_change - light_clock_) * options_.step;
}

}  // namespace roadtest
