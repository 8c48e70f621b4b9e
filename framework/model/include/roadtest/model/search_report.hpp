#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

namespace roadtest {

/// What one search may spend. The limits are independent, and 0 forbids the operation.
struct SearchBudget {
  std::int64_t nodes = 4096;       ///< Discovered.
  std::int64_t expansions = 8192;  ///< Popping the goal is not one.
  std::int64_t queue = 8192;       ///< Entries in the heap at one time.
  std::int64_t pops = 32768;       ///< Stale entries count.
  std::int64_t edges = 65536;      ///< Examined, whether or not they lead anywhere.

  bool operator==(const SearchBudget&) const = default;
};

enum class SearchStatus : std::uint8_t { success, unreachable, exhausted, truncated };
enum class SearchLimit : std::uint8_t { nodes, expansions, queue, pops, edges };

std::string_view name(SearchStatus status);
std::string_view name(SearchLimit limit);

/// How a search ended, and its exact counts.
struct SearchReport {
  SearchStatus status = SearchStatus::unreachable;
  std::optional<SearchLimit> limit;  ///< The first that ran out.
  std::int64_t discovered = 0;
  std::int64_t expanded = 0;
  std::int64_t queue_peak = 0;
  std::int64_t popped = 0;
  std::int64_t examined = 0;
  std::int64_t stale = 0;
  std::int64_t reopened = 0;
  bool output_truncated = false;

  bool operator==(const SearchReport&) const = default;
};

}  // namespace roadtest
