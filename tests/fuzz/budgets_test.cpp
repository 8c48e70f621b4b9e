#include "roadtest/fuzz/budgets.hpp"

#include <algorithm>

#include <gmock/gmock.h>

#include "roadtest/map/generators.hpp"
#include "roadtest/map/opendrive.hpp"
#include "roadtest/routing/graph_search.hpp"
#include "roadtest/runner/town.hpp"
#include "support/command.hpp"
#include "support/files.hpp"

namespace roadtest {
namespace {

using testing::HasSubstr;

class FuzzBudgets : public testing::Test {
 protected:
  /// Fuzzes with `faulty` wrapped around the real planners, to inject a bug.
  BudgetFuzzResult fuzz(const std::function<QueryAnswer(const Searcher&, BudgetQuery)>& faulty,
                        unsigned jobs = 0) {
    const auto make_searcher = [&](const TownView& view) -> Searcher {
      return [&, own = builtin_searcher(view)](const BudgetQuery& query) { return faulty(own, query); };
    };
    return fuzz_budgets(town, {.runs = 1200, .jobs = jobs, .make_searcher = make_searcher});
  }

  static BudgetFinding finding(const BudgetFuzzResult& result, QueryKind kind, BudgetRule rule) {
    for (const BudgetFinding& one : result.findings) {
      if (one.query.kind == kind && one.rule == rule) return one;
    }
    ADD_FAILURE() << describe(result);
    return {};
  }

  Town town{parse_opendrive(to_opendrive(GridOptions{.block_size = 50, .lanes = 2}))};
};

TEST_F(FuzzBudgets, FindsNothingInThePlannersAndMeetsEveryOutcome) {
  const auto correct = [](const Searcher& own, const BudgetQuery& query) { return own(query); };
  const BudgetFuzzResult result = fuzz(correct, 1);
  EXPECT_TRUE(result.findings.empty()) << describe(result);
  EXPECT_EQ(result.runs(), 1200);
  for (const BudgetStatistics& totals : result.statistics) {
    EXPECT_GT(totals.by_status[index_of(SearchStatus::success)], 0);
    EXPECT_GT(totals.by_status[index_of(SearchStatus::exhausted)], 0);
  }
  EXPECT_GT(result.statistics[index_of(QueryKind::walk)].by_status[index_of(SearchStatus::truncated)], 0);
  EXPECT_EQ(fuzz(correct, 4), result);
}

TEST_F(FuzzBudgets, ALimitOffByOneShrinksToThatLimitAloneAtZero) {
  const BudgetFuzzResult result = fuzz([](const Searcher& own, BudgetQuery query) {
    ++query.budget.pops;
    return own(query);
  });
  for (const QueryKind kind : {QueryKind::search, QueryKind::route, QueryKind::walk}) {
    const BudgetQuery simplest = finding(result, kind, BudgetRule::within_limits).query;
    EXPECT_EQ(simplest.budget, (SearchBudget{no_limit, no_limit, no_limit, 0, no_limit}));
    EXPECT_EQ(builtin_searcher(town)({.kind = kind, .from = simplest.from, .to = simplest.to}).report.popped,
              1);
  }
}

TEST_F(FuzzBudgets, FindsExhaustionReportedAsUnreachable) {
  const BudgetFuzzResult result = fuzz([](const Searcher& own, const BudgetQuery& query) {
    QueryAnswer answer = own(query);
    if (answer.report.limit == SearchLimit::queue) answer.report.status = SearchStatus::unreachable;
    return answer;
  });
  EXPECT_THAT(finding(result, QueryKind::route, BudgetRule::exact_limits).message,
              HasSubstr("expected exhausted"));
}

TEST_F(FuzzBudgets, FindsACostThatIsNotTheOracles) {
  const BudgetFuzzResult result = fuzz([](const Searcher& own, const BudgetQuery& query) {
    QueryAnswer answer = own(query);
    answer.cost *= 1.2;
    return answer;
  });
  EXPECT_EQ(finding(result, QueryKind::route, BudgetRule::least_cost).query.budget, unbounded_budget);
  EXPECT_EQ(finding(result, QueryKind::walk, BudgetRule::least_cost).query.budget, unbounded_budget);
}

TEST_F(FuzzBudgets, AWrongTieShrinksToAShortSearch) {
  // With the graph's nodes numbered in reverse, the search breaks ties toward the higher node.
  RouteGraph mirrored = town.route_graph(2);
  const auto mirror = [&](RouteNodeId id) {
    return id_at<RouteNodeId>(mirrored.nodes.size() - 1 - index_of(id));
  };
  std::ranges::reverse(mirrored.nodes);
  for (RouteNode& node : mirrored.nodes) {
    for (RouteEdge& edge : node.edges) edge.to = mirror(edge.to);
  }
  for (RouteLane& lane : mirrored.lanes) {
    if (lane.piece) lane.piece = RoutePiece{mirror(lane.piece->entry), mirror(lane.piece->exit)};
  }
  const auto lane_at = [&](Vec3 point) { return town.map().nearest(point)->waypoint.lane; };
  const BudgetFuzzResult result = fuzz([&](const Searcher& own, const BudgetQuery& query) {
    if (query.kind != QueryKind::search) return own(query);
    const GraphPath path =
        GraphSearch(mirrored).between_pieces(lane_at(query.from), lane_at(query.to), query.budget);
    QueryAnswer answer{.report = path.report, .cost = static_cast<double>(path.cost)};
    for (const RouteNodeId node : path.nodes) answer.path.push_back(static_cast<std::int64_t>(mirror(node)));
    return answer;
  });
  const BudgetQuery simplest = finding(result, QueryKind::search, BudgetRule::partial_path).query;
  EXPECT_LT(builtin_searcher(town)(simplest).report.popped, 10);
  EXPECT_THAT(test::roadtest({"map", "query", "town"}, to_json_line(simplest)).out, HasSubstr("status"));
}

TEST_F(FuzzBudgets, FindsAnotherPathOfTheSameCost) {
  const BudgetFuzzResult result = fuzz([](const Searcher& own, const BudgetQuery& query) {
    QueryAnswer answer = own(query);
    if (answer.path.size() > 3) std::swap(answer.path[1], answer.path[2]);
    return answer;
  });
  EXPECT_EQ(finding(result, QueryKind::search, BudgetRule::ties).query.budget, unbounded_budget);
}

TEST(FuzzBudgetsCommand, ReportsTheHeadroomAndRefusesNoRuns) {
  const test::Ran ran = test::roadtest({"fuzz", "budgets", "{street: {}}", "--runs", "90"});
  EXPECT_EQ(ran.status, 0);
  EXPECT_THAT(ran.out, testing::ContainsRegex("route +nodes +[0-9]+ +4096 +[0-9.]+x"));
  EXPECT_THAT(ran.out, HasSubstr("0 findings in 90 runs"));
  EXPECT_EQ(test::roadtest({"fuzz", "budgets", "town", "--runs", "0"}).status, 2);
}

using ReferenceBudgets = test::NeedsReferenceData;

TEST_F(ReferenceBudgets, SoakFindsNothingOnCarlasTowns) {
  for (const std::string name : {"Town01", "Town02", "Town03", "Town04", "Town05", "Town10HD"}) {
    const Town town(load_opendrive(test::reference_dir() / "maps/carla" / (name + ".xodr")));
    const BudgetFuzzResult result = fuzz_budgets(town, {.runs = 1200});
    EXPECT_TRUE(result.findings.empty()) << name << "\n" << describe(result);
  }
}

}  // namespace
}  // namespace roadtest
