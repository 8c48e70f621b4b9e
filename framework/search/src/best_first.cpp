#include "roadtest/search/best_first.hpp"

#include <fmt/format.h>

#include "roadtest/base/diagnostic.hpp"
#include "roadtest/search/budget_fields.hpp"

namespace roadtest {

void check_budget(const SearchBudget& budget) {
  for (const BudgetField& field : budget_fields) {
    if (budget.*field.allowed >= 0) continue;
    throw InputError(fmt::format("a search's budget of {} is {}; it cannot be negative", name(field.limit),
                                 budget.*field.allowed));
  }
}

}  // namespace roadtest
