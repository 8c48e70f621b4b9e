#pragma once

#include <compare>
#include <cstdint>
#include <optional>
#include <vector>

#include "roadtest/map/map.hpp"
#include "roadtest/model/route_graph.hpp"
#include "roadtest/search/best_first.hpp"
#include "roadtest/search/exact_cost.hpp"

namespace roadtest {

/// One lane of a path, and how the path came onto it.
struct LaneStep {
  LaneId lane{};
  std::optional<Side> change;  ///< Nothing for the start and for a link.
};

struct LanePath {
  SearchReport report;
  std::vector<LaneStep> steps;  ///< To the goal, or to the last settled lane; empty when unreachable.
  std::int64_t cost = 0;        ///< Of a success.
};

/// Samples decide. Lane changes are free, so they only choose among routes of equal samples.
struct LaneCost {
  ExactCost samples;
  std::int64_t bother = 0;  ///< Of the lane changes.

  friend LaneCost operator+(LaneCost a, LaneCost b) { return {a.samples + b.samples, a.bother + b.bother}; }
  auto operator<=>(const LaneCost&) const = default;
};

/// A vehicle on a lane, as early as it can be there. Within one lane section only changes to one side are of
/// use, so the lane, `changes` and `in_first_section` fix `progress`, and together they are a search node.
struct LaneState {
  LaneId lane{};
  int changes = 0;  ///< Made in this section; positive to the right.
  bool in_first_section = false;
  double progress = 0;
  std::int64_t link_cost = 0;  ///< Paid for the lane before.
};

/// Searches the lanes that can be driven. It is scratch space.
class LaneSearch {
 public:
  LanePath run(const Map& map, const RouteGraph& graph, Waypoint from, Waypoint to,
               const SearchBudget& budget, bool astar);

  /// A link to take, or else a side to change to.
  struct Move {
    const RouteLink* link = nullptr;
    Side side = Side::left;
  };

 private:
  BestFirstSearch<LaneCost, LaneState> dijkstra_;
  BestFirstSearch<double, LaneState> astar_;
  std::vector<Move> moves_;
};

}  // namespace roadtest
