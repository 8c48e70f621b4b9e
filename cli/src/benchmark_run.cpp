#include "benchmark_run.hpp"

#include <ostream>

#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include "roadtest/base/files.hpp"
#include "roadtest/report/html.hpp"
#include "roadtest/report/progress.hpp"
#include "roadtest/report/text.hpp"
#include "roadtest/runner/scenario.hpp"

namespace roadtest::cli {
namespace {

std::string file_of(const Episode& episode) { return file_stem_for(episode.name) + ".yaml"; }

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

void BenchmarkRun::prepare(std::string command) {
  if (least_score_ < 0 || least_score_ > 100)
    throw InputError({.file = "--min-score"}, fmt::format("{:g} is not from 0 to 100", least_score_));
  if (html_.is_standard() || (html_.wanted() && html_.path == json_.path))
    throw InputError({.file = "--html"}, "the page needs a file of its own");
  json_.check();
  html_.check();
  if (!folder_.empty()) check_folder(folder_);
  command_ = fmt::format("{} --agent {} --seed {}{}", command, shell_word(agent_), seed_, maps_.as_given());
  if (vehicles_) command_ += fmt::format(" --vehicles {}", *vehicles_);
  if (walkers_) command_ += fmt::format(" --walkers {}", *walkers_);
}

BenchmarkOptions BenchmarkRun::options() const { return {agent_, seed_, vehicles_, walkers_}; }

std::vector<std::size_t> BenchmarkRun::choose(std::vector<CaseInfo> candidates) const {
  std::vector<Case> cases;
  for (CaseInfo& info : candidates) cases.push_back({.info = std::move(info), .position = cases.size()});
  std::vector<std::size_t> chosen;
  for (const Case& one : select(std::move(cases), selection_.selection())) chosen.push_back(one.position);
  return chosen;
}

std::vector<CaseResult> BenchmarkRun::run(std::span<const Episode* const> episodes,
                                          const ObserverFactory& referee, const Console& console) {
  std::vector<Case> cases;
  for (const Episode* episode : episodes) {
    cases.push_back(episode->load(file_of(*episode), maps_.towns(), console.python_agent));
    cases.back().info.rerun = fmt::format("{} --filter {}", command_, shell_word(episode->name));
  }
  if (!cases.empty()) cases.front().build();
  if (!folder_.empty()) save(episodes);

  HtmlReport page;
  SuiteOptions options{.jobs = jobs_.count(), .observers = {referee}};
  if (html_.wanted()) options.observers.push_back(page.recorder());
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
      page.add(result);
      page.add_source(result.info.file, episodes[results.size()]->yaml(result.info.file));
    }
    results.push_back(std::move(result));
    progress.show(results.size(), cases.size(), "episodes");
  });
  progress.clear();
  maps_.print_warnings(console);
  html_.write(console, [&](std::ostream& out) { page.write(out); });
  return results;
}

void BenchmarkRun::save(std::span<const Episode* const> episodes) const {
  for (const Episode* episode : episodes) {
    const std::filesystem::path path = std::filesystem::path(folder_) / file_of(*episode);
    OutputFile file(path);
    file.stream() << episode->yaml(path);
    file.commit();
  }
}

void BenchmarkRun::report(const Diagnostic& fault, const Console& console) {
  console.err << printable(to_string(fault)) << '\n';
  has_faults_ = true;
}

int BenchmarkRun::finish(const std::string& text, const Json& document, double score,
                         const Console& console) const {
  publish(text, document, json_, console);
  if (score < least_score_)
    console.err << fmt::format("{:.1f} is under --min-score {:g}\n", score, least_score_);
  if (has_faults_) return bad_input;
  return score < least_score_ ? something_failed : all_held;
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
