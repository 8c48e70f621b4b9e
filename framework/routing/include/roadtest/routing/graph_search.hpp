#pragma once

#include <cstdint>
#include <memory>
#include <vector>

#include "roadtest/model/quirks.hpp"
#include "roadtest/model/route_graph.hpp"
#include "roadtest/model/search_report.hpp"

namespace roadtest {

/// The outcome of one search over CARLA's graph.
struct GraphPath {
  SearchReport report;
  /// From the start to the goal; to the last settled node when exhausted; empty when unreachable.
  std::vector<RouteNodeId> nodes;
  std::int64_t cost = 0;  ///< Of `nodes`, without a destination piece.

  bool operator==(const GraphPath&) const = default;
};

/// Searches CARLA's graph, whose paths cannot always be driven: RoutePlanner gives those that can.
/// It owns scratch space, so give each thread its own.
///
/// Both searches throw InputError for a negative limit, and std::overflow_error when the least cost is past
/// 64 bits. Of the quirks, only `astar` matters.
class GraphSearch {
 public:
  /// The graph must outlive the search. Throws InputError for an edge of negative cost or to no node.
  explicit GraphSearch(const RouteGraph& graph);
  GraphSearch(GraphSearch&&) noexcept;
  GraphSearch& operator=(GraphSearch&&) noexcept;
  ~GraphSearch();

  /// Throws InputError for a node that the graph does not have.
  GraphPath between_nodes(RouteNodeId from, RouteNodeId to, const SearchBudget& budget = {},
                          const Quirks& quirks = {});

  /// From the entry of one lane's piece to the entry of the other's. A success ends with that piece's exit.
  GraphPath between_pieces(LaneId from, LaneId to, const SearchBudget& budget = {},
                           const Quirks& quirks = {});

 private:
  struct Scratch;

  const RouteGraph* graph_;
  std::unique_ptr<Scratch> scratch_;
};

}  // namespace roadtest
