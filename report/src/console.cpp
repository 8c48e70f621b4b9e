#include "roadtest/report/console.hpp"

#include <algorithm>
#include <array>
#include <ostream>

#include <fmt/core.h>

#include "roadtest/base/log_text.hpp"
#include "roadtest/report/text.hpp"

namespace roadtest {
namespace {

/// Prefixes each line with a bar.
std::string in_margin(std::string_view text) {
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
  const std::string_view word = std::array{"pass ", "FAIL ", "ERROR"}.at(index_of(status));
  const std::string_view colour = std::array{"32", "1;31", "1;33"}.at(index_of(status));
  return options_.colour ? fmt::format("\x1b[{}m{}\x1b[0m", colour, word) : std::string(word);
}

bool ConsoleReport::lists(const CaseResult& result) const {
  return result.status() != CaseStatus::passed || options_.verbosity != Verbosity::failures;
}

void ConsoleReport::add(const CaseResult& result) {
  const CaseStatus status = result.status();
  tally_.add(status);
  simulated_ += result.time;
  if (!lists(result)) return;
  if (result.error && !shown_errors_.insert(explain(result)).second) return;

  results_ << label(status) << ' ' << on_one_line(result.info.name) << '\n';
  for (const Outcome& outcome : result.outcomes) {
    if (outcome.verdict.passed && options_.verbosity == Verbosity::expectations) {
      results_ << in_margin(fmt::format("{} held: {}", outcome.kind, outcome.verdict.message));
    }
  }
  if (status == CaseStatus::failed) results_ << in_margin(explain(result));
  if (options_.github_annotations) results_ << github_annotations(result);
  results_.flush();
  if (result.error) diagnostics_ << for_log(explain(result)) << '\n';
}

void ConsoleReport::finish(double wall_seconds) {
  std::string counts = fmt::format("{} passed", tally_.passed);
  if (tally_.failed > 0) counts += fmt::format(", {} failed", tally_.failed);
  if (tally_.errors > 0) counts += fmt::format(", {} with bad input", tally_.errors);
  results_ << fmt::format("\n{} in {:.2f} s, for {:.0f} s of driving\n", counts, wall_seconds, simulated_);
}

}  // namespace roadtest
