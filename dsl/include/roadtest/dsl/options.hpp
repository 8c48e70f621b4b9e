#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "roadtest/agents/agent.hpp"

namespace roadtest {

/// What a scenario says of a `python` agent.
struct PythonAgentOptions {
  std::string entry;             ///< `/absolute/file.py:Class` or `package.module:Class`.
  std::filesystem::path folder;  ///< The scenario's.
  std::optional<double> speed{};
  double timeout = 10;     ///< Seconds for each answer.
  std::string options{};   ///< A JSON object, for the class's constructor; may be empty.
  std::uint64_t seed = 1;  ///< The case's.
};

using PythonAgentFactory =
    std::function<std::unique_ptr<Agent>(World&, const AgentContext&, const PythonAgentOptions&)>;

/// Every file and folder that a scenario names is found through this, so that one machine can list them and
/// another can read its copies.
struct InputFiles {
  using Path = std::filesystem::path;

  std::shared_ptr<const std::map<Path, Path>> copies{};  ///< By the path that names the original.
  std::function<void(const Path& named, const Path& found)> on_use{};

  bool has_copy(const Path& named) const { return copies && copies->contains(named); }
  Path locate(const Path& named) const {
    if (on_use) on_use(named, named);
    return has_copy(named) ? copies->at(named) : named;
  }
};

/// What the command line can change in scenarios.
struct LoadOptions {
  std::optional<std::uint64_t> seed{};
  std::vector<std::string> set{};     ///< Each `NAME=VALUE`, for the scenarios that have that parameter.
  std::vector<std::string> agents{};  ///< Each `ACTOR=YAML`, for the scenarios that have that actor.
  bool allow_exec = false;            ///< Whether a scenario file may name a program to run.
  bool update_traces = false;         ///< Whether `matches_trace` writes its file, and holds.
  PythonAgentFactory python_agent{};  ///< Without it, the `python` agent type is refused.
  InputFiles files{};
};

}  // namespace roadtest
