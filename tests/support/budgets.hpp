#pragma once

#include <string>

#include "roadtest/search/budget_fields.hpp"

namespace roadtest::test {

/// `search` turns a budget into a report. It must give the same report with each limit set to the count that
/// it reported, and name the limit with one less. Says how it does not, or nothing.
template <class Search>
std::string budget_fault(const Search& search) {
  const SearchReport report = search(SearchBudget{});
  const SearchBudget exact = budget_spent(report);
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
