#pragma once

#include <iosfwd>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "roadtest/runner/suite.hpp"
#include "roadtest/suites/episode.hpp"
#include "roadtest/suites/route_file.hpp"

/// The CARLA Leaderboard's routes, as scenarios.
namespace roadtest {

/// What became of a hazard.
struct HazardFate {
  std::string name;
  std::string type;
  std::string left_out{};  ///< Why; empty for one that is staged.
};

struct RouteEpisode : Episode {
  std::string id;
  std::string map;
  LeaderboardRules rules = LeaderboardRules::v1_0;
  double length = 0;
  std::vector<HazardFate> hazards{};
};

/// `rules` are by default those of the route's format. Throws InputError, naming the route, when its town is
/// missing or its key points cannot be joined.
RouteEpisode route_episode(const ListedRoute& route, TownCache& towns, const BenchmarkOptions& options = {},
                           std::optional<LeaderboardRules> rules = {});

struct RouteResult {
  RouteScore score;
  bool agent_failed = false;          ///< An outside agent crashed or hung. The score is what it had by then.
  std::vector<HazardFate> hazards{};  ///< One that did not start is left out too.
  double wall_seconds = 0;
};

/// Fills in `result` when the episode's run finishes. Both must outlive the observer.
std::unique_ptr<Observer> referee(const RouteEpisode& episode, RouteResult& result);

struct ScoredRoute {
  const RouteEpisode* episode;
  const RouteResult* result;
};

/// In the layout of the Leaderboard's own results file, for the first route's rules. `wanted` also counts
/// the routes that could not be run.
void write_leaderboard_results(std::ostream& out, std::span<const ScoredRoute> routes, std::size_t wanted);

}  // namespace roadtest
