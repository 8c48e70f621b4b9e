// The command line and suites.

#include <sstream>

#include "bindings.hpp"
#include "roadtest/dsl/cluster.hpp"
#include "roadtest/cli/command_line.hpp"
#include "roadtest/dsl/load.hpp"
#include "roadtest/dsl/selection.hpp"
#include "roadtest/report/json.hpp"
#include "roadtest/report/text.hpp"
#include "roadtest/runner/run.hpp"
#include "roadtest/runner/suite.hpp"
#include "stepped_run.hpp"

namespace roadtest::python {
namespace {

namespace fs = std::filesystem;
using Texts = std::vector<std::string>;

/// A `roadtest.dask.Cluster`.
class DaskCluster final : public Cluster {
 public:
  explicit DaskCluster(py::handle cluster) : cluster_(cluster) {}

  explicit DaskCluster(const ClusterOptions& options)
      : owned_(std::in_place, py::module_::import("roadtest.dask")
                                  .attr("Cluster")(options.scheduler, py::arg("workers") = options.workers,
                                                   py::arg("upload") = options.uploads)),
        cluster_(owned_->get()) {}

  void run(const Shipment& shipment, const std::function<void(const std::string&)>& on_result) override {
    in_python([&] {
      const std::vector<std::pair<std::string, std::string>> inputs(shipment.inputs.begin(),
                                                                    shipment.inputs.end());
      for (const py::handle result : cluster_.attr("run")(shipment.recipes, inputs))
        on_result(result.cast<std::string>());
    });
  }

 private:
  std::optional<Closing> owned_;
  py::handle cluster_;
};

int run_command(const Texts& arguments, Console console, py::handle cluster) {
  console.python_agent = make_agent;
  console.open_cluster = [cluster](const ClusterOptions& options) {
    return in_python([&] {
      return cluster.is_none() ? std::make_unique<DaskCluster>(options)
                               : std::make_unique<DaskCluster>(cluster);
    });
  };
  const py::gil_scoped_release released;
  return run_command_line(arguments, console);
}

std::tuple<int, std::string, std::string> capture(const Texts& arguments, py::handle cluster) {
  std::istringstream in;
  std::ostringstream out;
  std::ostringstream err;
  const int status = run_command(arguments, {in, out, err}, cluster);
  return {status, out.str(), err.str()};
}

/// Its JSON, and its failures in words.
std::pair<std::string, std::string> reported(const CaseResult& result) {
  return {result_to_json(result), printable(explain(result))};
}

/// Some cases, and all that they depend on.
struct Suite {
  TownCache towns;
  LoadOptions options;
  std::vector<Case> cases{};

  Suite(const std::vector<fs::path>& paths, std::vector<fs::path> map_path, std::optional<std::uint64_t> seed,
        Texts set, Texts agents, bool allow_exec, Texts filters, Texts tags)
      : towns(std::move(map_path)),
        options{.seed = seed,
                .set = std::move(set),
                .agents = std::move(agents),
                .allow_exec = allow_exec,
                .python_agent = make_agent} {
    cases = select(load_suite(paths, towns, options), {std::move(filters), std::move(tags)});
  }

  Texts describe() const {
    Texts all;
    for (const Case& test : cases) all.push_back(result_to_json({.info = test.info}));
    return all;
  }

  py::list run(const std::vector<std::size_t>& chosen, unsigned jobs, py::handle cluster) {
    std::vector<Case> some;
    some.reserve(chosen.size());
    for (const std::size_t index : chosen) some.push_back(cases.at(index));
    py::list results;
    const auto keep = [&](const CaseResult& result) {
      const py::gil_scoped_acquire gil;
      if (PyErr_CheckSignals() != 0) throw py::error_already_set();
      results.append(reported(result));
    };
    if (cluster.is_none()) {
      const py::gil_scoped_release released;
      run_suite(some, {.jobs = jobs}, keep);
    } else {
      DaskCluster workers(cluster);
      run_on_cluster(workers, some, recipes_of(some, options), towns, keep);
    }
    return results;
  }
};

void bind_runs(py::module_& module) {
  py::class_<Suite>(module, "Suite")
      .def(py::init<std::vector<fs::path>, std::vector<fs::path>, std::optional<std::uint64_t>, Texts, Texts,
                    bool, Texts, Texts>())
      .def("describe", &Suite::describe)
      .def("run", &Suite::run);
  // The run's scenario refers to the suite's options and maps, so the run keeps the suite.
  module.def("start", [](const py::object& suite, std::size_t index) {
    const Case& test = suite.cast<const Suite&>().cases.at(index);
    return std::make_unique<SteppedRun>(Run(test.build()), test.info, suite);
  });
}

Texts work(const Texts& recipes, const std::vector<std::pair<std::string, std::string>>& copies,
           TownCache& towns) {
  const py::gil_scoped_release released;
  return run_recipes(recipes, {copies.begin(), copies.end()}, towns, make_agent);
}

}  // namespace

Closing::~Closing() {
  const py::gil_scoped_acquire gil;
  const py::error_scope pending;
  const py::object object = std::move(object_);
  try {
    object.attr("close")();
  } catch (py::error_already_set& error) {
    error.discard_as_unraisable(object);
  }
}

}  // namespace roadtest::python

PYBIND11_MODULE(_native, module) {
  using namespace roadtest;
  using namespace roadtest::python;
  module.attr("VERSION") = ROADTEST_VERSION;
  py::register_exception<InputError>(module, "InputError", PyExc_RuntimeError);
  py::register_exception<AgentFailure>(module, "AgentFailure", PyExc_RuntimeError);
  bind_town(module);
  bind_server(module);
  bind_stepped_run(module);
  bind_traces(module);
  bind_benchmarks(module);
  bind_runs(module);
  module.def("main", [](const Texts& arguments) {
    return run_command(arguments, Console::of_process(), py::none());
  });
  module.def("capture", capture);
  module.def("run_recipes", work);
}
