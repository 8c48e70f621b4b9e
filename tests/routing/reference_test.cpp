#include <algorithm>
#include <array>
#include <fstream>
#include <map>
#include <sstream>

#include <gtest/gtest.h>
#include <nlohmann/json.hpp>

#include "planner_checks.hpp"
#include "roadtest/base/text.hpp"
#include "roadtest/map/opendrive.hpp"
#include "roadtest/oracles/routes.hpp"
#include "roadtest/routing/graph_search.hpp"
#include "roadtest/routing/route_planner.hpp"
#include "support/files.hpp"
#include "support/routing_town.hpp"

namespace roadtest {
namespace {

using nlohmann::json;
using test::reference_dir;
using test::RoutingTown;
using Row = std::map<std::string, std::string>;

std::vector<Row> read_csv(const std::filesystem::path& file) {
  const auto cells = [](const std::string& line) {
    std::vector<std::string> result;
    std::istringstream stream(line);
    for (std::string cell; std::getline(stream, cell, ',');) result.emplace_back(trimmed(cell));
    return result;
  };
  std::ifstream stream(file);
  std::string line;
  std::getline(stream, line);
  const std::vector<std::string> names = cells(line);
  std::vector<Row> rows;
  while (std::getline(stream, line)) {
    Row& row = rows.emplace_back();
    for (const std::string& cell : cells(line)) row.emplace(names.at(row.size()), cell);
  }
  return rows;
}

Waypoint nearest(const Map& map, const json& point) {
  return map.nearest({point[0], point[1], point[2]})->waypoint;
}

std::string carla_name(RoadOption option) {
  return std::array{"LEFT", "RIGHT", "STRAIGHT", "LANEFOLLOW", "CHANGELANELEFT", "CHANGELANERIGHT"}.at(
      index_of(option));
}

/// How many of a town's 200 routes fall into each kind. docs/fidelity.md has the same table.
struct Counts {
  /// Indexed by PathFault: routes with the least cost of CARLA's graph, and then dearer routes by cause.
  std::array<int, 3> by_fault;
  int turns_that_carla_omits;  ///< On its 200 cheapest paths and its 200 A* paths.
  int same_astar_cost;
};

class ReferenceRoutes : public test::NeedsReferenceData, public testing::WithParamInterface<std::string> {
 protected:
  static RoutingTown load() {
    return RoutingTown(load_opendrive(reference_dir() / "maps/carla" / (GetParam() + ".xodr")));
  }
  static std::filesystem::path file(std::string_view name) {
    return reference_dir() / "reference" / GetParam() / name;
  }
  static Counts expected() {
    const std::map<std::string, Counts> towns{
        {"Town01", {{198, 2, 0}, 0, 195}},   {"Town02", {{197, 3, 0}, 0, 194}},
        {"Town03", {{153, 2, 45}, 33, 143}}, {"Town04", {{189, 7, 4}, 0, 181}},
        {"Town05", {{140, 9, 51}, 9, 144}},  {"Town10HD", {{195, 3, 2}, 0, 147}}};
    return towns.at(GetParam());
  }
  static std::vector<json> routes() {
    std::vector<json> result;
    std::ifstream stream(file("routes.jsonl"));
    for (std::string line; std::getline(stream, line);) result.push_back(json::parse(line));
    EXPECT_EQ(result.size(), 200U);
    return result;
  }
};

/// The position of the node at the "from" or "to" end of a row of `graph.csv`.
Vec3 position_of(const Row& row, const std::string& end) {
  return {std::stod(row.at(end + "_x")), std::stod(row.at(end + "_y")), std::stod(row.at(end + "_z"))};
}

const RouteEdge* find_edge(const RouteGraph& graph, const Row& row) {
  const auto from = std::ranges::find(graph.nodes, position_of(row, "from"), &RouteNode::position);
  if (from == graph.nodes.end()) return nullptr;
  for (const RouteEdge& edge : from->edges) {
    if (graph.node(edge.to).position == position_of(row, "to")) return &edge;
  }
  return nullptr;
}

/// True if the graph has the row's edge, allowing for rounding: 1 m along each axis, and one sample.
bool has_similar_edge(const RouteGraph& graph, const Row& row) {
  const Vec3 from = position_of(row, "from");
  const Vec3 to = position_of(row, "to");
  for (const RouteNode& node : graph.nodes) {
    for (const RouteEdge& edge : node.edges) {
      if (distance(node.position, from) < 2 && distance(graph.node(edge.to).position, to) < 2 &&
          std::abs(edge.cost - std::stoi(row.at("weight"))) <= 1)
        return true;
    }
  }
  return false;
}

TEST_P(ReferenceRoutes, TheGraphIsCarlas) {
  const RoutingTown town = load();
  const RouteGraph& graph = town.route_graph(2);
  const json counts = json::parse(std::ifstream(file("summary.json")))["route_graph"];
  double edges = 0;
  for (const RouteNode& node : graph.nodes) edges += static_cast<double>(node.edges.size());
  EXPECT_NEAR(static_cast<double>(graph.nodes.size()), counts["nodes"].get<double>(), 1);
  EXPECT_NEAR(edges, counts["edges"].get<double>(), 3);
  EXPECT_EQ(graph.loose_ends.size(), counts["loose_ends"].get<std::size_t>());

  for (const Row& row : read_csv(file("graph.csv"))) {
    SCOPED_TRACE(row.at("from_id") + " to " + row.at("to_id"));
    if (row.at("stable") != "1") {
      // CARLA's hash order decides whether it has this one lane-change edge, which our graph lacks.
      const bool depends_on_order =
          GetParam() == "Town05" && row.at("from_id") == "400" && row.at("to_id") == "41";
      EXPECT_EQ(has_similar_edge(graph, row), !depends_on_order);
      continue;
    }
    const RouteEdge* edge = find_edge(graph, row);
    EXPECT_NE(edge, nullptr);
    if (edge == nullptr) continue;
    EXPECT_EQ(edge->cost, std::stoi(row.at("weight")));
    EXPECT_EQ(carla_name(edge->option), row.at("type"));
    if (row.at("pieces") != "1") continue;
    const Lane& lane = town.map().lane(edge->lane);
    EXPECT_EQ(town.map().road(lane.road).id, row.at("road"));
    EXPECT_EQ(lane.number, std::stoi(row.at("lane")));
  }
}

const RouteEdge& edge_between(const RouteGraph& graph, RouteNodeId from, RouteNodeId to) {
  return *std::ranges::find(graph.node(from).edges, to, &RouteEdge::to);
}

/// The `[road, lane]` of each piece on a path, with repeats merged.
json lanes_along(const Map& map, const RouteGraph& graph, std::span<const RouteNodeId> nodes) {
  json lanes = json::array();
  for (std::size_t i = 1; i < nodes.size(); ++i) {
    const RouteEdge& edge = edge_between(graph, nodes[i - 1], nodes[i]);
    const Lane& lane = map.lane(edge.lane);
    const json pair = {std::stoi(map.road(lane.road).id), lane.number};
    if (edge.option == RoadOption::lane_follow && (lanes.empty() || lanes.back() != pair))
      lanes.push_back(pair);
  }
  return lanes;
}

/// CARLA's own graph, with the nodes of `graph.csv`.
RouteGraph carlas_graph(const std::vector<Row>& rows) {
  RouteGraph graph;
  const auto node = [&](const Row& row, const std::string& end) {
    const std::size_t id = std::stoul(row.at(end + "_id"));
    if (id >= graph.nodes.size()) graph.nodes.resize(id + 1);
    graph.nodes[id].position = position_of(row, end);
    return id;
  };
  for (const Row& row : rows) {
    if (row.at("to_id").starts_with('-')) continue;  // No path passes through a loose end.
    const auto to = id_at<RouteNodeId>(node(row, "to"));
    const std::size_t from = node(row, "from");
    graph.nodes[from].edges.push_back({.to = to, .cost = std::stoi(row.at("weight"))});
  }
  return graph;
}

TEST_P(ReferenceRoutes, OnCarlasOwnGraphEachSearchHasExactlyCarlasCost) {
  const RoutingTown town = load();
  const RouteGraph& ours = town.route_graph(2);
  const RouteGraph carlas = carlas_graph(read_csv(file("graph.csv")));
  // Rounding can put a node of the two graphs 1 m apart.
  const auto entry_node = [&](const json& point) {
    const Vec3 entry = ours.node(ours.lane(nearest(town.map(), point).lane).piece->entry).position;
    const auto node = std::ranges::min_element(
        carlas.nodes, {}, [&](const RouteNode& each) { return distance(each.position, entry); });
    return id_at<RouteNodeId>(node - carlas.nodes.begin());
  };
  GraphSearch search(carlas);
  for (const json& want : routes()) {
    SCOPED_TRACE(want["id"].dump());
    const RouteNodeId from = entry_node(want["from"]);
    const RouteNodeId to = entry_node(want["to"]);
    EXPECT_EQ(search.between_nodes(from, to).cost, want["min_cost"]);
    EXPECT_EQ(search.between_nodes(from, to, {}, {.astar = true}).cost, want["astar_cost"]);
  }
}

// Our graph is built in double precision, so an edge at a rounding limit can cost one sample more or less.
TEST_P(ReferenceRoutes, TheGraphSearchHasCarlasCostsAndLanes) {
  const RoutingTown town = load();
  const Map& map = town.map();
  GraphSearch search(town.route_graph(2));
  for (const json& want : routes()) {
    SCOPED_TRACE(want["id"].dump());
    const LaneId from = nearest(map, want["from"]).lane;
    const LaneId to = nearest(map, want["to"]).lane;
    const GraphPath path = search.between_pieces(from, to);
    EXPECT_LE(std::abs(path.cost - want["min_cost"].get<int>()), want["stable"] == true ? 0 : 4);
    // The flag `stable` covers only the cheapest path, and A* may take another.
    const GraphPath astar = search.between_pieces(from, to, {}, {.astar = true});
    EXPECT_LE(std::abs(astar.cost - want["astar_cost"].get<int>()), 4);
    if (want["path_stable"] != true) continue;
    EXPECT_EQ(lanes_along(map, town.route_graph(2), path.nodes), want["min_path"]["lanes"]);
  }
}

/// Why a vehicle cannot drive a path of CARLA's graph from a route's start to its goal.
enum class PathFault : std::uint8_t {
  none,
  goal_behind,  ///< The path reaches the goal's lane only after the goal.
  lane_change,  ///< The path changes lane, or jumps a short road, where the map does not allow it.
};

/// The lanes that a vehicle can be on at one node, each with its earliest progress.
using LanesAtNode = std::map<LaneId, double>;

/// Adds the lanes that start at `node` and are one link or one lane change away from `from`.
void add_moves(const TownView& town, const LanesAtNode& from, RouteNodeId node, LanesAtNode& reached) {
  const RouteGraph& graph = town.route_graph(2);
  const auto reach = [&](LaneId lane, double progress) {
    if (!graph.lane(lane).piece || graph.lane(lane).piece->entry != node) return;
    double& earliest = reached.try_emplace(lane, progress).first->second;
    earliest = std::min(earliest, progress);
  };
  for (const auto& [id, progress] : from) {
    const Lane& lane = town.map().lane(id);
    for (const LaneId next : lane.successors) reach(next, 0);
    for (const Side side : {Side::left, Side::right}) {
      for (const Stretch& stretch : graph.lane(id).changes(side)) {
        const double end = std::max(stretch.from, progress) + shortest_lane_change;
        if (end <= stretch.to) reach(*(side == Side::left ? lane.left : lane.right), end);
      }
    }
  }
}

/// Follows a path of CARLA's graph over the map's lanes, and returns the first reason that a vehicle could
/// not.
PathFault fault_of(const TownView& town, const GraphPath& path, Waypoint from, Waypoint to) {
  const auto progress = [&](Waypoint at) { return town.map().lane(at.lane).progress(at.s); };
  LanesAtNode lanes{{from.lane, progress(from)}};
  for (std::size_t i = 1; i + 1 < path.nodes.size(); ++i) {
    LanesAtNode next;
    add_moves(town, lanes, path.nodes[i], next);
    // Both ends of a very short lane round to one node, so several lanes in a row can start there.
    for (LanesAtNode before; before != next;) add_moves(town, before = next, path.nodes[i], next);
    if (next.empty()) {
      EXPECT_NE(edge_between(town.route_graph(2), path.nodes[i - 1], path.nodes[i]).option,
                RoadOption::lane_follow);
      return PathFault::lane_change;
    }
    lanes = next;
  }
  return lanes.at(to.lane) <= progress(to) ? PathFault::none : PathFault::goal_behind;
}

TEST_P(ReferenceRoutes, EachRouteHasCarlasLeastCostUnlessThatPathCannotBeDriven) {
  const RoutingTown town = load();
  const Map& map = town.map();
  const LeastRouteCosts least(map, town.route_graph(2), RouteOracle::dijkstra);
  RoutePlanner planner(town);
  GraphSearch search(town.route_graph(2));
  std::array<int, 3> counts{};
  for (const json& want : routes()) {
    SCOPED_TRACE(want["id"].dump());
    const Route route = planner.plan(nearest(map, want["from"]), nearest(map, want["to"]));
    ASSERT_EQ(route.report.status, SearchStatus::success);
    EXPECT_EQ(why_undrivable(map, route).value_or(""), "");
    EXPECT_EQ(route.cost, least.between(route.from, route.to));

    // TheGraphSearchHasCarlasCostsAndLanes compares this path's cost with CARLA's.
    const GraphPath path = search.between_pieces(route.from.lane, route.to.lane);
    const PathFault fault = fault_of(town, path, route.from, route.to);
    if (fault == PathFault::none) {
      EXPECT_EQ(route.cost, path.cost);
    } else {
      EXPECT_GE(route.cost, path.cost);
    }
    ++counts[route.cost == path.cost ? 0 : index_of(fault)];
  }
  EXPECT_EQ(counts, expected().by_fault);
}

/// The lane that a `[road, lane]` of CARLA's path names, in the first or the last lane section that it
/// drives.
LaneId lane_of(const Map& map, const json& road_and_lane, bool last_section) {
  const std::string road = road_and_lane[0].dump();
  const int number = road_and_lane[1];
  return map.waypoint(road, number, (number < 0) == last_section ? map.road(*map.find_road(road)).length : 0)
      .lane;
}

/// The cheapest route from one `[road, lane]` of CARLA's path to the start of the next one's road, on any
/// lane.
Route route_between(const Map& map, RoutePlanner& planner, const json& from, const json& to) {
  const LaneId start = lane_of(map, from, true);
  const Lane& target = map.lane(lane_of(map, to, false));
  std::optional<Route> best;
  for (const LaneId id : map.road(target.road).lanes) {
    const Lane& lane = map.lane(id);
    if (!driving_lanes.contains(lane.type) || lane.section != target.section || lane.with_s != target.with_s)
      continue;
    const Route route = planner.plan({start, map.lane(start).entry_s()}, {id, lane.entry_s()});
    if (route.report.status == SearchStatus::success && (!best || route.cost < best->cost)) best = route;
  }
  return best.value();
}

/// True if the route drives another road between its first road and its first junction.
bool has_road_before_junction(const Map& map, const Route& route) {
  const auto junction = std::ranges::find_if(
      route.legs, [&](const RouteLeg& leg) { return map.lane(leg.lane).junction.has_value(); });
  return junction != route.legs.end() && map.lane(junction[-1].lane).road != map.lane(route.from.lane).road;
}

// Routes of equal cost often take different roads, so this test drives CARLA's own roads, one junction at a
// time.
TEST_P(ReferenceRoutes, AlongCarlasRoadsEachJunctionHasCarlasTurn) {
  const RoutingTown town = load();
  const Map& map = town.map();
  RoutePlanner planner(town);
  int omitted = 0;
  for (const json& want : routes()) {
    for (const json& path : {want["min_path"], want}) {
      std::vector<json> roads;
      for (const json& lane : path["lanes"]) {
        if (!map.road(*map.find_road(lane[0].dump())).junction) roads.push_back(lane);
      }
      json turns = json::array();
      for (std::size_t i = 1; i < roads.size(); ++i) {
        if (roads[i - 1][0] == roads[i][0]) continue;
        const Route route = route_between(map, planner, roads[i - 1], roads[i]);
        // CARLA's path jumps a very short road by a lane change, and CARLA names no turn right after a lane
        // change.
        if (has_road_before_junction(map, route)) {
          ++omitted;
          continue;
        }
        for (const RoadOption turn : route.turns) turns.push_back(carla_name(turn));
      }
      EXPECT_EQ(turns, path["turns"]) << "route " << want["id"];
    }
  }
  EXPECT_EQ(omitted, expected().turns_that_carla_omits);
}

// CARLA's heuristic overestimates, so its A* depends on the order of expansion. The planner expands a fork's
// lanes one by one where CARLA expands them as one node, and so sometimes finds another path.
TEST_P(ReferenceRoutes, WithTheAstarQuirkEachRouteCanBeDrivenAndMostHaveCarlasCost) {
  const RoutingTown town = load();
  const Map& map = town.map();
  RoutePlanner dijkstra(town);
  RoutePlanner astar(town, {.quirks = {.astar = true}});
  GraphSearch search(town.route_graph(2));
  int same_cost = 0;
  for (const json& want : routes()) {
    SCOPED_TRACE(want["id"].dump());
    const Route route = astar.plan(nearest(map, want["from"]), nearest(map, want["to"]));
    ASSERT_EQ(route.report.status, SearchStatus::success);
    EXPECT_EQ(why_undrivable(map, route).value_or(""), "");
    EXPECT_GE(route.cost, dijkstra.plan(route.from, route.to).cost);
    if (route.cost == search.between_pieces(route.from.lane, route.to.lane, {}, {.astar = true}).cost)
      ++same_cost;
  }
  EXPECT_EQ(same_cost, expected().same_astar_cost);
}

INSTANTIATE_TEST_SUITE_P(Towns, ReferenceRoutes,
                         testing::Values("Town01", "Town02", "Town03", "Town04", "Town05", "Town10HD"),
                         [](const auto& town) { return town.param; });

using ReferenceMaps = test::NeedsReferenceData;

TEST_F(ReferenceMaps, EveryMapRoutesAsBothOraclesSay) {
  for (const auto& entry : std::filesystem::recursive_directory_iterator(reference_dir() / "maps")) {
    if (entry.path().extension() != ".xodr" || entry.path().filename().string().starts_with("bad_")) continue;
    EXPECT_GT(test::check_random_routes(RoutingTown(load_opendrive(entry.path())), 100), 0) << entry.path();
  }
}

TEST_F(ReferenceMaps, TheWorkedRoutesHold) {
  int count = 0;
  for (const auto& entry : std::filesystem::directory_iterator(reference_dir() / "maps/cases")) {
    if (entry.path().extension() != ".xodr") continue;
    const json answers =
        json::parse(std::ifstream(std::filesystem::path(entry).replace_extension(".expected.json")));
    if (!answers.contains("routes")) continue;
    const RoutingTown town(load_opendrive(entry.path()));
    for (const json& want : answers["routes"]) {
      SCOPED_TRACE(entry.path().stem().string() + ": " + want["note"].dump());
      const Route route =
          RoutePlanner(town).plan(nearest(town.map(), want["from"]), nearest(town.map(), want["to"]));
      ++count;
      EXPECT_EQ(name(route.report.status), want["status"].get<std::string>());
      if (!want.contains("length")) continue;
      EXPECT_GE(length(route), want["length"][0].get<double>());
      EXPECT_LE(length(route), want["length"][1].get<double>());
    }
  }
  EXPECT_GT(count, 0);
}

}  // namespace
}  // namespace roadtest
