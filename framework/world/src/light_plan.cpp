// Groups the map's traffic lights into cycles and phases.

#include <algorithm>
#include <map>
#include <tuple>

#include "world_internal.hpp"

namespace roadtest {
namespace {

/// Seconds of red for a cycle that has only one phase, unless the map assigns its controller to a junction.
constexpr double standalone_red_time = 10;

bool is_light(const Signal& signal) {
  return signal.kind == SignalKind::light || signal.kind == SignalKind::pedestrian_light;
}

/// The lights of one phase, which switch together.
struct LightGroup {
  std::vector<SignalId> lights;
  std::optional<JunctionId> junction;
  int sequence = 0;
  bool declared = false;  ///< True if the map assigns the group's controller to `junction`.
};

/// Each signal's first stop line, or null. Indexed by SignalId.
std::vector<const SignalLine*> first_lines(const Map& map) {
  std::vector<const SignalLine*> lines(map.signals().size());
  for (const SignalLine& line : map.signal_lines()) {
    if (!lines[index_of(line.signal)]) lines[index_of(line.signal)] = &line;
  }
  return lines;
}

/// One group for each controller. A light without a controller is grouped with the others on its approach to
/// a junction, or else forms its own group.
std::vector<LightGroup> groups_of(const Map& map) {
  const auto lines = first_lines(map);
  const auto junction_after = [&](SignalId light) {
    return lines[index_of(light)] ? junction_ahead(map, lines[index_of(light)]->at) : std::nullopt;
  };

  std::vector<LightGroup> groups;
  for (const Controller& controller : map.controllers()) {
    groups.push_back({.junction = controller.junction,
                      .sequence = controller.sequence,
                      .declared = !!controller.junction});
  }
  std::map<std::pair<JunctionId, RoadId>, std::size_t> approaches;
  for (std::size_t i = 0; i < map.signals().size(); ++i) {
    const auto light = id_at<SignalId>(i);
    if (!is_light(map.signal(light))) continue;
    const auto junction = junction_after(light);
    std::size_t group = groups.size();
    if (const auto controller = map.signal(light).controller) {
      group = index_of(*controller);
    } else if (junction) {
      group = approaches.try_emplace({*junction, map.lane(lines[i]->at.lane).road}, group).first->second;
    }
    if (group == groups.size()) groups.emplace_back();
    groups[group].lights.push_back(light);
    if (!groups[group].junction) groups[group].junction = junction;
  }
  std::erase_if(groups, [](const LightGroup& group) { return group.lights.empty(); });
  std::ranges::stable_sort(groups, {}, [](const LightGroup& group) {
    return std::tuple(group.junction, !group.declared, group.sequence);
  });
  return groups;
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
  const std::vector<LightGroup> groups = groups_of(map);
  for (auto first = groups.begin(); first != groups.end();) {
    const auto last = std::find_if(first + 1, groups.end(), [&](const LightGroup& group) {
      return !group.junction || group.junction != first->junction;
    });
    LightTimes times;
    if (last - first == 1 && !first->declared) times.red = standalone_red_time;
    LightCycle cycle{.junction = first->junction};
    for (const LightGroup& group : std::span(first, last)) {
      for (const SignalId light : group.lights)
        lights[index_of(light)] = {.cycle = cycles.size(), .phase = cycle.phases.size()};
      cycle.phases.push_back({group.lights, times});
    }
    cycles.push_back(std::move(cycle));
    first = last;
  }
}

}  // namespace roadtest
