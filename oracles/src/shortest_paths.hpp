#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "roadtest/oracles/routes.hpp"

namespace roadtest {

/// The way to or from one vertex. The cost is not negative.
struct CostedVertex {
  std::size_t vertex = 0;
  std::int64_t cost = 0;
};

/// By vertex, the arcs that leave it.
using Digraph = std::vector<std::vector<CostedVertex>>;

/// Least costs over a directed graph, by one of the oracles.
class ShortestPaths {
 public:
  virtual ~ShortestPaths() = default;

  /// From a start outside the graph, by one of the `ways_in`, to a goal outside it, by one of the `ways_out`.
  /// Nothing when there is no path. Throws std::overflow_error for a least cost past 64 bits.
  virtual std::optional<std::int64_t> least(std::span<const CostedVertex> ways_in,
                                            std::span<const CostedVertex> ways_out) const = 0;
};

/// Throws InputError for a graph too large for Floyd-Warshall.
std::unique_ptr<ShortestPaths> shortest_paths(const Digraph& graph, RouteOracle oracle);

}  // namespace roadtest
