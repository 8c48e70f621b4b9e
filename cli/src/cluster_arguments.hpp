#pragma once

#include "command.hpp"
#include "roadtest/cli/cluster.hpp"

namespace roadtest::cli {

/// `--dask`, `--scheduler` and `--upload`.
class ClusterArguments {
 public:
  Arguments arguments() {
    return {{"--dask", &wanted_, "Run on a Dask cluster of --jobs processes on this machine"},
            {"--scheduler ADDRESS", &options_.scheduler, "Run on the Dask cluster of this scheduler"},
            {"--upload PATH", &options_.uploads, "Send Dask's workers this file or folder too"}};
  }

  bool wanted() const { return wanted_ || !options_.scheduler.empty(); }

  /// Null when none is wanted. Throws InputError.
  std::unique_ptr<Cluster> open(const Console& console, unsigned jobs) {
    if (!wanted() && !options_.uploads.empty()) throw InputError("--upload needs --dask or --scheduler");
    if (!wanted()) return nullptr;
    if (!console.open_cluster) {
      throw InputError(
          "this roadtest was built without Python; for Dask, run `pip install '.[dask]'` in roadtest's "
          "checkout, and use the roadtest command that it installs");
    }
    options_.workers = jobs;
    return console.open_cluster(options_);
  }

 private:
  bool wanted_ = false;
  ClusterOptions options_;
};

}  // namespace roadtest::cli
