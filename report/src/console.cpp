#include "roadtest/report/console.hpp"

#include <algorithm>
#include <array>
#include <ostream>

#include <fmt/core.h>

#include "roadtest/base/log_text.hpp"
#include "roadtest/report/text.hpp"

namespace roadtest {
namespace {

/// Prefixes each line with a bar. Empty text has no lines.
std::string in_margin(std::string_view text) {
  if (text.empty()) return {};
  std::string lines = "  | ";
  for (const char letter : for_log(text)) lines += letter == '\n' ? "\n  | " : std::string(1, letter);
  return lines + "\n";
}

std::string on_one_line(std::string_view text) {
  std::string line = for_log(text);
  std::ranges::replace(line, '\n', ' ');
  return line;
}

}  // namespace

ConsoleReport::ConsoleReport(std::ostream& results, std::ostream& diagnostics, const ConsoleOptions& options)
    : results_(results), diagnostics_(diagnostics), options_(options) {}

std::string ConsoleReport::label(CaseStatus status) const {
  const std::string_view word = std::array{"pass ", "FAIL ", "ERROR", "skip "}.at(index_of(status));
  const std::string_view colour = std::array{"32", "1;31", "1;33", "33"}.at(index_of(status));
  return options_.colour ? fmt::format("\x1b[{}m{}\x1b[0m", colour, word) : std::string(word);
}

bool ConsoleReport::lists(const CaseResult& result) const {
  if (result.status() != CaseStatus::passed || options_.verbosity >= Verbosity::cases) return true;
  return options_.verbosity == Verbosity::not_exercised &&
         std::ranges::any_of(result.outcomes, is_not_exercised);
}

void ConsoleReport::add(const CaseResult& result) {
  tally_.add(result);
  simulated_ += result.time;
  if (!lists(result)) return;
  const bool is_new_error = result.error && shown_errors_.insert(to_string(*result.error)).second;
  const bool shows_verdicts =
      has_failures(result) || (options_.verbosity == Verbosity::expectations && !result.outcomes.empty());
  if (result.error && !is_new_error && !shows_verdicts) return;

  results_ << label(result.status()) << ' ' << on_one_line(result.info.name) << '\n';
  print_details(result);
  if (options_.github_annotations) results_ << github_annotations(result);
  results_.flush();
  if (is_new_error) diagnostics_ << for_log(to_string(*result.error)) << '\n';
}

void ConsoleReport::print_details(const CaseResult& result) {
  if (result.status() == CaseStatus::skipped) results_ << in_margin(explain(result));
  if (options_.verbosity == Verbosity::expectations) {
    for (const Outcome& outcome : result.outcomes) {
      if (outcome.verdict.passed && outcome.verdict.exercised)
        results_ << in_margin(fmt::format("{} held: {}", outcome.kind, outcome.verdict.message));
    }
    const bool failures_tell_end = has_failures(result) && ended_early(result);
    if (!failures_tell_end) results_ << in_margin(explain_end(result));
  }
  results_ << in_margin(explain_not_exercised(result)) << in_margin(explain_failures(result));
}

void ConsoleReport::finish(double wall_seconds) {
  std::string counts = fmt::format("{} passed", tally_.passed);
  if (tally_.failed > 0) counts += fmt::format(", {} failed", tally_.failed);
  if (tally_.errors > 0) counts += fmt::format(", {} with bad input", tally_.errors);
  if (tally_.skipped > 0) counts += fmt::format(", {} skipped", tally_.skipped);
  results_ << fmt::format("\n{} in {:.2f} s, for {:.0f} s of driving", counts, wall_seconds, simulated_);
  if (tally_.not_exercised > 0)
    results_ << "; " << counted(tally_.not_exercised, "expectation") << " not exercised";
  results_ << '\n';
}

}  // namespace roadtest
