#pragma once

#include <algorithm>
#include <cmath>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <stdexcept>
#include <variant>
#include <vector>

#include "roadtest/model/search_report.hpp"
#include "roadtest/search/min_heap.hpp"
#include "roadtest/search/record_table.hpp"

namespace roadtest {

/// Throws InputError, naming the limit, if any limit of the budget is negative.
void check_budget(const SearchBudget& budget);

/// Truncates a path to `max_size` nodes and records that in the report: a success becomes `truncated`.
template <class Node>
void truncate_path(std::vector<Node>& path, std::size_t max_size, SearchReport& report) {
  if (path.size() <= max_size) return;
  path.resize(max_size);
  report.output_truncated = true;
  if (report.status == SearchStatus::success) report.status = SearchStatus::truncated;
}

/// A node as reached by one path, with that path's cost (a label, in shortest-path terms).
template <class Cost, class State = std::monostate>
struct Visit {
  std::int64_t node = 0;
  Cost cost{};                          ///< The cost from the start (g). It never decreases along a path.
  Cost estimate{};                      ///< The heuristic (h). If it is always 0, the search is Dijkstra's.
  [[no_unique_address]] State state{};  ///< Extra data that later costs depend on, such as an entry point.
};

/// A graph to search. `follow` returns the visit that an edge leads to, or nothing for a forbidden edge.
template <class Space, class Visit>
concept SearchSpace = requires(Space& space, const Visit& visit) {
  { space.is_goal(visit) } -> std::convertible_to<bool>;
  { space.follow(visit, *space.edges(visit).begin()) } -> std::convertible_to<std::optional<Visit>>;
};

/// Where the returned path ends if the search did not reach its goal.
enum class PartialPath : std::uint8_t {
  last_settled,  ///< At the last node taken from the queue; an empty path if none was.
  /// At the node with the least heuristic. A tie keeps the earlier node.
  least_estimate,
};

/// A* with a budget and exact operation counts. Nodes are expanded in order of cost + estimate, and ties go
/// to the lower node. Only a strictly cheaper visit replaces a node's record, and reopens a closed node.
///
/// The object is scratch space that is reused between searches, so give each thread its own. A search's
/// result never depends on an earlier search.
template <class Cost, class State = std::monostate>
class BestFirstSearch {
 public:
  using Visit = roadtest::Visit<Cost, State>;

  /// Searches until the goal is reached, the queue is empty, or the next operation would exceed a limit.
  /// Throws InputError for a negative limit, and std::domain_error for a NaN score.
  template <SearchSpace<Visit> Space>
  SearchReport run(Space&& space, const Visit& start, const SearchBudget& budget) {
    check_budget(budget);
    reset(budget);
    bool searching = relax(start, none);
    while (searching && !queue_.empty()) searching = pop_next(space);
    return report_;
  }

  /// The path that the last search found. If the search failed, `partial` chooses where the path ends.
  std::vector<Visit> path(PartialPath partial = PartialPath::last_settled) const {
    const bool to_best = report_.status != SearchStatus::success && partial == PartialPath::least_estimate;
    std::vector<Visit> visits;
    for (auto index = to_best ? best_ : last_settled_; index != none; index = records_[index].parent) {
      visits.push_back(records_[index]);
    }
    std::ranges::reverse(visits);
    return visits;
  }

 private:
  struct Record : Visit {
    std::uint32_t parent = 0;
    bool closed = false;
  };

  struct Entry {
    Cost score{};
    std::int64_t node = 0;
    std::uint32_t record = 0;

    bool operator<(const Entry& other) const {
      return score == other.score ? node < other.node : score < other.score;
    }
  };

  static constexpr std::uint32_t none = RecordTable<Record>::none;

  static Cost score_of(const Visit& visit) {
    const Cost score = visit.cost + visit.estimate;
    if constexpr (std::floating_point<Cost>) {
      if (std::isnan(score)) throw std::domain_error("a search score is not a number");
    }
    return score;
  }

  void reset(const SearchBudget& budget) {
    budget_ = budget;
    report_ = {};
    records_.clear();
    queue_.clear();
    last_settled_ = best_ = none;
  }

  // Each function below returns true if the search continues.

  template <class Space>
  bool pop_next(Space& space) {
    if (report_.popped == budget_.pops) return stop_at_limit(SearchLimit::pops);
    ++report_.popped;
    const Entry entry = queue_.pop();
    Record& record = records_[entry.record];
    if (record.closed || entry.score != score_of(record)) {
      ++report_.stale;
      return true;
    }
    record.closed = true;
    last_settled_ = entry.record;
    if (!space.is_goal(static_cast<const Visit&>(record))) return expand(space, entry.record);
    report_.status = SearchStatus::success;
    return false;
  }

  template <class Space>
  bool expand(Space& space, std::uint32_t index) {
    if (report_.expanded == budget_.expansions) return stop_at_limit(SearchLimit::expansions);
    ++report_.expanded;
    const Visit from = static_cast<const Visit&>(records_[index]);  // A copy, as the records may move.
    for (const auto& edge : space.edges(from)) {
      if (report_.examined == budget_.edges) return stop_at_limit(SearchLimit::edges);
      ++report_.examined;
      const std::optional<Visit> next = space.follow(from, edge);
      if (next && !relax(*next, index)) return false;
    }
    return true;
  }

  bool relax(const Visit& visit, std::uint32_t parent) {
    const Cost score = score_of(visit);
    std::uint32_t index = records_.find(visit.node);
    if (index != none && !(visit.cost < records_[index].cost)) return true;
    if (index == none && report_.discovered == budget_.nodes) return stop_at_limit(SearchLimit::nodes);
    if (std::ssize(queue_) == budget_.queue) return stop_at_limit(SearchLimit::queue);

    if (index == none) {
      ++report_.discovered;
      index = records_.add({visit, parent});
    } else {
      if (records_[index].closed) ++report_.reopened;
      records_[index] = {visit, parent};
    }
    queue_.push({score, visit.node, index});
    report_.queue_peak = std::max<std::int64_t>(report_.queue_peak, std::ssize(queue_));
    if (best_ == none || visit.estimate < records_[best_].estimate) best_ = index;
    return true;
  }

  bool stop_at_limit(SearchLimit limit) {
    report_.status = SearchStatus::exhausted;
    report_.limit = limit;
    return false;
  }

  SearchBudget budget_;
  SearchReport report_;
  RecordTable<Record> records_;
  MinHeap<Entry> queue_;
  std::uint32_t last_settled_ = none;
  std::uint32_t best_ = none;
};

}  // namespace roadtest
