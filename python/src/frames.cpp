// Frames as plain Python values, and reading and checking traces.

#include <array>

#include "bindings.hpp"
#include "roadtest/base/overloaded.hpp"
#include "roadtest/dsl/check_trace.hpp"
#include "roadtest/report/text.hpp"
#include "roadtest/trace/trace.hpp"

namespace roadtest::python {
namespace {

using namespace pybind11::literals;

std::optional<std::size_t> index_of(std::optional<ActorId> actor) {
  return actor ? std::optional(roadtest::index_of(*actor)) : std::nullopt;
}

py::dict details_of(const Route& route) {
  py::list points;
  for (const RoutePoint& point : route.points)
    points.append(
        py::make_tuple(roadtest::index_of(point.waypoint.lane), point.waypoint.s, name(point.option)));
  return py::dict("status"_a = name(route.report.status), "points"_a = points);
}

std::vector<std::string> texts_of(std::span<const Diagnostic> warnings) {
  std::vector<std::string> texts;
  for (const Diagnostic& warning : warnings) texts.push_back(printable(to_string(warning)));
  return texts;
}

/// Returns the results, and the warnings as text.
py::tuple check_trace_file(const std::filesystem::path& file, const std::filesystem::path& expectations,
                           std::string map, std::vector<std::string> set, TownCache& towns) {
  const TraceCheck check = [&] {
    const py::gil_scoped_release released;
    return check_trace(file, expectations, {.map = std::move(map), .set = set, .towns = &towns});
  }();
  const SuiteInfo suite = describe_trace_check(check.results, file, std::move(set), towns);
  py::list results;
  for (const CaseResult& result : check.results) results.append(dict_of(result, dict_of(suite)));
  return py::make_tuple(results, texts_of(check.warnings));
}

py::dict read_trace(const std::filesystem::path& file, const Town* town) {
  const std::unique_ptr<TraceReader> reader = open_trace(file);
  if (town != nullptr) reader->use_map(town->map());
  std::vector<double> times;
  std::vector<LightState> lights;
  std::vector<std::vector<StateRow>> tracks;
  py::list actors;
  py::list events;
  while (const Frame* frame = reader->next()) {
    if (PyErr_CheckSignals() != 0) throw py::error_already_set();
    times.push_back(frame->time);
    lights.insert(lights.end(), frame->lights.begin(), frame->lights.end());
    lights.resize(times.size() * reader->header().signals.size(), LightState::off);
    for (; tracks.size() < frame->actor_info.size(); tracks.emplace_back())
      actors.append(tuple_of(frame->actor_info[tracks.size()]));
    for (std::size_t i = 0; i < tracks.size(); ++i) {
      if (frame->actors[i].present) tracks[i].push_back(row_of(frame->actors[i], frame->time));
    }
    for (const Event& event : frame->events) events.append(tuple_of(event, frame->time));
  }

  py::list rows;
  for (auto& track : tracks) rows.append(bytes_of(std::exchange(track, {})));
  const TraceHeader& header = reader->header();
  return py::dict("title"_a = printable(header.title), "map"_a = printable(header.map),
                  "signals"_a = header.signals, "has_controls"_a = header.channels.controls,
                  "times"_a = bytes_of(times), "lights"_a = bytes_of(lights), "actors"_a = actors,
                  "tracks"_a = rows, "events"_a = events, "warnings"_a = texts_of(reader->warnings()));
}

}  // namespace

StateRow row_of(const ActorState& state, double time) {
  const auto& [position, yaw, pitch] = state.pose;
  const Control& control = state.control;
  return {time,
          position.x,
          position.y,
          position.z,
          to_degrees(yaw),
          to_degrees(pitch),
          state.speed(),
          state.velocity.x,
          state.velocity.y,
          state.velocity.z,
          to_degrees(state.yaw_rate),
          control.throttle,
          control.brake,
          control.steer,
          static_cast<double>(control.hand_brake),
          static_cast<double>(control.reverse),
          static_cast<double>(state.gear)};
}

py::tuple tuple_of(const ActorInfo& info) {
  constexpr std::array kinds{"vehicle", "walker", "prop"};
  return py::make_tuple(printable(info.name), printable(info.role), printable(info.blueprint),
                        kinds.at(roadtest::index_of(info.kind)),
                        py::make_tuple(info.half_size.x, info.half_size.y, info.half_size.z),
                        py::make_tuple(info.box_centre.x, info.box_centre.y, info.box_centre.z));
}

py::tuple tuple_of(const Event& event, double time) {
  const Overloaded details{
      [](const GoalSet& set) {
        return py::dict("goal"_a = py::make_tuple(set.goal.x, set.goal.y, set.goal.z));
      },
      [](const Route& route) { return details_of(route); },
      [](const Walk& walk) { return py::dict("status"_a = name(walk.report.status)); },
      [](const Collision& hit) {
        return py::dict("other"_a = index_of(hit.other), "impulse"_a = hit.impulse);
      },
      [](const LaneInvasion& invasion) { return py::dict("mark"_a = name(invasion.mark)); },
      [](WalkerEvent /*event*/) { return py::dict(); },
      [](const Fired& fired) { return py::dict("name"_a = printable(fired.name)); },
      [](const ActionFailed& failed) {
        return py::dict("name"_a = printable(failed.event), "reason"_a = printable(failed.reason));
      },
      [](const AgentFailed& failed) { return py::dict("reason"_a = printable(failed.reason)); },
      [](const AgentIdle& agent) { return py::dict("idle"_a = agent.idle); },
      [](const SensorMounted& sensor) {
        return py::dict("range"_a = sensor.range, "fov"_a = to_degrees(sensor.fov),
                        "latency"_a = sensor.latency);
      },
      [](const VisibilityChanged& change) {
        return py::dict("other"_a = index_of(change.other), "status"_a = name(change.visibility));
      },
      [](const ActionPending& action) {
        return py::dict("name"_a = printable(action.event), "pending"_a = action.pending);
      },
      [](const StoryTransition& change) {
        return py::dict("element"_a = name(change.kind), "name"_a = printable(change.name),
                        "status"_a = name(change.transition));
      },
      [](const LampSet& set) {
        return py::dict("name"_a = printable(set.lamp), "status"_a = name(set.mode));
      },
      [](const VisibilitySet& set) {
        return py::dict("graphics"_a = set.graphics, "sensors"_a = set.sensors, "traffic"_a = set.traffic);
      },
      [](const WeatherSet& /*set*/) { return py::dict(); },
      [](const Weather& /*weather*/) { return py::dict(); },
      [](const ScenerySet& set) { return py::dict("shown"_a = set.shown); },
      [](const PaintSet& set) {
        return py::dict("colour"_a = py::make_tuple(set.colour.r, set.colour.g, set.colour.b));
      },
      [](const SensorDetached& sensor) { return py::dict("name"_a = printable(sensor.name)); },
      [](const SensorAttached& sensor) {
        return py::dict("name"_a = printable(sensor.spec.name), "type"_a = type_name(sensor.spec.options));
      },
  };
  return py::make_tuple(time, kind_name(event), index_of(event.actor), std::visit(details, event.what));
}

void bind_traces(py::module_& module) {
  module.def("read_trace", read_trace);
  module.def("check_trace", check_trace_file);
}

}  // namespace roadtest::python
