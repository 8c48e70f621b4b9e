#pragma once

#include <array>
#include <memory>
#include <string_view>
#include <vector>

#include "roadtest/oracles/referees.hpp"
#include "roadtest/runner/suite.hpp"
#include "roadtest/suites/episode.hpp"

/// The benchmark of "CARLA: An Open Urban Driving Simulator" (Dosovitskiy et al., CoRL 2017).
namespace roadtest {

enum class CorlTask : std::uint8_t { straight, one_turn, navigation, navigation_dynamic };

inline constexpr std::array corl_tasks{CorlTask::straight, CorlTask::one_turn, CorlTask::navigation,
                                       CorlTask::navigation_dynamic};

std::string_view name(CorlTask task);

struct CorlEpisode : Episode {
  CorlTask task = CorlTask::straight;
  Vec3 goal;
  double length = 0;  ///< Of the shortest route.
  double time_allowed = 0;
};

/// The task's 25 episodes, named `MAP/TASK/N`; or none, when the map has no route that suits it.
std::vector<CorlEpisode> corl_episodes(const std::shared_ptr<const Town>& town, CorlTask task,
                                       const BenchmarkOptions& options = {});

struct CorlResult {
  bool success = false;
  bool agent_failed = false;  ///< An outside agent crashed or hung.
  double time = 0;            ///< Until the goal, or the end.
  double driven = 0;
  std::vector<Infraction> infractions{};
};

/// Fills in `result` when the episode's run finishes. Both must outlive the observer.
std::unique_ptr<Observer> referee(const CorlEpisode& episode, CorlResult& result);

}  // namespace roadtest
