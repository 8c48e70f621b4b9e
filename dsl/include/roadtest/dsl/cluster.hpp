#pragma once

#include <filesystem>
#include <functional>
#include <map>
#include <span>
#include <vector>

#include "roadtest/dsl/case_descriptor.hpp"

/// Running cases on machines that share no disk with this one.
namespace roadtest {

/// The cases to run on a cluster, and the files that they need.
struct JobBundle {
  std::vector<CaseDescriptor> cases;
  /// The location of each input file and folder, keyed by the path that a scenario names it with.
  std::map<std::filesystem::path, std::filesystem::path> inputs;
};

/// A transport to worker processes, such as Dask.
class Cluster {
 public:
  virtual ~Cluster() = default;

  /// Copies the bundle's inputs to the workers, has them call `run_bundle` on parts of its cases, and passes
  /// one result for each case to `on_result`, in order.
  virtual void run(const JobBundle& bundle, const std::function<void(CaseResult)>& on_result) = 0;
};

/// Like `run_suite`, but on a cluster. `descriptors` has one entry for each case. A case that is skipped or
/// cannot be built is not sent: its result is produced locally.
void run_on_cluster(Cluster& cluster, std::span<const Case> cases,
                    std::span<const CaseDescriptor> descriptors, TownCache& towns,
                    const std::function<void(CaseResult)>& on_result);

/// Runs a bundle's cases on a worker. The bundle's `inputs` must point at the worker's own copies.
std::vector<CaseResult> run_bundle(const JobBundle& bundle, TownCache& towns,
                                   const PythonAgentFactory& python_agent = {});

}  // namespace roadtest
