#include "reports.hpp"

#include <fmt/core.h>

#include "roadtest/report/json.hpp"
#include "roadtest/report/junit.hpp"

namespace roadtest::cli {
namespace {

bool takes_standard_output(const ReportArguments& arguments) {
  return arguments.json.is_standard() || arguments.junit.is_standard() || arguments.html.is_standard();
}

ConsoleOptions console_options(const ReportArguments& arguments, const Console& console, std::size_t cases) {
  constexpr std::size_t most_to_list = 300;
  ConsoleOptions options{.colour = console.colour && !takes_standard_output(arguments),
                         .github_annotations = console.github_actions};
  if (arguments.quiet || cases > most_to_list) options.verbosity = Verbosity::failures;
  if (arguments.verbose) options.verbosity = Verbosity::expectations;
  return options;
}

void check_apart(std::string_view options, const Output& first, const Output& second) {
  if (first.wanted() && first.path == second.path)
    throw InputError(fmt::format("{} cannot both write {}", options, first.path));
}

}  // namespace

Arguments ReportArguments::arguments() {
  return {
      {"--json FILE", &json.path, "Write the results as JSON; - is standard output"},
      {"--junit FILE", &junit.path, "Write the results as JUnit XML"},
      {"--html FILE", &html.path, "Write a page that replays the failures"},
      {"-q,--quiet", &quiet, "List only the cases that do not pass"},
      {"-v,--verbose", &verbose, "Also say what each expectation that held saw"},
  };
}

Reports::Reports(const ReportArguments& arguments, const Console& console, std::size_t cases, Shard shard)
    : arguments_(arguments),
      console_(console),
      cases_(cases),
      shard_(shard),
      printer_(takes_standard_output(arguments) ? console.err : console.out, console.err,
               console_options(arguments, console, cases)),
      progress_(console.progress ? &console.err : nullptr) {
  check_apart("--json and --junit", arguments.json, arguments.junit);
  check_apart("--json and --html", arguments.json, arguments.html);
  check_apart("--junit and --html", arguments.junit, arguments.html);
  for (const Output& output : {arguments.json, arguments.junit, arguments.html}) output.check();
}

std::vector<ObserverFactory> Reports::observers() {
  if (!arguments_.html.wanted()) return {};
  return {page_.recorder()};
}

void Reports::add(CaseResult result) {
  if (printer_.lists(result)) progress_.clear();
  printer_.add(result);
  if (arguments_.html.wanted()) page_.add(result);
  results_.push_back(std::move(result));
  const Tally& tally = printer_.tally();
  if (console_.progress) progress_.show(tally.total(), cases_, fmt::format("cases, {} failed", tally.failed));
}

int Reports::finish() {
  progress_.clear();
  printer_.finish(std::chrono::duration<double>(std::chrono::steady_clock::now() - started_).count());
  arguments_.json.write(console_, [&](std::ostream& out) { write_json(out, results_, shard_); });
  arguments_.junit.write(console_, [&](std::ostream& out) { write_junit(out, results_); });
  arguments_.html.write(console_, [&](std::ostream& out) { page_.write(out); });
  return printer_.tally().exit_status();
}

}  // namespace roadtest::cli
