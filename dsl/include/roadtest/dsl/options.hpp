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
#include "roadtest/base/diagnostic.hpp"

namespace roadtest {

/// The settings of a `python` agent in a scenario.
struct PythonAgentOptions {
  std::string entry;             ///< `/absolute/file.py:Class` or `package.module:Class`.
  std::filesystem::path folder;  ///< Where the agent runs, and where its modules are looked for first.
  std::optional<double> speed{};
  double timeout = 10;     ///< How many seconds the agent may take on one tick.
  std::string options{};   ///< The constructor's keyword arguments, as a JSON object; may be empty.
  std::uint64_t seed = 1;  ///< The case's random seed.
};

using PythonAgentFactory =
    std::function<std::unique_ptr<Agent>(World&, const AgentContext&, const PythonAgentOptions&)>;

/// Resolves every file and folder that a scenario names. In a distributed run, the coordinator lists those
/// files through `on_use`, and a worker reads its own `copies` of them.
struct InputFiles {
  using Path = std::filesystem::path;

  std::shared_ptr<const std::map<Path, Path>> copies{};  ///< Maps each original path to its local copy.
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
  std::vector<std::string> agents{};  ///< Each `ACTOR=YAML`. A case that one does not apply to is skipped.
  bool allow_exec = false;            ///< Whether a scenario file may name a program to run.
  bool update_traces = false;         ///< Whether `matches_trace` writes its file, and holds.
  PythonAgentFactory python_agent{};  ///< If empty, a `python` agent is an input error.
  InputFiles files{};
  /// Called while a file loads, for what is valid but probably a mistake. May be empty.
  std::function<void(const Diagnostic&)> on_warning{};
  /// If false, an entry of `agents` whose actor is in no scenario is bad input. If true, it skips every case.
  bool may_skip_all = false;
  /// False if `agents` and `set` come from a file, not the user. A program in them then needs `allow_exec`.
  bool trusts_options = true;
  /// False for cases that are run only to be looked at. A scenario may then have no `expect`.
  bool needs_expectations = true;
};

}  // namespace roadtest
