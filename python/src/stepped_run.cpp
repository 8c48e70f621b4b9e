#include "stepped_run.hpp"

#include "roadtest/report/explain.hpp"

namespace roadtest::python {
namespace {

std::unique_ptr<SteppedRun> empty_run(std::shared_ptr<Town> town, double step) {
  return std::make_unique<SteppedRun>(
      Run(Scenario{.town = std::move(town), .step = step, .quirks = {.carla_physics = true}}));
}

std::unique_ptr<SteppedRun> copy_run(const SteppedRun& original) {
  auto copy = std::make_unique<SteppedRun>(original.run, original.info, original.suite);
  copy->server.places = original.server.places;
  copy->server.sensors = original.server.sensors;
  copy->server.queue = original.server.queue;
  return copy;
}

void step_run(SteppedRun& stepped) {
  stepped.run.step();
  stepped.server.sensors.observe(stepped.server.world);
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
      .def("copy", copy_run)
      .def("conclude", conclude_run);
}

}  // namespace roadtest::python
