#include "benchmark_run.hpp"

#include <ostream>

#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include "roadtest/base/files.hpp"
#include "roadtest/dsl/compose.hpp"
#include "roadtest/dsl/load.hpp"
#include "roadtest/report/progress.hpp"
#include "roadtest/report/text.hpp"
#include "roadtest/runner/scenario.hpp"

namespace roadtest::cli {
namespace {

/// A file's name for each, which is no other's.
std::vector<std::string> files_of(std::span<const Episode* const> episodes) {
  std::vector<std::string> files;
  std::set<std::string> taken;
  for (const Episode* episode : episodes) {
    std::string stem = file_stem_for(episode->name);
    while (!taken.insert(stem).second) stem += '_';
    files.push_back(stem + ".yaml");
  }
  return files;
}

}  // namespace

Arguments BenchmarkRun::arguments() {
  return Arguments{{"--agent YAML", &agent_, "The agent to score; by default, the autopilot"},
                   {"--min-score N", &least_score_, "Exit with 1 when the result is under this, of 100"},
                   {"--seed N", &seed_, "Of the traffic"},
                   {"--vehicles N", &vehicles_,
                    "In the traffic; by default, as many for each metre as in the paper"},
                   {"--walkers N", &walkers_, "The same"},
                   json_argument(json_),
                   {"--html FILE", &html_.path, "Write a page that replays the failures"},
                   {"--save DIR", &folder_, "Save each episode in this folder, as a scenario"}} +
         selection_.arguments() + jobs_.arguments() + maps_.arguments();
}

void BenchmarkRun::prepare(const std::string& command, const Output& own_output) {
  if (least_score_ < 0 || least_score_ > 100)
    throw InputError({.file = "--min-score"}, fmt::format("{:g} is not from 0 to 100", least_score_));
  if (names_a_goal(agent_))
    throw InputError({.file = "--agent"}, "the benchmark sets the route: leave out to and via");
  std::set<std::string> paths;
  for (const Output* output : std::initializer_list<const Output*>{&json_, &html_, &own_output}) {
    if (output->wanted() &&
        ((output != &json_ && output->is_standard()) || !paths.insert(output->path).second))
      throw InputError({.file = output->path},
                       "each output needs a file of its own, and only --json takes -");
    output->check();
  }
  if (!folder_.empty()) check_folder(folder_);
  command_ = fmt::format("{} --agent {} --seed {}{}", command, shell_word(agent_), seed_, maps_.as_given());
  if (vehicles_) command_ += fmt::format(" --vehicles {}", *vehicles_);
  if (walkers_) command_ += fmt::format(" --walkers {}", *walkers_);
}

BenchmarkOptions BenchmarkRun::options() const { return {seed_, vehicles_, walkers_}; }

std::vector<std::size_t> BenchmarkRun::choose(std::vector<CaseInfo> candidates) const {
  std::vector<Case> cases;
  for (CaseInfo& info : candidates) cases.push_back({.info = std::move(info), .position = cases.size()});
  std::vector<std::size_t> chosen;
  for (const Case& one : select(std::move(cases), selection_.selection())) chosen.push_back(one.position);
  return chosen;
}

std::vector<CaseResult> BenchmarkRun::run(std::span<const Episode* const> episodes,
                                          const ObserverFactory& referee,
                                          const std::function<void(std::size_t, CaseResult&)>& annotate,
                                          const Console& console) {
  const LoadOptions loading{.agents = {"ego=" + agent_}, .python_agent = console.python_agent};
  const std::vector<std::string> files = files_of(episodes);
  std::vector<Case> cases;
  for (std::size_t i = 0; i < episodes.size(); ++i) {
    cases.push_back(parse_cases(episodes[i]->yaml(files[i]), files[i], maps_.towns(), loading).front());
    cases.back().info.rerun = fmt::format("{} --filter {}", command_, shell_word(episodes[i]->name));
    if (i == 0) cases.front().build();
    if (!folder_.empty()) save(*episodes[i], files[i]);
  }

  SuiteOptions options{.jobs = jobs_.count(), .observers = {referee}};
  if (html_.wanted()) options.observers.push_back(page_.recorder());
  Progress progress(console.progress ? &console.err : nullptr);
  std::vector<CaseResult> results;
  run_suite(cases, options, [&](CaseResult result) {
    progress.clear();
    if (result.error) report(*result.error, console);
    for (const Outcome& outcome : result.outcomes) {
      if (outcome.kind == "agent")
        console.err << printable(fmt::format("{}: {}\n", result.info.name, outcome.verdict.message));
    }
    if (html_.wanted()) {
      annotate(results.size(), result);
      page_.add(result);
      page_.add_source(result.info.file, episodes[results.size()]->yaml(result.info.file));
    }
    results.push_back(std::move(result));
    progress.show(results.size(), cases.size(), "episodes");
  });
  progress.clear();
  maps_.print_warnings(console);
  return results;
}

void BenchmarkRun::save(const Episode& episode, const std::string& file) const {
  const std::filesystem::path path = std::filesystem::path(folder_) / file;
  OutputFile saved(path);
  saved.stream() << with_agent(episode.yaml(path), "ego", agent_);
  saved.commit();
}

void BenchmarkRun::report(const Diagnostic& fault, const Console& console) {
  if (faults_.insert(fault.message).second) console.err << printable(to_string(fault)) << '\n';
}

int BenchmarkRun::finish(const std::string& text, const Json& document, std::optional<double> score,
                         const Console& console) {
  publish(text, document, json_, console);
  std::string summary = text;
  for (const std::string& fault : faults_) summary += "\nError: " + fault;
  page_.set_summary(printable(summary));
  html_.write(console, [&](std::ostream& out) { page_.write(out); });
  const bool too_low = score && *score < least_score_;
  if (too_low) console.err << fmt::format("{:.1f} is under --min-score {:g}\n", *score, least_score_);
  if (!faults_.empty()) return bad_input;
  return too_low ? something_failed : all_held;
}

Json json_of(std::span<const Infraction> infractions) {
  Json all = Json::array();
  for (const Infraction& one : infractions) {
    const Vec3 at = one.moment.position.value_or(Vec3{});
    all.push_back({{"kind", name(one.kind)},
                   {"time", one.moment.time},
                   {"x", at.x},
                   {"y", at.y},
                   {"other", one.other}});
  }
  return all;
}

}  // namespace roadtest::cli
