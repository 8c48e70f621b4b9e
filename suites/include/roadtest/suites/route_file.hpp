#pragma once

#include <filesystem>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "roadtest/base/diagnostic.hpp"
#include "roadtest/oracles/referees.hpp"

/// The CARLA Leaderboard's route files.
namespace roadtest {

/// A point that a route must pass, in CARLA's frame.
struct KeyPoint {
  Vec3 position;
  std::optional<double> yaw{};
};

/// A scripted `<scenario>` of format 2.0.
struct Hazard {
  std::string name;
  std::string type;
  Vec3 trigger;
  std::map<std::string, std::string>
      values{};  ///< The `value` of each other child element, such as `distance`.
};

/// One `<route>`, as the file gives it.
struct ListedRoute {
  std::string id;
  std::string town;  ///< The town's name as the file spells it, such as `Town10HD_Opt`.
  LeaderboardRules format = LeaderboardRules::v1_0;
  std::vector<KeyPoint> key_points{};
  std::vector<Hazard> hazards{};
  SourcePosition source{};
  std::optional<Diagnostic> fault{};  ///< Set if this route is malformed; the other routes can still run.

  /// The town's name without the suffix `_Opt`.
  std::string map() const;
  /// `MAP/ID`.
  std::string name() const { return map() + "/" + id; }
};

/// Reads formats 1.0 and 2.0. Throws InputError for a file that is neither, or has no route.
std::vector<ListedRoute> read_route_file(const std::filesystem::path& file);

}  // namespace roadtest
