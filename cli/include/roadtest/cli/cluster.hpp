#pragma once

#include <filesystem>
#include <functional>
#include <map>
#include <span>
#include <string>
#include <vector>

#include "roadtest/dsl/recipe.hpp"

/// Running cases on machines that share no disk with this one.
namespace roadtest {

struct ClusterOptions {
  std::string scheduler;             ///< An address; empty for a cluster on this machine.
  unsigned workers = 0;              ///< Of a cluster on this machine; 0 is one for each core.
  std::vector<std::string> uploads;  ///< Files and folders to send, besides those that scenarios name.
};

/// What workers need to run some cases.
struct Shipment {
  std::vector<std::string> recipes;
  /// Where each file and folder is, by the path that names it.
  std::map<std::filesystem::path, std::filesystem::path> inputs;
};

class Cluster {
 public:
  virtual ~Cluster() = default;

  /// Has its workers call `run_recipes`, and hands over each result in the order of the recipes.
  virtual void run(const Shipment& shipment, const std::function<void(const std::string&)>& on_result) = 0;
};

/// As `run_suite`, for cases and their recipes. One that cannot be built gets its error here.
void run_on_cluster(Cluster& cluster, std::span<const Case> cases, std::span<const std::string> recipes,
                    TownCache& towns, const std::function<void(CaseResult)>& on_result);

/// A worker's part. `copies` are of a shipment's inputs. Gives each result as JSON.
std::vector<std::string> run_recipes(std::span<const std::string> recipes,
                                     std::map<std::filesystem::path, std::filesystem::path> copies,
                                     TownCache& towns, const PythonAgentFactory& python_agent);

}  // namespace roadtest
