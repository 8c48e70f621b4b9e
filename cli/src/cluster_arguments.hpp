#pragma once

#include "command.hpp"
#include "roadtest/dsl/cluster.hpp"

namespace roadtest::cli {

/// `--dask`, `--scheduler` and `--upload`.
class ClusterArguments {
 public:
  Arguments arguments() {
    return {
        {"--dask", &wanted_, "Run the cases on a local Dask cluster of --jobs processes"},
        {"--scheduler ADDRESS", &options_.scheduler, "Run the cases on the Dask cluster with this scheduler"},
        {.name = "--upload PATH",
         .target = &options_.uploads,
         .help = "An extra file or folder to send to the Dask workers",
         .names_input = true}};
  }

  bool wanted() const { return wanted_ || !options_.scheduler.empty(); }

  /// Connects to the cluster that the options ask for; null if they ask for none. Throws InputError.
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
