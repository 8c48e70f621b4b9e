#include "reports.hpp"

#include <ostream>

#include <fmt/core.h>

#include "roadtest/report/csv.hpp"
#include "roadtest/report/json.hpp"
#include "roadtest/report/junit.hpp"
#include "roadtest/report/results_file.hpp"

namespace roadtest::cli {
namespace {

ConsoleOptions console_options(const ReportArguments& arguments, const Console& console, std::size_t cases) {
  constexpr std::size_t most_to_list = 300;
  ConsoleOptions options{.colour = console.colour && !arguments.takes_standard_output(),
                         .github_annotations = console.github_actions};
  if (cases > most_to_list) options.verbosity = Verbosity::not_exercised;
  if (arguments.quiet) options.verbosity = Verbosity::failures;
  if (arguments.verbose) options.verbosity = Verbosity::expectations;
  return options;
}

}  // namespace

Arguments ReportArguments::arguments() {
  return {
      {"--json FILE", &json, "Write the results as JSON (- for standard output)"},
      {"--junit FILE", &junit, "Write the results as JUnit XML"},
      {"--csv FILE", &csv, "Write a row for each case, with its parameters and measures"},
      {"--html FILE", &html, "Write an HTML page that replays the failures"},
      {"-q,--quiet", &quiet, "List only the cases that do not pass"},
      {"-v,--verbose", &verbose,
       "Also print each expectation that passed, each measure, why each run ended, and totals by tag"},
  };
}

Reports::Reports(const ReportArguments& arguments, const Console& console, std::size_t cases,
                 ReportScope scope, std::chrono::steady_clock::time_point started)
    : arguments_(arguments),
      console_(console),
      cases_(cases),
      scope_(std::move(scope)),
      printer_(arguments.takes_standard_output() ? console.err : console.out, console.err,
               console_options(arguments, console, cases)),
      progress_(console.progress ? &console.err : nullptr),
      started_(started) {}

std::vector<ObserverFactory> Reports::observers() {
  if (!arguments_.html.wanted()) return {};
  return {page_.recorder()};
}

void Reports::add(CaseResult result) {
  add(std::move(result), [&](const CaseResult& shown) { page_.add(shown); });
}

void Reports::add(CaseResult result, const Town& town, const std::filesystem::path& trace) {
  add(std::move(result), [&](const CaseResult& shown) {
    const std::unique_ptr<TraceReader> reader = open_trace(trace);
    page_.add(shown, &town, {{{trace.filename(), reader.get()}}});
  });
}

void Reports::add(CaseResult result, const std::function<void(const CaseResult&)>& add_to_page) {
  if (printer_.lists(result)) progress_.clear();
  printer_.add(result);
  // The text of an --agent may hold secrets, so files do not quote it.
  if (result.error && result.error->where.file.starts_with("--agent")) result.error->where.line_text.clear();
  if (arguments_.html.wanted()) add_to_page(result);
  result.trace_file =
      trace_reference(result.trace_file, arguments_.json.is_standard() ? "" : arguments_.json.path);
  results_.push_back(std::move(result));
  const Tally& tally = printer_.tally();
  if (console_.progress) progress_.show(tally.total(), cases_, fmt::format("cases, {} failed", tally.failed));
}

int Reports::finish() {
  progress_.clear();
  printer_.finish(std::chrono::duration<double>(std::chrono::steady_clock::now() - started_).count());
  if (scope_.suites.empty()) scope_.suites.push_back(describe_suite(results_));
  for (const SuiteInfo& suite : scope_.suites) page_.add_suite(suite);
  arguments_.json.write(console_,
                        [&](std::ostream& out) { write_json(out, results_, scope_.shard, scope_.suites); });
  arguments_.junit.write(console_, [&](std::ostream& out) { write_junit(out, results_, scope_.suites); });
  arguments_.csv.write(console_, [&](std::ostream& out) { write_csv(out, results_, scope_.suites); });
  arguments_.html.write(console_, [&](std::ostream& out) { page_.write(out); });

  const Tally& tally = printer_.tally();
  if (scope_.runs_a_case || tally.skipped < tally.total()) return tally.exit_status();
  const bool has_cases = tally.skipped > 0 || scope_.shard.count > 1;
  console_.err << "nothing was tested: " << (has_cases ? "every case is skipped" : "there are no cases")
               << '\n';
  return bad_input;
}

}  // namespace roadtest::cli
