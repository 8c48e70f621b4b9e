#pragma once

#include <utility>

#include "bindings.hpp"
#include "roadtest/runner/run.hpp"
#include "server.hpp"

namespace roadtest::python {

/// A Run that Python steps, with the Server through which CARLA's API reaches it.
struct SteppedRun {
  py::object suite;  ///< Keeps alive what the scenario refers to; may be null.
  Run run;
  CaseInfo info;
  Server server{run.actors()};

  explicit SteppedRun(Run started, CaseInfo of_case = {}, py::object of_suite = {})
      : suite(std::move(of_suite)), run(std::move(started)), info(std::move(of_case)) {
    server.observe();
  }
  SteppedRun(const SteppedRun& original)
      : suite(original.suite),
        run(original.run),
        info(original.info),
        server(original.server, run.actors()) {}
  SteppedRun& operator=(const SteppedRun&) = delete;
};

}  // namespace roadtest::python
