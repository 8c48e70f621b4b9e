#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "roadtest/oracles/routes.hpp"

namespace roadtest {

/// A vertex, and the non-negative cost of an arc to or from it.
struct CostedVertex {
  std::size_t vertex = 0;
  std::int64_t cost = 0;
};

/// By vertex, the arcs that leave it.
using Digraph = std::vector<std::vector<CostedVertex>>;

/// Least path costs in a directed graph, by Dijkstra's algorithm or Floyd-Warshall.
class ShortestPaths {
 public:
  virtual ~ShortestPaths() = default;

  /// The least cost from any of `starts` to any of `goals`, including the costs of those two ends. Returns
  /// nothing if there is no path. Throws std::overflow_error for a cost past 64 bits.
  virtual std::optional<std::int64_t> least(std::span<const CostedVertex> starts,
                                            std::span<const CostedVertex> goals) const = 0;
};

/// Throws InputError for a graph too large for Floyd-Warshall.
std::unique_ptr<ShortestPaths> shortest_paths(const Digraph& graph, RouteOracle oracle);

}  // namespace roadtest
