#include "roadtest/search/best_first.hpp"

#include <fmt/format.h>

#include "roadtest/base/diagnostic.hpp"

namespace roadtest {

void check_budget(const SearchBudget& budget) {
  const auto check = [](SearchLimit limit, std::int64_t value) {
    if (value >= 0) return;
    throw InputError(fmt::format("a search's budget of {} is {}; it cannot be negative", name(limit), value));
  };
  check(SearchLimit::nodes, budget.nodes);
  check(SearchLimit::expansions, budget.expansions);
  check(SearchLimit::queue, budget.queue);
  check(SearchLimit::pops, budget.pops);
  check(SearchLimit::edges, budget.edges);
}

}  // namespace roadtest
