#include "source.hpp"

#include <algorithm>
#include <array>

#include <fmt/core.h>

#include "roadtest/base/text.hpp"
#include "roadtest/dsl/check_trace.hpp"
#include "roadtest/dsl/load.hpp"
#include "roadtest/runner/recorded_blueprints.hpp"
#include "roadtest/runner/run.hpp"
#include "roadtest/trace/sampler.hpp"
#include "temporary_trace.hpp"

namespace roadtest::render {
namespace {

namespace fs = std::filesystem;

bool is_scenario(const fs::path& file) {
  const std::string extension = lower_case(file.extension().string());
  if (extension == ".yaml" || extension == ".yml" || extension == ".lua" || extension == ".xosc") return true;
  return extension != ".csv" && trace_format(file) == TraceFormat::csv && holds_yaml_scenario(file);
}

void refuse_scenario_options(const RenderOptions& options) {
  const auto refuse_if = [](bool is_given, const char* option) {
    if (is_given)
      throw InputError({.file = option}, "this option is for a scenario, but the source is a trace");
  };
  refuse_if(!options.scenario.set.empty(), "--set");
  refuse_if(!options.scenario.agents.empty(), "--agent");
  refuse_if(options.scenario.seed.has_value(), "--seed");
  refuse_if(!options.selection.filters.empty(), "--filter");
  refuse_if(!options.selection.tags.empty(), "--tag");
  refuse_if(options.selection.shard.count > 1, "--shard");
}

Source read_trace(const fs::path& file, TownCache& towns, const RenderOptions& options) {
  const std::unique_ptr<TraceReader> reader = open_trace(file, blueprint_extent);
  refuse_scenario_options(options);
  const TraceTown town = attach_map(*reader, towns, options.map);
  if (!town.found()) throw InputError("rendering needs the trace's map, but " + town.why_missing());

  Source source{.town = town.shared(), .seed = reader->header().recorded_case.value_or(TracedCase{}).seed};
  while (const Frame* frame = reader->next()) source.summary.observe(*frame);
  if (source.summary.frames == 0) throw InputError("this trace has no frames");
  if (options.on_warning) std::ranges::for_each(reader->warnings(), options.on_warning);
  source.open = [file, town = source.town] {
    std::unique_ptr<TraceReader> again = open_trace(file, blueprint_extent);
    again->use_map(town->map());
    return again;
  };
  return source;
}

std::vector<Case> selected_cases(const fs::path& file, TownCache& towns, const RenderOptions& options) {
  LoadOptions loading = options.scenario;
  loading.update_traces = false;
  loading.needs_expectations = false;
  std::vector<Case> cases = select(load_cases(file, towns, loading), options.selection);
  if (cases.empty()) throw InputError({.file = "--shard"}, "this shard has no case");
  const CaseInfo first = cases.front().info;
  std::erase_if(cases, [](const Case& test) { return !test.info.skip_reason.empty(); });
  if (cases.empty()) throw InputError(fmt::format("\"{}\" is skipped: {}", first.name, first.skip_reason));
  return cases;
}

/// True if actors or sensors may be added after the first tick. A Python agent can add both at any time.
bool may_grow(const Scenario& scenario, const LoadOptions& options) {
  const auto may_be_python = [&](const ActorSpec& actor) {
    return options.python_agent && actor.agent && std::holds_alternative<AgentFactory>(actor.agent->driver);
  };
  const auto spawns = [](const EventSpec& event) {
    return std::ranges::any_of(event.actions,
                               [](const Action& action) { return std::holds_alternative<Spawn>(action); });
  };
  return scenario.storyboard || scenario.replay || std::ranges::any_of(scenario.events, spawns) ||
         std::ranges::any_of(scenario.actors, may_be_python);
}

Source run_scenario(const fs::path& file, TownCache& towns, const RenderOptions& options,
                    const std::function<void(const Source&)>& check) {
  if (!options.map.empty())
    throw InputError({.file = "--map"}, "this option is for a trace; a scenario names its own map");
  const std::vector<Case> cases = selected_cases(file, towns, options);
  const auto scenario = std::make_shared<const Scenario>(cases.front().build());
  require_times_within(options, 0, static_cast<double>(scenario->last_tick()) * scenario->step);

  Source source{.town = scenario->town, .seed = scenario->seed};
  if (cases.size() > 1)
    source.choice = fmt::format("\"{}\", the first of {} cases", cases.front().info.name, cases.size());
  const auto frames = std::make_shared<TemporaryTrace>();
  const double last_wanted = options.at.value_or(options.to.value_or(infinity));
  const bool grows = may_grow(*scenario, options.scenario);
  for (Run run(scenario);; run.step()) {
    const Frame& frame = run.frame();
    frames->write(frame);
    source.summary.observe(frame);
    if (run.over()) break;
    if (frame.tick == 1 && !grows) check(source);
    if (frame.tick > 0 && frame.time >= last_wanted - same_time) {
      source.summary.is_partial = grows;
      break;
    }
  }
  source.open = [frames] { return frames->open(); };
  return source;
}

}  // namespace

Source load_source(const fs::path& file, TownCache& towns, const RenderOptions& options,
                   const std::function<void(const Source&)>& check) {
  return is_scenario(file) ? run_scenario(file, towns, options, check) : read_trace(file, towns, options);
}

void require_times_within(const RenderOptions& options, double start, double end) {
  for (const auto& [option, time] :
       {std::pair("--at", options.at), std::pair("--from", options.from), std::pair("--to", options.to)}) {
    if (time && !(*time >= start - same_time))
      throw InputError({.file = option}, fmt::format("{} s is before the start, at {:.12g} s", *time, start));
    if (time && *time > end + same_time)
      throw InputError({.file = option}, fmt::format("{} s is past the end, at {:.12g} s", *time, end));
  }
}

}  // namespace roadtest::render
