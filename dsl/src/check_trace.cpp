#include "roadtest/dsl/check_trace.hpp"

#include <algorithm>
#include <optional>

#include "roadtest/dsl/load.hpp"
#include "roadtest/runner/evaluator.hpp"
#include "roadtest/runner/recorded_blueprints.hpp"

namespace roadtest {
namespace {

namespace fs = std::filesystem;
using TownLoader = std::function<std::shared_ptr<const Town>()>;

TraceTown try_loading(const TownLoader& load) {
  try {
    return TraceTown(load());
  } catch (const InputError& error) {
    const auto& [where, message] = error.diagnostic();
    return TraceTown(where.file.empty() ? message : to_string(where) + ": " + message);
  }
}

TraceTown find_trace_town(const std::string& named, TownCache& towns, const TownLoader& fallback) {
  TraceTown own = named.empty() ? TraceTown("the file names none; give it with --map")
                                : try_loading([&] { return find_town(named, towns); });
  return own.found() || !fallback ? own : try_loading(fallback);
}

/// If a case has the trace's title, that case recorded the trace, and the other cases are dropped.
void keep_recording_case(const std::string& title, std::vector<Expectations>& cases) {
  const auto is_another = [&](const Expectations& expected) { return expected.info.name != title; };
  if (!std::ranges::all_of(cases, is_another)) std::erase_if(cases, is_another);
}

/// Appends the warnings that are not yet listed: the trace is reread for each case, and repeats its warnings.
void add_new_warnings(std::span<const Diagnostic> found, std::vector<Diagnostic>& warnings) {
  for (const Diagnostic& warning : found) {
    if (std::ranges::find(warnings, warning) == warnings.end()) warnings.push_back(warning);
  }
}

void warn_of_unchecked_events(const Scenario& scenario, std::vector<Diagnostic>& warnings) {
  const auto required = std::ranges::find(scenario.events, false, &EventSpec::optional);
  if (required == scenario.events.end()) return;
  const char* message = "only a trace of a run can show whether events fired, so that is not checked";
  add_new_warnings({{{required->source, message}}}, warnings);
}

CaseResult evaluate_trace(TraceReader& reader, const Expectations& expected, const TraceTown& town) {
  // A condition can change state that an expectation reads, such as a Lua variable. So on the case's own
  // trace, `end_when` and the events' conditions are evaluated too, in the order of the run.
  const TraceHeader& header = reader.header();
  const bool is_own_trace = header.channels.plans && header.title == expected.info.name && town.found();
  Scenario scenario = expected.scenario;
  if (!is_own_trace) scenario.end_when.reset();

  Evaluator evaluator(scenario, {.town = town, .channels = header.channels});
  const Frame* last = nullptr;
  std::optional<Frame> previous;
  while (const Frame* frame = reader.next()) {
    if (previous) evaluator.due_events(*previous);
    evaluator.observe(*frame);
    if (is_own_trace && !scenario.events.empty()) previous = *frame;
    last = frame;
  }
  if (last == nullptr) throw InputError("this trace has no frames");
  return evaluator.conclude(*last, expected.info);
}

CaseResult check_trace_case(const fs::path& file, const Expectations& expected, const std::string& map,
                            TownCache& towns, std::vector<Diagnostic>& warnings) {
  CaseResult result{.info = expected.info};
  std::unique_ptr<TraceReader> reader;
  try {
    with_source_location({.file = file}, [&] {
      reader = open_trace(file, blueprint_extent);
      const TraceTown town = attach_map(*reader, towns, map, expected.town);
      if (!reader->header().channels.plans) warn_of_unchecked_events(expected.scenario, warnings);
      result = evaluate_trace(*reader, expected, town);
    });
  } catch (const InputError& error) {
    result.error = error.diagnostic();
  }
  if (reader) add_new_warnings(reader->warnings(), warnings);
  return result;
}

}  // namespace

TraceCheck check_trace(const fs::path& file, const fs::path& expectations, const TraceCheckOptions& options) {
  std::optional<TownCache> own_towns;
  TownCache& towns = options.towns != nullptr ? *options.towns : own_towns.emplace();
  std::vector<Expectations> cases = load_expectations(expectations, towns, {.set = options.set});
  keep_recording_case(open_trace(file)->header().title, cases);

  TraceCheck check;
  for (const Expectations& expected : cases)
    check.results.push_back(check_trace_case(file, expected, options.map, towns, check.warnings));
  if (own_towns) add_new_warnings(own_towns->take_warnings(), check.warnings);
  return check;
}

const Town& TraceTown::town() const {
  if (!found()) throw InputError("this needs the trace's map, but " + why_missing_);
  return *town_;
}

TraceTown attach_map(TraceReader& reader, TownCache& towns, const std::string& map,
                     const TownLoader& fallback) {
  TraceTown town =
      map.empty() ? find_trace_town(reader.header().map, towns, fallback) : TraceTown(find_town(map, towns));
  if (town.found()) reader.use_map(town.map());
  return town;
}

}  // namespace roadtest
