#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

namespace roadtest {

/// The limits on one search. They are independent, and a limit of 0 forbids that operation.
struct SearchBudget {
  std::int64_t nodes = 4096;       ///< Nodes discovered.
  std::int64_t expansions = 8192;  ///< Nodes expanded; popping the goal does not count.
  std::int64_t queue = 8192;       ///< Entries in the heap at one time.
  std::int64_t pops = 32768;       ///< Heap pops, including stale entries.
  std::int64_t edges = 65536;      ///< Edges examined, whether or not they improve a path.

  bool operator==(const SearchBudget&) const = default;
};

enum class SearchStatus : std::uint8_t { success, unreachable, exhausted, truncated };
enum class SearchLimit : std::uint8_t { nodes, expansions, queue, pops, edges };

std::string_view name(SearchStatus status);
std::string_view name(SearchLimit limit);

/// How a search ended, and its exact operation counts.
struct SearchReport {
  SearchStatus status = SearchStatus::unreachable;
  std::optional<SearchLimit> limit;  ///< The first limit that was reached.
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
