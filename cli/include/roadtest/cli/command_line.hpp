#pragma once

#include <iosfwd>
#include <string>
#include <vector>

#include "roadtest/dsl/options.hpp"

namespace roadtest {

class Cluster;
struct ClusterOptions;

/// What a command talks to.
struct Console {
  std::istream& in;
  std::ostream& out;            ///< For results.
  std::ostream& err;            ///< For diagnostics.
  bool colour = false;          ///< Whether `out` takes it.
  bool progress = false;        ///< Whether `err` is a terminal.
  bool github_actions = false;  ///< Whether failures should become annotations.
  PythonAgentFactory python_agent{};
  /// Without it, `--dask` is refused.
  std::function<std::unique_ptr<Cluster>(const ClusterOptions&)> open_cluster{};

  /// The standard streams, with NO_COLOR, TERM and GITHUB_ACTIONS taken into account.
  static Console of_process();
};

/// Does what `roadtest ARGUMENTS...` does, and gives its exit status.
int run_command_line(const std::vector<std::string>& arguments, const Console& console);

}  // namespace roadtest
