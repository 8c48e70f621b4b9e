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

struct KeyPoint {
  Vec3 position;
  std::optional<double> yaw{};
};

/// A scripted `<scenario>` of format 2.0.
struct Hazard {
  std::string name;
  std::string type;
  Vec3 trigger;
  std::map<std::string, std::string> values{};  ///< Of its other elements, such as `distance`.
};

struct ListedRoute {
  std::string id;
  std::string town;  ///< As the file spells it.
  LeaderboardRules format = LeaderboardRules::v1_0;
  std::vector<KeyPoint> key_points{};
  std::vector<Hazard> hazards{};
  SourcePosition source{};
  std::optional<Diagnostic> fault{};  ///< Why it cannot be run; the file's other routes still can.

  /// The town without its `_Opt`.
  std::string map() const;
  /// `MAP/ID`.
  std::string name() const { return map() + "/" + id; }
};

/// Reads formats 1.0 and 2.0. Throws InputError for a file that is neither, or has no route.
std::vector<ListedRoute> read_route_file(const std::filesystem::path& file);

}  // namespace roadtest
