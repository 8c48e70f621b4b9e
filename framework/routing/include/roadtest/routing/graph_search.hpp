#pragma once

#include <cstdint>
#include <memory>
#include <vector>

#include "roadtest/model/quirks.hpp"
#include "roadtest/model/route_graph.hpp"
#include "roadtest/model/search_report.hpp"

namespace roadtest {

/// The result of one search over CARLA's route graph.
struct GraphPath {
  SearchReport report;
  /// The path to the goal, or to the last settled node if the budget ran out. Empty if the goal is
  /// unreachable.
  std::vector<RouteNodeId> nodes;
  std::int64_t cost = 0;  ///< The cost of `nodes`, excluding the destination lane.

  bool operator==(const GraphPath&) const = default;
};

/// Searches CARLA's route graph, whose paths are not always drivable; RoutePlanner returns drivable routes.
/// The object owns scratch space, so give each thread its own.
///
/// Both searches throw InputError for a negative limit, and std::overflow_error if the least cost does not
/// fit in 64 bits. The only quirk that they use is `astar`.
class GraphSearch {
 public:
  /// The graph must outlive the search. Throws InputError if an edge has a negative cost or an unknown
  /// target.
  explicit GraphSearch(const RouteGraph& graph);
  GraphSearch(GraphSearch&&) noexcept;
  GraphSearch& operator=(GraphSearch&&) noexcept;
  ~GraphSearch();

  /// Throws InputError for a node that the graph does not have.
  GraphPath between_nodes(RouteNodeId from, RouteNodeId to, const SearchBudget& budget = {},
                          const Quirks& quirks = {});

  /// Searches from the entry node of lane `from` to that of lane `to`. On success, the exit node of `to` is
  /// appended.
  GraphPath between_pieces(LaneId from, LaneId to, const SearchBudget& budget = {},
                           const Quirks& quirks = {});

 private:
  struct Scratch;

  const RouteGraph* graph_;
  std::unique_ptr<Scratch> scratch_;
};

}  // namespace roadtest
