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

class ReferenceRoutes : public test::NeedsReferenceData, public testing::WithParamInterface<std::string> {
 protected:
  static RoutingTown load() {
    return RoutingTown(load_opendrive(reference_dir() / "maps/carla" / (GetParam() + ".xodr")));
  }
  static std::filesystem::path file(std::string_view name) {
    return reference_dir() / "reference" / GetParam() / name;
  }
  static std::vector<json> routes() {
    std::vector<json> result;
    std::ifstream stream(file("routes.jsonl"));
    for (std::string line; std::getline(stream, line);) result.push_back(json::parse(line));
    return result;
  }
};

const RouteEdge* find_edge(const RouteGraph& graph, const Row& row) {
  const auto point = [&](const std::string& end) {
    return Vec3{std::stod(row.at(end + "_x")), std::stod(row.at(end + "_y")), std::stod(row.at(end + "_z"))};
  };
  const auto from = std::ranges::find(graph.nodes, point("from"), &RouteNode::position);
  if (from == graph.nodes.end()) return nullptr;
  for (const RouteEdge& edge : from->edges) {
    if (graph.node(edge.to).position == point("to")) return &edge;
  }
  return nullptr;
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
    if (row.at("stable") != "1") continue;
    SCOPED_TRACE(row.at("from_id") + " to " + row.at("to_id"));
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

/// `[road, lane]` of each piece on a path, with repeats merged.
json lanes_along(const Map& map, const RouteGraph& graph, std::span<const RouteNodeId> nodes) {
  json lanes = json::array();
  for (std::size_t i = 1; i < nodes.size(); ++i) {
    const RouteEdge& edge = *std::ranges::find(graph.node(nodes[i - 1]).edges, nodes[i], &RouteEdge::to);
    const Lane& lane = map.lane(edge.lane);
    const json pair = {std::stoi(map.road(lane.road).id), lane.number};
    if (edge.option == RoadOption::lane_follow && (lanes.empty() || lanes.back() != pair))
      lanes.push_back(pair);
  }
  return lanes;
}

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
    // `stable` speaks of the cheapest path alone, and A* takes others.
    const GraphPath astar = search.between_pieces(from, to, {}, {.astar = true});
    EXPECT_LE(std::abs(astar.cost - want["astar_cost"].get<int>()), 4);
    if (want["path_stable"] != true) continue;
    EXPECT_EQ(lanes_along(map, town.route_graph(2), path.nodes), want["min_path"]["lanes"]);
  }
}

json turns_of(const Route& route) {
  json turns = json::array();
  for (const RoadOption turn : route.turns) turns.push_back(carla_name(turn));
  return turns;
}

TEST_P(ReferenceRoutes, EachCanBeDrivenAndOnCarlasPathHasItsCostAndTurns) {
  const RoutingTown town = load();
  const Map& map = town.map();
  RoutePlanner planner(town);
  GraphSearch search(town.route_graph(2));
  int compared = 0;
  for (const json& want : routes()) {
    SCOPED_TRACE(want["id"].dump());
    const auto [route, nodes] = planner.plan_with_nodes(nearest(map, want["from"]), nearest(map, want["to"]));
    EXPECT_EQ(why_undrivable(map, route).value_or(""), "");
    if (want["path_stable"] != true) continue;
    // CARLA's path cannot be driven when its goal is behind its start, or it changes lane without room.
    if (nodes != search.between_pieces(route.from.lane, route.to.lane).nodes) continue;
    ++compared;
    EXPECT_EQ(turns_of(route), want["min_path"]["turns"]);
    EXPECT_EQ(route.cost, want["min_cost"]);
  }
  EXPECT_GT(compared, 0);
}

std::vector<std::string> without_repeats(std::vector<std::string> roads) {
  roads.erase(std::ranges::unique(roads).begin(), roads.end());
  return roads;
}

bool same_roads(const Map& map, const Route& route, const json& lanes) {
  std::vector<std::string> ours;
  std::vector<std::string> carlas;
  for (const RouteLeg& leg : route.legs) ours.push_back(map.road(map.lane(leg.lane).road).id);
  for (const json& lane : lanes) carlas.push_back(lane[0].dump());
  return without_repeats(ours) == without_repeats(carlas);
}

TEST_P(ReferenceRoutes, WhereTheRoadsAreCarlasSoAreTheTurns) {
  const RoutingTown town = load();
  const Map& map = town.map();
  int compared = 0;
  for (const bool astar : {false, true}) {
    RoutePlanner planner(town, {.quirks = {.astar = astar}});
    for (const json& want : routes()) {
      const json& path = astar ? want : want["min_path"];
      const Route route = planner.plan(nearest(map, want["from"]), nearest(map, want["to"]));
      if (!same_roads(map, route, path["lanes"])) continue;
      ++compared;
      EXPECT_EQ(turns_of(route), path["turns"]) << want["id"];
    }
  }
  EXPECT_GT(compared, 0);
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
