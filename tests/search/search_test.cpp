#include <limits>
#include <map>
#include <vector>

#include <gmock/gmock.h>
#include <gtest/gtest.h>
#include <rapidcheck.h>

#include "roadtest/base/diagnostic.hpp"
#include "roadtest/search/best_first.hpp"
#include "roadtest/search/exact_cost.hpp"
#include "support/budgets.hpp"

namespace roadtest {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::ThrowsMessage;

using Search = BestFirstSearch<double>;

struct Arc {
  int to = 0;
  double cost = 0;
  bool open = true;
  double estimate = 0;  ///< The heuristic of the target node, when reached by this arc.
};

struct Graph {
  std::map<std::int64_t, std::vector<Arc>> arcs;
  int goal = 0;

  bool is_goal(const Search::Visit& visit) const { return visit.node == goal; }
  const std::vector<Arc>& edges(const Search::Visit& visit) { return arcs[visit.node]; }
  static std::optional<Search::Visit> follow(const Search::Visit& from, const Arc& arc) {
    if (!arc.open) return std::nullopt;
    return Search::Visit{arc.to, from.cost + arc.cost, arc.estimate};
  }
};

std::vector<std::int64_t> nodes(const Search& search, PartialPath partial = PartialPath::last_settled) {
  std::vector<std::int64_t> result;
  for (const auto& visit : search.path(partial)) result.push_back(visit.node);
  return result;
}

TEST(MinHeap, GivesItsEntriesInOrder) {
  EXPECT_TRUE(rc::check([](std::vector<int> values) {
    MinHeap<int> heap;
    for (const int value : values) heap.push(value);
    std::ranges::sort(values);
    for (const int value : values) RC_ASSERT(heap.pop() == value);
    RC_ASSERT(heap.empty());
  }));
}

TEST(ExactCost, IsExactToTheEndOfItsRangeAndThenSortsLast) {
  constexpr std::int64_t most = std::numeric_limits<std::int64_t>::max();
  EXPECT_EQ((ExactCost(most - 1) + ExactCost(1)).value(), most);
  const ExactCost past = ExactCost(most) + ExactCost(1);
  EXPECT_GT(past, ExactCost(most));
  EXPECT_EQ(past + past, past);
  EXPECT_THROW(past.value(), std::overflow_error);
}

TEST(Search, FromANodeToItselfNeedsOneNodeOneSlotAndOnePop) {
  Search search;
  EXPECT_EQ(search.run(Graph{}, {}, {.nodes = 1, .expansions = 0, .queue = 1, .pops = 1, .edges = 0}),
            (SearchReport{.status = SearchStatus::success, .discovered = 1, .queue_peak = 1, .popped = 1}));
  EXPECT_THAT(nodes(search), ElementsAre(0));
}

TEST(Search, AZeroLimitForbidsItsOperationBeforeAnythingGrows) {
  Search search;
  EXPECT_EQ(search.run(Graph{}, {}, {.queue = 0}),
            (SearchReport{.status = SearchStatus::exhausted, .limit = SearchLimit::queue}));
  EXPECT_EQ(search.run(Graph{}, {}, {.nodes = 0, .queue = 0}).limit, SearchLimit::nodes);
  EXPECT_THAT(nodes(search, PartialPath::least_estimate), IsEmpty());
  EXPECT_EQ(search.run(Graph{}, {}, {.pops = 0}).limit, SearchLimit::pops);
  EXPECT_THAT(nodes(search), IsEmpty());
  EXPECT_THAT(nodes(search, PartialPath::least_estimate), ElementsAre(0));
}

TEST(Search, RefusesANegativeLimitAndAScoreThatIsNotANumber) {
  Search search;
  for (const BudgetField& field : budget_fields) {
    SearchBudget budget;
    budget.*field.allowed = -1;
    EXPECT_THAT([&] { search.run(Graph{}, {}, budget); },
                ThrowsMessage<InputError>(HasSubstr(std::string(name(field.limit)))));
  }
  Graph graph{{{0, {{1, std::numeric_limits<double>::quiet_NaN()}}}}, 1};
  EXPECT_THROW(search.run(graph, {}, {}), std::domain_error);
}

TEST(Search, TakesTheLowerNodeOfEqualScoresAndKeepsTheFirstPredecessor) {
  Graph graph{{{0, {{2, 1}, {-1, 1}}}, {-1, {{3, 1}}}, {2, {{3, 1}}}}, 3};
  Search search;
  search.run(graph, {}, {});
  EXPECT_THAT(nodes(search), ElementsAre(0, -1, 3));
}

TEST(Search, EndsOnACycleOfNoCost) {
  Graph graph{{{0, {{1, 0}}}, {1, {{0, 0}, {1, 0}}}}, 2};
  EXPECT_EQ(Search().run(graph, {}, {}),
            (SearchReport{.discovered = 2, .expanded = 2, .queue_peak = 1, .popped = 2, .examined = 3}));
}

TEST(Search, CountsStalePopsAndEdgesThatLeadNowhere) {
  Graph graph{{{0, {{1, 5}, {2, 1}, {3, 0, false}}}, {2, {{1, 1}}}, {1, {{3, 10}}}}, 3};
  const SearchReport expected{.status = SearchStatus::success,
                              .discovered = 4,
                              .expanded = 3,
                              .queue_peak = 2,
                              .popped = 5,
                              .examined = 5,
                              .stale = 1};
  EXPECT_EQ(Search().run(graph, {}, {}), expected);
}

TEST(Search, ReopensAClosedNodeForACheaperVisit) {
  Graph graph{{{0, {{1, 4}, {2, 1, true, 5}}}, {2, {{1, 1}}}, {1, {{3, 10}}}}, 3};
  Search search;
  const SearchReport report = search.run(graph, {}, {});
  EXPECT_EQ(report.reopened, 1);
  EXPECT_EQ(report.expanded, 4);
  EXPECT_THAT(nodes(search), ElementsAre(0, 2, 1, 3));
  EXPECT_EQ(search.path().back().cost, 12);
}

TEST(Search, TheBestRecordYieldsOnlyToAStrictlySmallerEstimate) {
  // Node 1 has the least estimate, 2. It stays the best when a cheaper visit raises its estimate to 9,
  // although node 2's is also 2.
  Graph graph{{{0, {{1, 8, true, 2}, {2, 1, true, 2}}}, {2, {{1, 1, true, 9}}}}, 7};
  Search search;
  EXPECT_EQ(search.run(graph, {.estimate = 20}, {}).status, SearchStatus::unreachable);
  EXPECT_THAT(nodes(search, PartialPath::least_estimate), ElementsAre(0, 2, 1));
}

TEST(Search, OneWideNodeCannotBypassTheLimits) {
  Graph graph{.goal = -1};
  for (int node = 1; node < 10'000; ++node) graph.arcs[0].push_back({node, 1});
  Search search;
  EXPECT_EQ(search.run(graph, {}, {.edges = 100}).discovered, 101);
  EXPECT_EQ(search.run(graph, {}, {}).examined, 4096);
  const SearchReport all{
      .discovered = 10'000, .expanded = 10'000, .queue_peak = 9999, .popped = 10'000, .examined = 9999};
  EXPECT_EQ(search.run(graph, {}, {.nodes = 10'000, .expansions = 10'000, .queue = 9999}), all);
}

TEST(Search, TruncationChangesOnlyTheStatusOfASuccess) {
  for (const auto& [before, after] : {std::pair(SearchStatus::success, SearchStatus::truncated),
                                      std::pair(SearchStatus::exhausted, SearchStatus::exhausted)}) {
    std::vector<int> path{1, 2};
    SearchReport report{.status = before};
    truncate_path(path, 2, report);
    EXPECT_EQ(report, SearchReport{.status = before});
    truncate_path(path, 1, report);
    EXPECT_EQ(report, (SearchReport{.status = after, .output_truncated = true}));
    EXPECT_THAT(path, ElementsAre(1));
  }
}

TEST(Search, IsExactAtEveryLimitAndForgetsEarlierSearches) {
  Search reused;
  EXPECT_TRUE(rc::check([&] {
    const auto below = [](int end) { return *rc::gen::resize(100, rc::gen::inRange(0, end)); };
    const int size = 1 + below(20);
    Graph graph{.goal = below(size)};
    for (int arcs = below(4 * size); arcs > 0; --arcs) {
      graph.arcs[below(size)].push_back({below(size), 1.0 * below(6), below(8) > 0, 1.0 * below(9)});
    }
    RC_ASSERT(reused.run(graph, {}, {}) == Search().run(graph, {}, {}));
    RC_ASSERT(test::budget_fault([&](const SearchBudget& budget) {
                return reused.run(graph, {}, budget);
              }).empty());
  }));
}

}  // namespace
}  // namespace roadtest
