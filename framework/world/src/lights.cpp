#include <algorithm>
#include <cmath>
#include <limits>
#include <map>
#include <tuple>

#include <fmt/core.h>

#include "roadtest/geometry/units.hpp"
#include "world_parts.hpp"

namespace roadtest {
namespace {

constexpr double green_time = 10;
constexpr double yellow_time = 3;
constexpr double all_red_time = 2;
constexpr double lone_red_time = 10;

/// A stage ends on the first tick that takes its time strictly past its length.
std::int64_t stage_ticks(double seconds, double step) {
  constexpr double rounding = 1e-9;
  constexpr double most = 1e15;
  return static_cast<std::int64_t>(std::min(seconds / step + rounding, most)) + 1;
}

bool is_light(const Signal& signal) {
  return signal.kind == SignalKind::light || signal.kind == SignalKind::pedestrian_light;
}

/// Lights that switch together.
struct Phase {
  std::vector<SignalId> lights;
  std::optional<JunctionId> junction;
  int sequence = 0;
  bool declared = false;  ///< Whether the map itself puts it in that junction's group.
};

/// The first line of each signal, by SignalId.
std::vector<const SignalLine*> first_lines(const Map& map) {
  std::vector<const SignalLine*> lines(map.signals().size());
  for (const SignalLine& line : map.signal_lines()) {
    if (!lines[index_of(line.signal)]) lines[index_of(line.signal)] = &line;
  }
  return lines;
}

/// One for each controller. A light with none joins the others on its approach to a junction, or is alone.
std::vector<Phase> phases_of(const Map& map) {
  const auto lines = first_lines(map);
  const auto junction_after = [&](SignalId light) {
    return lines[index_of(light)] ? junction_ahead(map, lines[index_of(light)]->at) : std::nullopt;
  };

  std::vector<Phase> phases;
  for (const Controller& controller : map.controllers()) {
    phases.push_back({.junction = controller.junction,
                      .sequence = controller.sequence,
                      .declared = !!controller.junction});
  }
  std::map<std::pair<JunctionId, RoadId>, std::size_t> approaches;
  for (std::size_t i = 0; i < map.signals().size(); ++i) {
    const auto light = id_at<SignalId>(i);
    if (!is_light(map.signal(light))) continue;
    const auto junction = junction_after(light);
    std::size_t phase = phases.size();
    if (const auto controller = map.signal(light).controller) {
      phase = index_of(*controller);
    } else if (junction) {
      phase = approaches.try_emplace({*junction, map.lane(lines[i]->at.lane).road}, phase).first->second;
    }
    if (phase == phases.size()) phases.emplace_back();
    phases[phase].lights.push_back(light);
    if (!phases[phase].junction) phases[phase].junction = junction;
  }
  std::erase_if(phases, [](const Phase& phase) { return phase.lights.empty(); });
  std::ranges::stable_sort(phases, {}, [](const Phase& phase) {
    return std::tuple(phase.junction, !phase.declared, phase.sequence);
  });
  return phases;
}

}  // namespace

std::optional<JunctionId> junction_ahead(const Map& map, Waypoint at) {
  constexpr double reach = 20;
  constexpr int most_lanes = 8;
  const Lane* lane = &map.lane(at.lane);
  double ahead = -lane->progress(at.s);
  for (int i = 0; i < most_lanes && !lane->junction; ++i) {
    ahead += lane->length();
    if (ahead > reach || lane->successors.empty()) break;
    lane = &map.lane(lane->successors.front());
  }
  return lane->junction;
}

void World::plan_lights() {
  lights_.resize(map_->signals().size());
  frame_.lights.assign(lights_.size(), LightState::off);
  const std::vector<Phase> phases = phases_of(*map_);
  for (auto first = phases.begin(); first != phases.end();) {
    const auto last = std::find_if(first + 1, phases.end(), [&](const Phase& phase) {
      return !phase.junction || phase.junction != first->junction;
    });
    const bool alone = last - first == 1 && !first->declared;
    const std::int64_t turn = stage_ticks(green_time, options_.step) +
                              stage_ticks(yellow_time, options_.step) +
                              stage_ticks(alone ? lone_red_time : all_red_time, options_.step);
    for (auto phase = first; phase != last; ++phase) {
      for (const SignalId light : phase->lights)
        lights_[index_of(light)] = {.period = turn * (last - first), .green_from = turn * (phase - first)};
    }
    first = last;
  }
}

void World::switch_lights() {
  if (frame_.tick < next_switch_) return;
  const std::int64_t yellow_from = stage_ticks(green_time, options_.step);
  const std::int64_t red_from = yellow_from + stage_ticks(yellow_time, options_.step);
  next_switch_ = std::numeric_limits<std::int64_t>::max();
  for (std::size_t i = 0; i < lights_.size(); ++i) {
    Light& light = lights_[i];
    if (light.period == 0) continue;
    const std::int64_t since_green = (frame_.tick + light.period - light.green_from) % light.period;
    const auto [state, until] = since_green < yellow_from ? std::pair(LightState::green, yellow_from)
                                : since_green < red_from  ? std::pair(LightState::yellow, red_from)
                                                          : std::pair(LightState::red, light.period);
    frame_.lights[i] = state;
    light.next_change = frame_.tick + until - since_green;
    next_switch_ = std::min(next_switch_, light.next_change);
  }
}

void World::hold_light(SignalId light, LightState state) {
  if (index_of(light) >= lights_.size())
    throw InputError(fmt::format("there is no signal {}", index_of(light)));
  if (!is_light(map_->signal(light)))
    throw InputError(fmt::format("signal \"{}\" is not a traffic light", map_->signal(light).id));
  lights_[index_of(light)] = {};
  frame_.lights[index_of(light)] = state;
}

double World::time_to_change(SignalId light) const {
  const Light& cycle = lights_[index_of(light)];
  return cycle.period == 0 ? infinity : static_cast<double>(cycle.next_change - frame_.tick) * options_.step;
}

}  // namespace roadtest
