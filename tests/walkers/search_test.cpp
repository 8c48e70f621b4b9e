#include <algorithm>
#include <map>

#include <gmock/gmock.h>

#include "roadtest/oracles/walkers.hpp"
#include "scene.hpp"
#include "support/budgets.hpp"

namespace roadtest::test {
namespace {

using testing::HasSubstr;

/// A reference A* without a heap: it scans the open polygons for the least score.
class LinearSearch {
 public:
  LinearSearch(const NavMesh& mesh, const NavPoint& from, const NavPoint& to, Crossing crossing)
      : mesh_(mesh), to_(to) {
    offer(from.polygon, from.position, 0, std::nullopt);
    while (!open_.empty()) {
      const auto least = std::ranges::min_element(open_, {}, [](const auto& entry) { return entry.second; });
      const std::uint32_t index = least->first;
      open_.erase(least);
      if (index == to.polygon) return;
      ++expanded;
      const Record record = records.at(index);
      for (const Portal& portal : mesh.polygon(index).portals) {
        if (!allows(crossing, mesh.polygon(portal.to).area)) continue;
        offer(portal.to, portal.middle(), record.cost + cost_of(index, record.entry, portal.middle()), index);
      }
    }
  }

  std::vector<std::uint32_t> corridor() const {
    std::vector<std::uint32_t> polygons;
    for (std::optional index = to_.polygon; index; index = records.at(*index).parent)
      polygons.push_back(*index);
    return {polygons.rbegin(), polygons.rend()};
  }

  struct Record {
    Vec3 entry;
    double cost = 0;
    std::optional<std::uint32_t> parent;
  };
  std::map<std::uint32_t, Record> records;
  std::int64_t expanded = 0;

 private:
  double cost_of(std::uint32_t index, Vec3 from, Vec3 to) const {
    return distance(from, to) * (mesh_.polygon(index).area == Area::road ? 10 : 1);
  }

  void offer(std::uint32_t index, Vec3 entry, double cost, std::optional<std::uint32_t> parent) {
    const bool is_goal = index == to_.polygon;
    if (is_goal) cost += cost_of(index, entry, to_.position);
    if (records.contains(index) && records.at(index).cost <= cost) return;
    records[index] = {entry, cost, parent};
    open_[index] = cost + (is_goal ? 0 : distance(entry, to_.position));
  }

  const NavMesh& mesh_;
  NavPoint to_;
  std::map<std::uint32_t, double> open_;
};

TEST(Walk, GoesRoundByTheCrosswalkUnlessItMayCrossAnywhere) {
  const WalkingTown town(high_street());
  WalkPlanner planner(town.mesh());
  const Walk round = planner.plan({20, 5, 0}, {20, -5, 0});
  ASSERT_EQ(round.points.size(), 4);
  EXPECT_NEAR(length(round), 2 * std::hypot(128.4, 1.5) + 7, 0.01);
  EXPECT_NEAR(round.points[1].x, 148.4, 1e-6);  // A crosswalk is entered 0.4 m inside its edge.

  const Walk straight = planner.plan({21, 5, 0}, {21, -5, 0}, {.crossing = Crossing::anywhere});
  EXPECT_NEAR(length(straight), 10, 0.01);
  EXPECT_NEAR(straight.cost, 3 + 7 * 10, 0.5);
  ASSERT_EQ(straight.points.size(), 4);  // The two ends, and a point at each kerb.
  EXPECT_NEAR(straight.points[2].y, -3.5, 1e-6);
}

TEST(Walk, TakesTheCrosswalkWhenTheRoadCostsMoreThanTheDetour) {
  const WalkingTown town(high_street());
  WalkPlanner planner(town.mesh());
  const auto length_at = [&](double road_cost) {
    return length(planner.plan({131, 5, 0}, {131, -5, 0},
                               {.crossing = Crossing::anywhere, .costs = {.road = road_cost}}));
  };
  EXPECT_GT(length_at(10), 40);
  EXPECT_NEAR(length_at(2), 10, 0.01);
}

TEST(Walk, KeepsItsMarginFromTheKerb) {
  const WalkingTown town(high_street());
  const Walk walk = WalkPlanner(town.mesh()).plan({100, 5, 0}, {100, -5, 0}, {.margin = 0.5});
  EXPECT_NEAR(distance(walk.points[1].xy(), {148, 4}), 0, 1e-6);
  EXPECT_NEAR(distance(walk.points[2].xy(), {148.4 + 0.5, 3.5}), 0, 1e-6);
}

TEST(Walk, WithinOnePolygonNeedsOneNodeAndOnePop) {
  const WalkingTown town(high_street());
  const SearchBudget least{.nodes = 1, .expansions = 0, .queue = 1, .pops = 1, .edges = 0};
  const Walk walk = WalkPlanner(town.mesh()).plan({20.5, 5, 0}, {21.5, 5, 0}, {.budget = least});
  EXPECT_EQ(walk.report.status, SearchStatus::success);
  EXPECT_NEAR(walk.cost, 1, 1e-9);
  EXPECT_EQ(walk.points.size(), 2);
}

TEST(Walk, ThatCannotReachItsGoalEndsAtTheNearestPointOfItsBestPolygon) {
  const WalkingTown town(to_opendrive(StreetOptions{.length = 100}));
  const Walk walk = WalkPlanner(town.mesh()).plan({11, 4.5, 0}, {60.5, -4.5, 0});
  EXPECT_EQ(walk.report.status, SearchStatus::unreachable);
  EXPECT_EQ(walk.report.discovered, 50);
  EXPECT_NEAR(walk.points.back().x, 60.5, 1e-6);
  EXPECT_GT(walk.points.back().y, 3.49);
  EXPECT_EQ(least_walk_cost(town.mesh(), walk), std::nullopt);
}

TEST(Walk, MaxPolygonsShortensTheOutputAndNotTheSearch) {
  const WalkingTown town(high_street());
  WalkPlanner planner(town.mesh());
  const Walk whole = planner.plan({21, 5, 0}, {61, 5, 0});
  const Walk cut = planner.plan({21, 5, 0}, {61, 5, 0}, {.max_polygons = 3});
  EXPECT_EQ(cut.report.status, SearchStatus::truncated);
  EXPECT_EQ(cut.report.expanded, whole.report.expanded);
  EXPECT_EQ(cut.polygons, std::vector(whole.polygons.begin(), whole.polygons.begin() + 3));
  EXPECT_NEAR(cut.points.back().x, 26, 1e-6);
  EXPECT_EQ(planner.plan({21, 5, 0}, {61, 5, 0}, {.max_polygons = 21}), whole);
  EXPECT_TRUE(planner.plan({21, 5, 0}, {61, 5, 0}, {.max_polygons = 0}).points.empty());

  const Walk both = planner.plan({21, 5, 0}, {61, 5, 0}, {.budget = {.nodes = 9}, .max_polygons = 3});
  EXPECT_EQ(both.report.status, SearchStatus::exhausted);
  EXPECT_TRUE(both.report.output_truncated);
}

TEST(Walk, RejectsInvalidOptions) {
  const WalkingTown town(high_street());
  WalkPlanner planner(town.mesh());
  const auto with = [&](const WalkOptions& options) {
    return error_message([&] { planner.plan({21, 5, 0}, {61, 5, 0}, options); });
  };
  EXPECT_THAT(with({.costs = {.sidewalk = 0.5}}),
              HasSubstr("sidewalk is 0.5; it must be finite and at least 1"));
  EXPECT_THAT(with({.costs = {.crosswalk = std::nan("")}}), HasSubstr("crosswalk"));
  EXPECT_THAT(with({.costs = {.road = infinity}}), HasSubstr("road"));
  EXPECT_THAT(with({.max_polygons = -1}), HasSubstr("max_polygons"));
  EXPECT_THAT(with({.budget = {.pops = -1}}), HasSubstr("pops"));
  EXPECT_THAT(with({.margin = -1}), HasSubstr("margin"));
  EXPECT_THAT(error_message([&] { planner.plan_between({9999, {}}, {0, {}}); }), HasSubstr("polygon 9999"));
}

/// Seeded walks between points anywhere on a small town, roads and junctions included.
class RandomWalks : public testing::TestWithParam<Crossing> {
 protected:
  NavPoint anywhere() {
    while (true) {
      const auto index = static_cast<std::uint32_t>(random.below(mesh.polygon_count()));
      const NavPolygon& polygon = mesh.polygon(index);
      if (!allows(GetParam(), polygon.area)) continue;
      const Vec3 on_edge = lerp(polygon.corners[0], polygon.corners[1], random.uniform());
      return {index, lerp(on_edge, polygon.corners[2], random.uniform())};
    }
  }
  Walk any_walk() {
    const NavPoint from = anywhere();
    return planner.plan_between(from, anywhere(), {.crossing = GetParam()});
  }

  WalkingTown town{to_opendrive(GridOptions{.blocks = {2, 1}, .block_size = 60})};
  const NavMesh& mesh = town.mesh();
  WalkPlanner planner{mesh};
  Random random = Random::stream(1, "walks");
};

INSTANTIATE_TEST_SUITE_P(Mesh, RandomWalks, testing::Values(Crossing::crosswalks, Crossing::anywhere));

TEST_P(RandomWalks, CostWithinATenthOfTheOraclesLeast) {
  for (int i = 0; i < 200; ++i) {
    const Walk walk = any_walk();
    ASSERT_EQ(walk.report.status, SearchStatus::success);
    const double least = least_walk_cost(mesh, walk).value();
    ASSERT_GE(walk.cost, least - 1e-6) << "walk " << i;
    ASSERT_LE(walk.cost, least * 1.1) << "walk " << i;
  }
}

TEST_P(RandomWalks, MatchASearchWithoutAHeap) {
  std::int64_t stale = 0;
  std::int64_t reopened = 0;
  for (int i = 0; i < 60; ++i) {
    const NavPoint from = anywhere();
    const NavPoint to = anywhere();
    const Walk walk = planner.plan_between(from, to, {.crossing = GetParam()});
    const LinearSearch reference(mesh, from, to, GetParam());
    ASSERT_EQ(walk.polygons, reference.corridor()) << "walk " << i;
    ASSERT_EQ(walk.cost, reference.records.at(to.polygon).cost);
    ASSERT_EQ(walk.report.discovered, reference.records.size());
    ASSERT_EQ(walk.report.expanded, reference.expanded);
    ASSERT_EQ(walk.report.popped, walk.report.expanded + walk.report.stale + 1);
    stale += walk.report.stale;
    reopened += walk.report.reopened;
  }
  EXPECT_GT(stale, 0);
  EXPECT_GT(reopened, 0);
}

TEST_P(RandomWalks, HaveExactCountsAtEveryBudgetsBoundary) {
  for (int i = 0; i < 60; ++i) {
    const NavPoint from = anywhere();
    const NavPoint to = anywhere();
    const auto search = [&](const SearchBudget& budget) {
      return planner.plan_between(from, to, {.crossing = GetParam(), .budget = budget}).report;
    };
    ASSERT_EQ(budget_fault(search), "") << "walk " << i;
  }
}

TEST_P(RandomWalks, StayOnAllowedPolygonsAndAreNoLongerThanTheyCost) {
  for (int i = 0; i < 150; ++i) {
    const Walk walk = any_walk();
    ASSERT_EQ(walk.points.front(), walk.from);
    ASSERT_NEAR(distance(walk.points.back(), walk.to), 0, 1e-5);
    ASSERT_LE(length(walk), walk.cost + 1e-6) << "walk " << i;
    for (std::size_t leg = 1; leg < walk.points.size(); ++leg) {
      for (int part = 0; part <= 20; ++part) {
        const Vec3 point = lerp(walk.points[leg - 1], walk.points[leg], part / 20.0);
        // Half the widest seam between polygons.
        ASSERT_LE(distance_off_mesh(mesh, point, GetParam()), 0.05) << "walk " << i;
      }
    }
  }
}

}  // namespace
}  // namespace roadtest::test
