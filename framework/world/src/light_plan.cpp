// Which lights switch together, and in what order.

#include <algorithm>
#include <map>
#include <tuple>

#include "world_parts.hpp"

namespace roadtest {
namespace {

constexpr double lone_red_time = 10;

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

World::LightPlan::LightPlan(const Map& map) : lights(map.signals().size()) {
  const std::vector<Phase> phases = phases_of(map);
  for (auto first = phases.begin(); first != phases.end();) {
    const auto last = std::find_if(first + 1, phases.end(), [&](const Phase& phase) {
      return !phase.junction || phase.junction != first->junction;
    });
    LightTimes times;
    if (last - first == 1 && !first->declared) times.red = lone_red_time;
    LightCycle cycle{.junction = first->junction};
    for (const Phase& phase : std::span(first, last)) {
      for (const SignalId light : phase.lights)
        lights[index_of(light)] = {.cycle = cycles.size(), .turn = cycle.turns.size()};
      cycle.turns.push_back({phase.lights, times});
    }
    cycles.push_back(std::move(cycle));
    first = last;
  }
}

}  // namespace roadtest
