#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "roadtest/model/expectation.hpp"
#include "roadtest/model/route.hpp"

namespace roadtest {

/// The actor's first search, for a route or for a walk, ended so.
struct ExpectRoute {
  std::string actor;                   ///< `all` is every actor that planned.
  std::optional<SearchStatus> status;  ///< By default `exhausted` when there is a `limit`, else `success`.
  std::optional<SearchLimit> limit;
  std::optional<std::vector<RoadOption>> turns;  ///< Left, right or straight.
  std::optional<double> max_length;
};

enum class RouteOracle : std::uint8_t { dijkstra, floyd_warshall };

/// Each route that the actor planned can be driven and costs the least, and each "unreachable" is true.
/// A search that ran out of budget fails.
struct RouteOptimal {
  std::string actor;  ///< `all` is every actor that planned.
  RouteOracle oracle = RouteOracle::dijkstra;
};

/// Both fail for an actor that never planned, and throw InputError for a source that records no plans.
std::unique_ptr<Expectation> expect(const ExpectRoute& options, const Setting& setting);
std::unique_ptr<Expectation> expect(const RouteOptimal& options, const Setting& setting);

/// The least cost of any route that can be driven between two waypoints, or nothing when there is none.
std::optional<std::int64_t> least_route_cost(const Map& map, const RouteGraph& graph, Waypoint from,
                                             Waypoint to, RouteOracle oracle = RouteOracle::dijkstra);

/// The lanes of one such route, by Dijkstra; empty when there is none.
std::vector<LaneId> cheapest_lanes(const Map& map, const RouteGraph& graph, Waypoint from, Waypoint to);

/// Why a successful route cannot be driven, judged from the map alone; or nothing.
std::optional<std::string> why_undrivable(const Map& map, const Route& route);

}  // namespace roadtest
