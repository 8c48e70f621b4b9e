// The driving benchmarks. Results reach Python as the JSON that the commands write.

#include <sstream>

#include "bindings.hpp"
#include "roadtest/suites/corl.hpp"
#include "roadtest/suites/leaderboard.hpp"

namespace roadtest::python {
namespace {

/// Lets Ctrl-C end a benchmark between episodes.
void check_signals(const FinishedEpisode& /*episode*/) {
  const py::gil_scoped_acquire gil;
  if (PyErr_CheckSignals() != 0) throw py::error_already_set();
}

void issue_warning(const Diagnostic& warning) {
  constexpr int users_stack_level = 2;
  in_python([&] {
    py::module_::import("warnings")
        .attr("warn")(to_string(warning), py::arg("stacklevel") = users_stack_level);
  });
}

BenchmarkOptions make_benchmark_options(std::string agent, std::uint64_t seed,
                                        std::optional<std::size_t> vehicles,
                                        std::optional<std::size_t> walkers, std::vector<std::string> filters,
                                        std::vector<std::string> tags, unsigned jobs,
                                        const std::optional<std::filesystem::path>& save_folder) {
  return {.agent = std::move(agent),
          .python_agent = make_agent,
          .seed = seed,
          .vehicles = vehicles,
          .walkers = walkers,
          .selection = {std::move(filters), std::move(tags)},
          .jobs = jobs,
          .save_folder = save_folder.value_or(""),
          .on_episode = check_signals,
          .on_warning = issue_warning};
}

std::string corl_json(const std::vector<std::string>& maps, TownCache& towns,
                      const BenchmarkOptions& options) {
  const py::gil_scoped_release released;
  std::ostringstream json;
  write_json(json, benchmark_corl2017(maps, towns, options));
  return json.str();
}

/// Returns the command's JSON and the Leaderboard's results file.
std::pair<std::string, std::string> routes_json(const std::filesystem::path& file, TownCache& towns,
                                                const BenchmarkOptions& options,
                                                const std::optional<std::string>& rules) {
  const py::gil_scoped_release released;
  const RouteResults results = benchmark_routes(
      file, towns, options, rules ? std::optional(parse_leaderboard_rules(*rules)) : std::nullopt);
  std::ostringstream json;
  write_json(json, results);
  std::ostringstream leaderboard;
  write_leaderboard_results(leaderboard, results);
  return {json.str(), leaderboard.str()};
}

}  // namespace

void bind_benchmarks(py::module_& module) {
  py::class_<BenchmarkOptions>(module, "BenchmarkOptions").def(py::init(&make_benchmark_options));
  module.def("benchmark_corl2017", corl_json);
  module.def("benchmark_routes", routes_json);
}

}  // namespace roadtest::python
