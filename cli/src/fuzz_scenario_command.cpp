#include <map>
#include <ostream>

#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include "cluster_arguments.hpp"
#include "fuzz_arguments.hpp"
#include "output.hpp"
#include "roadtest/fuzz/scenario_findings.hpp"
#include "roadtest/report/console.hpp"
#include "roadtest/report/html.hpp"
#include "roadtest/report/progress.hpp"
#include "roadtest/report/text.hpp"

namespace roadtest::cli {
namespace {

namespace fs = std::filesystem;
using Json = nlohmann::ordered_json;

constexpr std::uint64_t default_runs = 1000;
constexpr std::uint64_t most_runs = 10'000'000;

/// One scenario's search, and where its findings went, in their order.
struct Fuzzed {
  std::string name;
  ScenarioFuzzReport report;
  std::vector<fs::path> saved;
};

Json to_json(const Finding& finding, const fs::path& saved) {
  Json json{{"kind", finding.failure.kind},
            {"line", finding.failure.source.line},
            {"message", finding.failure.verdict.message},
            {"file", saved.string()},
            {"params", Json::object()},
            {"seed", finding.result.info.seed},
            {"first_run", finding.first_run},
            {"failures", finding.failures},
            {"influences", Json::array()}};
  for (const Parameter& parameter : finding.result.info.parameters) {
    std::visit([&](const auto& value) { json["params"][parameter.name] = value; }, parameter.value);
  }
  for (const Influence& one : finding.influences) {
    json["influences"].push_back({{"parameter", one.parameter},
                                  {"failing", one.failing},
                                  {"probes", one.probes},
                                  {"mended", one.passes}});
  }
  return json;
}

Json to_json(const std::vector<Fuzzed>& all) {
  Json json{{"format", 1}, {"scenarios", Json::array()}};
  for (const auto& [name, report, saved] : all) {
    Json findings = Json::array();
    for (std::size_t i = 0; i < saved.size(); ++i) findings.push_back(to_json(report.findings[i], saved[i]));
    json["scenarios"].push_back({{"name", name},
                                 {"runs", report.samples.size()},
                                 {"passed", report.count(SampleKind::passed)},
                                 {"failed", report.count(SampleKind::failed)},
                                 {"untested", report.count(SampleKind::untested)},
                                 {"invalid", report.count(SampleKind::invalid)},
                                 {"findings", std::move(findings)}});
  }
  return json;
}

class FuzzScenario final : public Command {
 public:
  Arguments arguments() override {
    return Arguments{
               {"FILE", &file_, "A scenario with ranges, lists or traffic; --runs is for each in the file"}} +
           fuzz_.arguments() +
           Arguments{
               {"--json FILE", &json_.path, "Write the summary as JSON; - is standard output"},
               {"--html FILE", &html_.path, "Write a page that plots the runs and replays the findings"}} +
           scenarios_.arguments() + maps_.arguments() + cluster_.arguments();
  }

  int run(const Console& console) override {
    check_arguments();
    const auto scenarios = load_templates(file_, maps_.towns(), scenarios_.for_console(console));
    const auto cluster = cluster_.open(console, fuzz_.jobs());
    std::vector<Fuzzed> all;
    for (const ScenarioTemplate& scenario : scenarios) {
      const auto seconds = fuzz_.seconds();
      const Interruption interruption(
          seconds ? std::optional(*seconds / static_cast<double>(scenarios.size())) : std::nullopt);
      const BatchRunner evaluate = cluster ? on_cluster(*cluster, scenario, all.size()) : nullptr;
      all.push_back(search(scenario, evaluate, interruption, console));
      if (Interruption::signalled()) break;
    }
    maps_.print_warnings(console);
    html_.write(console, [&](std::ostream& out) { write_page(out, scenarios, all); });
    json_.write(console, [&](std::ostream& out) {
      out << to_json(all).dump(2, ' ', false, Json::error_handler_t::replace) << '\n';
    });
    return std::ranges::all_of(all, [](const Fuzzed& one) { return one.saved.empty(); }) ? all_held
                                                                                         : something_failed;
  }

 private:
  void check_arguments() const {
    fuzz_.check();
    if (json_.wanted() && json_.path == html_.path)
      throw InputError(fmt::format("--json and --html cannot both write {}", json_.path));
    json_.check();
    html_.check();
  }

  BatchRunner on_cluster(Cluster& cluster, const ScenarioTemplate& scenario, std::size_t position) {
    return [this, &cluster, &scenario, position](std::span<const Variation> variations) {
      std::vector<Case> cases;
      std::vector<std::string> recipes;
      for (const Variation& variation : variations) {
        cases.push_back(scenario.vary(variation));
        recipes.push_back(recipe_of(file_, position, variation, scenarios_.options));
      }
      std::vector<CaseResult> results;
      run_on_cluster(cluster, cases, recipes, maps_.towns(),
                     [&](CaseResult result) { results.push_back(std::move(result)); });
      return results;
    };
  }

  Fuzzed search(const ScenarioTemplate& scenario, const BatchRunner& evaluate,
                const Interruption& interruption, const Console& console) const {
    const bool is_diverted = json_.is_standard() || html_.is_standard();
    std::ostream& out = is_diverted ? console.err : console.out;
    ConsoleReport printer(out, console.err, {.colour = console.colour && !is_diverted});
    Progress progress(console.progress ? &console.err : nullptr);
    Fuzzed fuzzed{.name = scenario.name()};

    ScenarioFuzzOptions options{
        .runs = fuzz_.runs(), .seed = fuzz_.seed(), .jobs = fuzz_.jobs(), .evaluate = evaluate};
    options.stop = [&] { return interruption.due(); };
    options.on_progress = [&](std::size_t runs, std::size_t findings) {
      progress.show(runs, options.runs, fmt::format("runs, {} found", findings));
    };
    options.on_finding = [&](const Finding& finding) {
      fuzzed.saved.push_back(save_finding(scenario, finding, fuzz_.folder()));
      progress.clear();
      printer.add(as_reported(finding, fuzzed.saved.back()));
    };
    fuzzed.report = fuzz_scenario(scenario, options);
    progress.clear();
    out << (fuzzed.saved.empty() ? "" : "\n") << printable(fuzzed.name) << ": " << summarize(fuzzed.report);
    return fuzzed;
  }

  /// Each finding runs once more, for its replay.
  void write_page(std::ostream& out, std::span<const ScenarioTemplate> scenarios,
                  std::span<const Fuzzed> all) const {
    constexpr std::array outcomes{"passed", "failed", "untested", "invalid"};
    HtmlReport page;
    const std::array recorder{page.recorder()};
    std::size_t cases = 0;
    for (std::size_t i = 0; i < all.size(); ++i) {
      const auto& [name, report, saved] = all[i];
      std::vector<Trial> trials;
      for (const Sample& sample : report.samples)
        trials.push_back({sample.values, outcomes.at(index_of(sample.kind))});
      page.add_search(name, report.space.parameters, trials);
      for (std::size_t found = 0; found < saved.size(); ++found) {
        const Finding& finding = report.findings[found];
        CaseResult result = run_case(scenarios[i].vary(finding.variation), recorder, cases++);
        result.info = as_reported(finding, saved[found]).info;
        page.add(result);
      }
    }
    page.write(out);
  }

  CaseResult as_reported(const Finding& finding, const fs::path& saved) const {
    CaseResult result{.info = finding.result.info, .outcomes = {finding.failure}};
    std::string values;
    for (const Parameter& parameter : result.info.parameters) {
      values += fmt::format("{}={}, ", parameter.name, parameter.text);
    }
    result.info.name = fmt::format("{} ({}seed {})", result.info.scenario, values, result.info.seed);
    const bool runs_programs = scenarios_.options.allow_exec || !scenarios_.options.agents.empty();
    result.info.rerun =
        fmt::format("roadtest run {}{}", shell_word(saved.string()), runs_programs ? " --allow-exec" : "");
    return result;
  }

  std::string file_;
  FuzzArguments fuzz_{default_runs, most_runs};
  Output json_;
  Output html_;
  ScenarioArguments scenarios_;
  MapArguments maps_;
  ClusterArguments cluster_;
};

}  // namespace

Commands fuzz_scenario_command() {
  return {{"fuzz scenario", "Search a scenario's ranges, lists and seeds for a case that fails",
           "roadtest fuzz scenario late_child.yaml --runs 5000 --out findings",
           std::make_shared<FuzzScenario>()}};
}

}  // namespace roadtest::cli
