#include "roadtest/cli/cluster.hpp"

#include "roadtest/report/json.hpp"
#include "roadtest/runner/scenario.hpp"
#include "roadtest/runner/suite.hpp"

namespace roadtest {
namespace {

namespace fs = std::filesystem;

/// Building a case is what shows which files it needs. `packed` tells which cases could be built.
Shipment pack(std::span<const Case> cases, std::span<const std::string> recipes, TownCache& towns,
              std::vector<bool>& packed) {
  Shipment shipment;
  RecipeReader reader(towns, {.on_use = [&](const fs::path& named, const fs::path& found) {
                        shipment.inputs[named] = found;
                      }});
  const auto builds = [&](const std::string& recipe) {
    try {
      reader.read(recipe).build();
      return true;
    } catch (const InputError&) {
      return false;
    }
  };
  for (std::size_t i = 0; i < cases.size(); ++i) {
    packed.push_back(cases[i].readable && builds(recipes[i]));
    if (packed.back()) shipment.recipes.push_back(recipes[i]);
  }
  return shipment;
}

}  // namespace

void run_on_cluster(Cluster& cluster, std::span<const Case> cases, std::span<const std::string> recipes,
                    TownCache& towns, const std::function<void(CaseResult)>& on_result) {
  std::vector<bool> packed;
  const Shipment shipment = pack(cases, recipes, towns, packed);
  std::size_t next = 0;
  const auto deliver_errors = [&] {
    for (; next < cases.size() && !packed[next]; ++next) on_result(run_case(cases[next]));
  };
  deliver_errors();
  if (shipment.recipes.empty()) return;
  cluster.run(shipment, [&](const std::string& json) {
    CaseResult result = result_from_json(json);
    result.info = cases[next++].info;
    on_result(std::move(result));
    deliver_errors();
  });
}

std::vector<std::string> run_recipes(std::span<const std::string> recipes,
                                     std::map<fs::path, fs::path> copies, TownCache& towns,
                                     const PythonAgentFactory& python_agent) {
  RecipeReader reader(towns, {.copies = std::make_shared<decltype(copies)>(std::move(copies))}, python_agent);
  std::vector<std::string> results;
  for (const std::string& recipe : recipes) results.push_back(result_to_json(run_case(reader.read(recipe))));
  return results;
}

}  // namespace roadtest
