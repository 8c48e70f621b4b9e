#pragma once

#include <string>

#include "roadtest/search/budget_fields.hpp"

namespace roadtest::test {

/// Checks that a search's counts are exact. `search(budget)` must give the same report when each limit equals
/// its reported count, and must stop at that limit when it is one less. Returns a description of the first
/// violation, or an empty string.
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
