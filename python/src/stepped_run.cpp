#include "stepped_run.hpp"

#include "roadtest/carla/maps.hpp"
#include "roadtest/report/explain.hpp"

namespace roadtest::python {
namespace {

std::unique_ptr<SteppedRun> empty_run(std::shared_ptr<Town> town) {
  return std::make_unique<SteppedRun>(Run(carla::empty_scenario(std::move(town))));
}

void step_run(SteppedRun& stepped) {
  stepped.server.prepare_tick();
  stepped.run.step();
  stepped.server.observe();
}

py::dict conclude_run(SteppedRun& stepped) {
  return dict_of(stepped.run.conclude(stepped.info), stepped.suite.attr("info"));
}

}  // namespace

void bind_stepped_run(py::module_& module) {
  py::class_<SteppedRun>(module, "SteppedRun")
      .def(py::init(&empty_run))
      .def(
          "server", [](SteppedRun& stepped) -> Server& { return stepped.server; },
          py::return_value_policy::reference_internal)
      .def("town",
           [](const SteppedRun& stepped) {
             return std::const_pointer_cast<Town>(stepped.run.scenario().town);
           })
      .def("over", [](const SteppedRun& stepped) { return stepped.run.over(); })
      .def("step", step_run)
      .def("set_step", [](SteppedRun& stepped, double step) { stepped.server.set_step(step); })
      .def("copy", [](const SteppedRun& original) { return std::make_unique<SteppedRun>(original); })
      .def("conclude", conclude_run);
}

}  // namespace roadtest::python
