#include "query_checker.hpp"

#include <algorithm>
#include <exception>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "roadtest/model/nav_mesh.hpp"
#include "roadtest/oracles/walkers.hpp"
#include "roadtest/search/budget_fields.hpp"
#include "roadtest/walkers/walk_planner.hpp"

namespace roadtest::budgets {
namespace {

using Check = std::optional<Violation>;

template <class... Values>
Violation violation(BudgetRule rule, fmt::format_string<Values...> text, Values&&... values) {
  return {rule, fmt::format(text, std::forward<Values>(values)...)};
}

/// Compares the answer with the reference cost `least`, which it may exceed by the fraction `allowance`.
template <class Cost>
Check check_cost(const QueryAnswer& answer, std::optional<Cost> least, double allowance = 0) {
  const SearchStatus expected = least ? SearchStatus::success : SearchStatus::unreachable;
  if (answer.report.status != expected) {
    return violation(BudgetRule::least_cost, "without limits the search ended as {}; expected {}",
                     name(answer.report.status), name(expected));
  }
  const auto best = static_cast<double>(least.value_or(0));
  constexpr double rounding = 1e-6;
  if (!least || (answer.cost >= best - rounding && answer.cost <= best * (1 + allowance) + rounding))
    return {};
  return violation(BudgetRule::least_cost, "the path costs {:g}; the least cost is {:g}", answer.cost, best);
}

Check check_counts(const SearchBudget& budget, const SearchReport& report) {
  for (const BudgetField& field : budget_fields) {
    if (report.*field.spent <= budget.*field.allowed) continue;
    return violation(BudgetRule::within_limits, "the search spent {} of {}, over its limit of {}",
                     report.*field.spent, name(field.limit), budget.*field.allowed);
  }
  return {};
}

Check check_exhaustion(const SearchBudget& budget, const SearchReport& report, const SearchReport& needed) {
  const auto is_too_low = [&](const BudgetField& field) {
    return budget.*field.allowed < needed.*field.spent;
  };
  const auto* too_low = std::ranges::find_if(budget_fields, is_too_low);
  const bool exhausted = report.status == SearchStatus::exhausted;
  if (!exhausted && too_low != budget_fields.end()) {
    return violation(BudgetRule::exact_limits,
                     "the search ended as {} with {} of the {} {} that it needs; expected exhausted",
                     name(report.status), budget.*too_low->allowed, needed.*too_low->spent,
                     name(too_low->limit));
  }
  if (exhausted != report.limit.has_value()) {
    return violation(BudgetRule::exact_limits, "the search ended as {} and names {} limit",
                     name(report.status), report.limit ? "a" : "no");
  }
  if (!exhausted) return {};
  const BudgetField& named = budget_fields.at(index_of(*report.limit));
  if (is_too_low(named) && report.*named.spent == budget.*named.allowed) return {};
  return violation(BudgetRule::exact_limits,
                   "the search ran out of {} after {}, with a limit of {} and a need of {}",
                   name(named.limit), report.*named.spent, budget.*named.allowed, needed.*named.spent);
}

Check check_same_answer(const BudgetQuery& query, const QueryAnswer& answer, const QueryAnswer& unbounded) {
  if (std::ssize(unbounded.path) <= query.max_polygons) {
    if (answer == unbounded) return {};
    return violation(BudgetRule::same_answer,
                     "the limits are sufficient, but the answer differs from the answer without limits");
  }
  SearchReport cut = unbounded.report;
  cut.output_truncated = true;
  if (cut.status == SearchStatus::success) cut.status = SearchStatus::truncated;
  if (answer.report == cut &&
      std::ranges::equal(answer.path, std::span(unbounded.path).first(query.max_polygons))) {
    return {};
  }
  return violation(BudgetRule::same_answer,
                   "the search ended as {} with {} polygons; expected {} with the first {} of {}",
                   name(answer.report.status), answer.path.size(), name(cut.status), query.max_polygons,
                   unbounded.path.size());
}

Check check_no_worse(const SearchReport& smaller, const SearchReport& larger) {
  for (const BudgetField& field : budget_fields) {
    if (larger.*field.spent >= smaller.*field.spent) continue;
    return violation(BudgetRule::no_worse, "the search spent {} of {}, but only {} under a larger budget",
                     smaller.*field.spent, name(field.limit), larger.*field.spent);
  }
  return {};
}

Check check_corridor(const NavMesh& mesh, const BudgetQuery& query, const QueryAnswer& answer) {
  if (std::ssize(answer.path) > std::min(answer.report.discovered, query.max_polygons)) {
    return violation(BudgetRule::partial_path, "the corridor of {} polygons is longer than the limits allow",
                     answer.path.size());
  }
  for (std::size_t i = 1; i < answer.path.size(); ++i) {
    const std::vector<Portal>& portals = mesh.polygon(static_cast<std::uint32_t>(answer.path[i - 1])).portals;
    const auto portal = std::ranges::find(portals, answer.path[i], &Portal::to);
    if (portal != portals.end() && allows(query.crossing, mesh.polygon(portal->to).area)) continue;
    return violation(BudgetRule::partial_path,
                     "the corridor goes from polygon {} to {}, where this walker cannot", answer.path[i - 1],
                     answer.path[i]);
  }
  return {};
}

}  // namespace

QueryChecker::QueryChecker(const FuzzContext& context, const BudgetQuery& query)
    : context_(context), searcher_(context.make_searcher(context.town)) {
  const BudgetQuery unlimited{
      .kind = query.kind, .from = query.from, .to = query.to, .crossing = query.crossing};
  try {
    unbounded_ = searcher_(unlimited);
    if (query.kind == QueryKind::search) unbounded_violation_ = check_graph_path(unlimited);
    if (query.kind == QueryKind::route) unbounded_violation_ = check_route(unlimited);
    if (query.kind == QueryKind::walk) unbounded_violation_ = check_walk(unlimited);
  } catch (const std::exception& error) {
    unbounded_violation_ = {BudgetRule::no_exception, error.what()};
  }
}

QueryChecker::Outcome QueryChecker::check(const BudgetQuery& query) {
  try {
    const QueryAnswer answer = searcher_(query);
    return {answer.report.status, unbounded_violation_ ? unbounded_violation_ : check_bounded(query, answer)};
  } catch (const std::exception& error) {
    return {.violation = Violation{BudgetRule::no_exception, error.what()}};
  }
}

Check QueryChecker::check_graph_path(const BudgetQuery& query) {
  const RouteGraph& graph = context_.town.route_graph(resolution);
  const auto& start = graph.lane(context_.town.map().nearest(query.from)->waypoint.lane).piece;
  const auto& goal = graph.lane(context_.town.map().nearest(query.to)->waypoint.lane).piece;
  if (!start || !goal) return check_cost<int>(unbounded_, std::nullopt);
  const std::optional<std::int64_t> least = context_.graph_costs.between(start->entry, goal->entry);
  if (Check found = check_cost(unbounded_, least)) return found;

  settled_ = SettledNodes(graph, start->entry, goal->entry);
  std::vector<std::int64_t> expected;
  if (least) {
    expected = settled_.path_after(settled_.order.size());
    expected.push_back(static_cast<std::int64_t>(goal->exit));
  }
  if (unbounded_.path == expected) return {};
  return violation(least ? BudgetRule::ties : BudgetRule::partial_path,
                   "the path's nodes are {}; expected {}", unbounded_.path, expected);
}

Check QueryChecker::check_route(const BudgetQuery& query) {
  const Map& map = context_.town.map();
  const Waypoint from = map.nearest(query.from)->waypoint;
  if (const auto& piece = context_.town.route_graph(resolution).lane(from.lane).piece) {
    first_node_ = static_cast<std::int64_t>(piece->entry);
  }
  const std::optional<std::int64_t> least =
      context_.route_costs.between(from, map.nearest(query.to)->waypoint);
  if (Check found = check_cost(unbounded_, least)) return found;
  if (!least) {
    if (unbounded_.path.empty()) return {};
    return violation(BudgetRule::partial_path, "the goal is unreachable, but the path has the nodes {}",
                     unbounded_.path);
  }
  const std::optional<std::string> reason = why_undrivable(map, std::get<Route>(unbounded_.plan));
  if (reason) return violation(BudgetRule::least_cost, "the route cannot be driven: {}", *reason);
  return {};
}

Check QueryChecker::check_walk(const BudgetQuery& query) {
  const NavMesh& mesh = context_.town.mesh();
  first_node_ = snap_to_mesh(mesh, query.from, query.crossing).polygon;
  const std::optional<double> least = least_walk_cost(mesh, std::get<Walk>(unbounded_.plan));
  if (Check found = check_cost(unbounded_, least, walk_cost_allowance)) return found;
  return check_partial_path(query, unbounded_);
}

Check QueryChecker::check_bounded(const BudgetQuery& query, const QueryAnswer& answer) {
  if (Check found = check_counts(query.budget, answer.report)) return found;
  if (Check found = check_exhaustion(query.budget, answer.report, unbounded_.report)) return found;
  if (answer.report.status != SearchStatus::exhausted) return check_same_answer(query, answer, unbounded_);
  if (Check found = check_partial_path(query, answer)) return found;
  return check_larger_budget(query, answer.report);
}

Check QueryChecker::check_partial_path(const BudgetQuery& query, const QueryAnswer& answer) const {
  const SearchReport& report = answer.report;
  if (query.kind == QueryKind::search) {
    const std::vector<std::int64_t> expected = settled_.path_after(report.popped - report.stale);
    if (answer.path == expected) return {};
    return violation(BudgetRule::partial_path,
                     "the path's nodes are {}; the path to the last settled node is {}", answer.path,
                     expected);
  }
  const bool has_begun =
      query.kind == QueryKind::walk ? report.discovered > 0 && query.max_polygons > 0 : report.popped > 0;
  if (first_node_ &&
      (has_begun ? answer.path.empty() || answer.path.front() != first_node_ : !answer.path.empty())) {
    return violation(BudgetRule::partial_path, "the path is {}; expected {}", answer.path,
                     has_begun ? fmt::format("one from {}", *first_node_) : "none yet");
  }
  if (query.kind == QueryKind::walk) return check_corridor(context_.town.mesh(), query, answer);
  if (std::get<Route>(answer.plan).points.empty()) return {};
  return violation(BudgetRule::partial_path, "the search is exhausted, but the route has points");
}

Check QueryChecker::check_larger_budget(BudgetQuery query, const SearchReport& report) {
  ++(query.budget.*budget_fields.at(index_of(*report.limit)).allowed);
  const SearchReport larger = searcher_(query).report;
  if (Check found = check_no_worse(report, larger)) return found;
  return check_no_worse(report, unbounded_.report);
}

}  // namespace roadtest::budgets
