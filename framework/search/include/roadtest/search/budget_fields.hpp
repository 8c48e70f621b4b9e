#pragma once

#include <array>
#include <cstdint>

#include "roadtest/model/search_report.hpp"

namespace roadtest {

/// A search limit, with its member in SearchBudget and its counter in SearchReport.
struct BudgetField {
  SearchLimit limit;
  std::int64_t SearchBudget::* allowed;
  std::int64_t SearchReport::* spent;
};

/// Indexed by SearchLimit.
inline constexpr std::array<BudgetField, 5> budget_fields{{
    {SearchLimit::nodes, &SearchBudget::nodes, &SearchReport::discovered},
    {SearchLimit::expansions, &SearchBudget::expansions, &SearchReport::expanded},
    {SearchLimit::queue, &SearchBudget::queue, &SearchReport::queue_peak},
    {SearchLimit::pops, &SearchBudget::pops, &SearchReport::popped},
    {SearchLimit::edges, &SearchBudget::edges, &SearchReport::examined},
}};

/// The smallest budget with which a search still produces this report.
constexpr SearchBudget budget_spent(const SearchReport& report) {
  return {report.discovered, report.expanded, report.queue_peak, report.popped, report.examined};
}

}  // namespace roadtest
