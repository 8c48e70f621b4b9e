#pragma once

#include <iosfwd>
#include <string>
#include <vector>

#include "roadtest/dsl/options.hpp"

namespace roadtest {

class Cluster;

/// The values of `--scheduler`, `--jobs` and `--upload`.
struct ClusterOptions {
  std::string scheduler;             ///< The scheduler's address; empty starts a cluster on this machine.
  unsigned workers = 0;              ///< The worker processes of a local cluster; 0 means one per core.
  std::vector<std::string> uploads;  ///< Files and folders to send, besides those that the scenarios name.
};

/// A command's streams, and the services that the host process provides.
struct Console {
  std::istream& in;
  std::ostream& out;            ///< Receives results.
  std::ostream& err;            ///< Receives diagnostics.
  bool colour = false;          ///< Whether to write ANSI colour codes to `out`.
  bool progress = false;        ///< Whether to show a progress line on `err`.
  bool github_actions = false;  ///< Whether to print failures as GitHub Actions annotations too.
  PythonAgentFactory python_agent{};
  /// Connects to a Dask cluster. If empty, `--dask` and `--scheduler` are errors.
  std::function<std::unique_ptr<Cluster>(const ClusterOptions&)> open_cluster{};

  /// The standard streams, with NO_COLOR, TERM and GITHUB_ACTIONS taken into account.
  static Console of_process();
};

/// Runs `roadtest ARGUMENTS...`, and returns its exit status.
int run_command_line(const std::vector<std::string>& arguments, const Console& console);

}  // namespace roadtest
