#include "compare/run_finder.hpp"

#include <algorithm>
#include <array>

#include <fmt/format.h>

#include "html/page_case.hpp"
#include "roadtest/dsl/check_trace.hpp"
#include "roadtest/dsl/load.hpp"
#include "roadtest/dsl/suite_contents.hpp"
#include "roadtest/dsl/template.hpp"
#include "roadtest/runner/recorded_blueprints.hpp"
#include "roadtest/runner/suite.hpp"
#include "roadtest/trace/hash.hpp"
#include "roadtest/trace/recording.hpp"

namespace roadtest::diff {
namespace {

namespace fs = std::filesystem;

/// Results may name a pipe or a device, which could block for ever.
bool is_plain_file(const fs::path& file) {
  std::error_code ignored;
  return fs::is_regular_file(file, ignored);
}

/// The places where a case's file may be, of those that exist.
std::vector<std::string> scenario_files(const ResultsFile& input, const CaseInfo& info,
                                        const std::string& other_file) {
  std::vector<std::string> files;
  for (const fs::path& file :
       {fs::path(info.file), input.file.parent_path() / info.file, fs::path(other_file)}) {
    const auto is_same = [&](const std::string& known) { return fs::equivalent(known, file); };
    if (is_plain_file(file) && std::ranges::none_of(files, is_same)) files.push_back(file);
  }
  return files;
}

/// Without the source line, which may be an agent's and hold its secrets.
std::string reason_in(const InputError& error) {
  const auto& [where, message] = error.diagnostic();
  return where.file.empty() ? message : fmt::format("{}: {}", to_string(where), message);
}

}  // namespace

RunFinder::RunFinder(TownCache& towns, LoadOptions options) : towns_(towns), options_(std::move(options)) {
  options_.trusts_options = false;
  options_.update_traces = false;
  options_.may_skip_all = true;
  options_.on_warning = {};
}

FoundRun RunFinder::find(const ResultsFile& input, const CaseResult& result, const std::string& other_file) {
  if (result.trace_hash.empty()) return {.problem = "bad input kept the case from running to its end."};
  const SuiteInfo* named = suite_of(input, result);
  const SuiteInfo& suite = named != nullptr ? *named : unknown_suite_;
  const std::vector<std::string> files = scenario_files(input, result.info, other_file);
  const auto scenarios_town = [&] {
    const Case* test =
        files.empty() ? nullptr : case_in(files[0], suite, Loading::for_its_map, result.info.name);
    if (test == nullptr) throw InputError("neither the trace's map nor the case's file was found");
    return test->build().town;
  };

  std::string trace_problem = "the results name no stored trace";
  if (const std::string& trace = suite.trace.empty() ? result.trace_file : suite.trace; !trace.empty()) {
    try {
      return read_trace(trace_location(trace, input.file), result, scenarios_town);
    } catch (const InputError& error) {
      trace_problem = reason_in(error);
    }
  }
  if (!suite.trace.empty()) return {.problem = trace_problem + ". Put the trace that was judged there."};

  std::string run_problem;
  for (const std::string& file : files) {
    try {
      return run_again(file, suite, result);
    } catch (const InputError& error) {
      if (run_problem.empty()) run_problem = reason_in(error);
    }
  }
  if (files.empty()) run_problem = fmt::format("{} is not here to be run again", result.info.file);
  return {.problem = fmt::format("{}, and {}. Give roadtest run the option --trace DIR, and keep that "
                                 "folder with the results.",
                                 trace_problem, run_problem)};
}

FoundRun RunFinder::read_trace(const fs::path& trace, const CaseResult& result,
                               const std::function<std::shared_ptr<const Town>()>& scenarios_town) {
  if (!is_plain_file(trace)) throw InputError(fmt::format("the trace {} is missing", trace.string()));
  if (options_.files.on_use) options_.files.on_use(trace, trace);
  const std::unique_ptr<TraceReader> reader = open_trace(trace, blueprint_extent);
  const TraceTown town = attach_map(*reader, towns_, {}, scenarios_town);
  html::ReplayRecorder recorder;
  TraceHash hash;
  while (const Frame* frame = reader->next()) {
    hash.add(*frame);
    recorder.observe({*frame});
  }
  if (const auto focus = html::focus_of(result)) recorder.keep_shots(focus, town.shared().get());
  html::Recording recording{town.shared(), recorder.finish(), hash.text()};
  if (recording.trace_hash != result.trace_hash || recording.run.samples.empty())
    throw InputError(fmt::format("the trace {} is of another run", trace.string()));
  recording.run.channels = reader->header().channels;
  return {std::move(recording), town.why_missing()};
}

FoundRun RunFinder::run_again(const std::string& file, const SuiteInfo& suite, const CaseResult& result) {
  std::array order{Loading::with_agents, Loading::as_written};
  if (load(file, suite, Loading::as_written).names_recorded_agents) std::ranges::reverse(order);
  std::optional<Diagnostic> problem;
  bool has_run_it = false;
  for (const Loading loading : order) {
    try {
      const Case* test = case_in(file, suite, loading, result.info.name);
      if (test == nullptr) continue;
      html::Recordings recordings;
      const ObserverFactory record = recordings.recorder();
      const CaseResult again = run_case(*test, {&record, 1});
      if (again.error) throw InputError(*again.error);
      if (again.trace_hash == result.trace_hash) return {recordings.take(0)};
      has_run_it = true;
    } catch (const InputError& error) {
      if (!problem) problem = error.diagnostic();
    }
  }
  if (problem) throw InputError("the case could not be run again: " + reason_in(InputError(*problem)));
  throw InputError(has_run_it
                       ? "running the case again gives another run: its scenario, its agent or roadtest "
                         "has changed, or the agent is not deterministic"
                       : fmt::format("{} no longer has this case", file));
}

const Case* RunFinder::case_in(const std::string& file, const SuiteInfo& suite, Loading loading,
                               const std::string& name) {
  const LoadedFile& loaded = load(file, suite, loading);
  if (loaded.error) throw InputError(*loaded.error);
  const auto found = loaded.cases.find(name);
  return found != loaded.cases.end() && found->second.info.skip_reason.empty() ? &found->second : nullptr;
}

const RunFinder::LoadedFile& RunFinder::load(const std::string& file, const SuiteInfo& suite,
                                             Loading loading) {
  const auto [entry, is_new] = files_.try_emplace({file, &suite, loading});
  LoadedFile& loaded = entry->second;
  if (!is_new || (loading == Loading::with_agents && suite.agents.empty())) return loaded;
  try {
    LoadOptions options = options_;
    options.seed = suite.seed;
    options.set = settings_for(file, towns_, suite.set);
    options.agents = loading == Loading::with_agents ? suite.agents : std::vector<std::string>();
    options.allow_exec |= loading == Loading::for_its_map;  // Safe, because building a case starts no agent.
    if (std::ranges::any_of(options.agents,
                            [](const std::string& one) { return one.find("***") != one.npos; }))
      throw InputError("the results mask a secret of its agent");
    std::vector<Case> cases = load_cases(file, towns_, options);
    loaded.names_recorded_agents =
        loading == Loading::as_written &&
        std::ranges::all_of(read_suite_contents(cases, towns_).agents, [&](const std::string& own) {
          return std::ranges::count(suite.agents, own) > 0;
        });
    for (Case& test : cases) {
      std::string name = test.info.name;
      loaded.cases.emplace(std::move(name), std::move(test));
    }
  } catch (const InputError& error) {
    loaded.error = error.diagnostic();
  }
  return loaded;
}

}  // namespace roadtest::diff
