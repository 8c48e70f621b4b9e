#pragma once

#include <array>
#include <string>

#include "roadtest/model/search_report.hpp"

namespace roadtest::test {

/// A limit, with where a budget sets it and where a report counts it.
struct BudgetField {
  SearchLimit limit;
  std::int64_t SearchBudget::* allowed;
  std::int64_t SearchReport::* spent;
};

inline constexpr std::array<BudgetField, 5> budget_fields{{
    {SearchLimit::nodes, &SearchBudget::nodes, &SearchReport::discovered},
    {SearchLimit::expansions, &SearchBudget::expansions, &SearchReport::expanded},
    {SearchLimit::queue, &SearchBudget::queue, &SearchReport::queue_peak},
    {SearchLimit::pops, &SearchBudget::pops, &SearchReport::popped},
    {SearchLimit::edges, &SearchBudget::edges, &SearchReport::examined},
}};

/// `search` turns a budget into a report. It must give the same report with each limit set to the count that
/// it reported, and name the limit with one less. Says how it does not, or nothing.
template <class Search>
std::string budget_fault(const Search& search) {
  const SearchReport report = search(SearchBudget{});
  SearchBudget exact;
  for (const BudgetField& field : budget_fields) exact.*field.allowed = report.*field.spent;
  if (search(exact) != report) return "its own counts are not enough";
  for (const BudgetField& field : budget_fields) {
    SearchBudget less = exact;
    if (--(less.*field.allowed) < 0) continue;
    const SearchReport stopped = search(less);
    if (stopped.status != SearchStatus::exhausted || stopped.limit != field.limit ||
        stopped.*field.spent != less.*field.allowed) {
      return "it does not stop at one less of " + std::string(name(field.limit));
    }
  }
  return {};
}

}  // namespace roadtest::test
