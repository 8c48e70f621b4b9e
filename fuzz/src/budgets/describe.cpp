#include <fmt/format.h>

#include "roadtest/fuzz/budgets.hpp"
#include "roadtest/search/budget_fields.hpp"
#include "roadtest/walkers/walk_planner.hpp"

namespace roadtest {
namespace {

constexpr std::array kinds{QueryKind::search, QueryKind::route, QueryKind::walk};

std::string outcomes(const BudgetFuzzResult& result) {
  constexpr std::string_view row = "{:<8}{:>10}{:>10}{:>13}{:>11}{:>11}\n";
  std::string text = fmt::format(row, "Query", "Runs", "Success", "Unreachable", "Exhausted", "Truncated");
  for (const QueryKind kind : kinds) {
    const BudgetStatistics& totals = result.statistics.at(index_of(kind));
    const auto [success, unreachable, exhausted, truncated] = totals.by_status;
    text += fmt::format(row, name(kind), totals.runs, success, unreachable, exhausted, truncated);
  }
  return text;
}

std::string headroom(const BudgetFuzzResult& result) {
  constexpr std::string_view row = "{:<8}{:<12}{:>12}{:>10}{:>10}{}\n";
  std::string text = fmt::format(row, "Query", "Limit", "Most needed", "Default", "Headroom", "");
  for (const QueryKind kind : kinds) {
    const BudgetStatistics& totals = result.statistics.at(index_of(kind));
    if (totals.runs == 0) continue;
    for (const BudgetField& field : budget_fields) {
      const std::int64_t need = totals.most_needed.*field.allowed;
      const std::int64_t limit = default_budget(kind).*field.allowed;
      const std::string ratio =
          need == 0 ? "-" : fmt::format("{:.1f}x", static_cast<double>(limit) / static_cast<double>(need));
      text += fmt::format(row, name(kind), name(field.limit), need, limit, ratio,
                          need > limit ? "  too low for this map: raise it under `budgets`" : "");
    }
  }
  return text;
}

}  // namespace

SearchBudget default_budget(QueryKind kind) { return kind == QueryKind::walk ? walk_budget : SearchBudget{}; }

std::string_view name(BudgetRule rule) {
  constexpr std::array names{"no_exception", "least_cost",  "ties",     "within_limits",
                             "exact_limits", "same_answer", "no_worse", "partial_path"};
  return names.at(index_of(rule));
}

std::string describe(const BudgetFuzzResult& result) {
  std::string text = outcomes(result) + "\n" + headroom(result) + "\n";
  for (const BudgetFinding& finding : result.findings) {
    text += fmt::format("A {} violated the rule {} in {} of the runs, first in run {}: {}\n  {}\n",
                        name(finding.query.kind), name(finding.rule), finding.runs, finding.first_run,
                        finding.message, to_json_line(finding.query));
  }
  const std::size_t count = result.findings.size();
  return text + fmt::format("{} {} in {} {}\n", count, count == 1 ? "finding" : "findings", result.runs(),
                            result.runs() == 1 ? "run" : "runs");
}

}  // namespace roadtest
