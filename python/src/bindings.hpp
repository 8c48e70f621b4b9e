#pragma once

#include <memory>
#include <span>

#include <pybind11/pybind11.h>
#include <pybind11/stl.h>
#include <pybind11/stl/filesystem.h>

#include "roadtest/dsl/options.hpp"
#include "roadtest/model/frame.hpp"
#include "roadtest/report/suite_info.hpp"
#include "roadtest/runner/case.hpp"

/// The module `roadtest._native`, which _native.pyi describes. It deals in plain values, and leaves the
/// classes that users see to Python.
namespace roadtest::python {

namespace py = pybind11;

struct Server;

void bind_town(py::module_& module);
void bind_server(py::module_& module);
void bind_sensors(py::module_& module, py::class_<Server>& server_class);
void bind_stepped_run(py::module_& module);
void bind_traces(py::module_& module);
void bind_benchmarks(py::module_& module);
void bind_comparison(py::module_& module);

/// Starts a `python` agent in a process of its own.
std::unique_ptr<Agent> make_agent(World& world, const AgentContext& context,
                                  const PythonAgentOptions& options);

/// One actor at one tick, in the order of `State` in _frames.py. Angles are in degrees.
using StateRow = std::array<double, 17>;

StateRow row_of(const ActorState& state, double time);
/// The actor's fields, in the order of `ActorInfo` in _frames.py.
py::tuple tuple_of(const ActorInfo& info);
/// The event's fields, in the order of `Event` in _frames.py.
py::tuple tuple_of(const Event& event, double time);

/// The fields of `SuiteInfo` in _results.py.
py::dict dict_of(const SuiteInfo& suite);
/// The fields of `Result` in _results.py, and the case's `tags`. `suite` is the dictionary of its SuiteInfo.
py::dict dict_of(const CaseResult& result, py::handle suite);

template <class Value>
py::bytes bytes_of(const std::vector<Value>& values) {
  return {reinterpret_cast<const char*>(values.data()), values.size() * sizeof(Value)};
}

/// Calls Python from any thread. Python's AgentFailure and InputError become the C++ exceptions.
template <class Work>
decltype(auto) in_python(const Work& work) {
  const py::gil_scoped_acquire gil;
  try {
    return work();
  } catch (const py::error_already_set& error) {
    const py::module_ native = py::module_::import("roadtest._native");
    if (error.matches(native.attr("AgentFailure"))) throw AgentFailure(py::str(error.value()));
    if (error.matches(native.attr("InputError"))) throw InputError(py::str(error.value()));
    throw;
  }
}

/// Owns a Python object, and calls its `close` method when destroyed, on any thread.
class Closing {
 public:
  explicit Closing(py::object object) : object_(std::move(object)) {}
  ~Closing();
  Closing(const Closing&) = delete;
  Closing& operator=(const Closing&) = delete;

  const py::object& get() const { return object_; }

 private:
  py::object object_;
};

}  // namespace roadtest::python
