#include "trip.hpp"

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

using Check = std::optional<Breach>;

template <class... Values>
Breach breach(BudgetRule rule, fmt::format_string<Values...> text, Values&&... values) {
  return {rule, fmt::format(text, std::forward<Values>(values)...)};
}

/// `allowance` is the share by which the cost may be over the least.
template <class Cost>
Check check_cost(const QueryAnswer& answer, std::optional<Cost> least, double allowance = 0) {
  const SearchStatus expected = least ? SearchStatus::success : SearchStatus::unreachable;
  if (answer.report.status != expected) {
    return breach(BudgetRule::least_cost, "without limits it ended as {}; the oracle says {}",
                  name(answer.report.status), name(expected));
  }
  const auto best = static_cast<double>(least.value_or(0));
  constexpr double rounding = 1e-6;
  if (!least || (answer.cost >= best - rounding && answer.cost <= best * (1 + allowance) + rounding))
    return {};
  return breach(BudgetRule::least_cost, "it costs {:g}; the oracle's least is {:g}", answer.cost, best);
}

Check check_counts(const SearchBudget& budget, const SearchReport& report) {
  for (const BudgetField& field : budget_fields) {
    if (report.*field.spent <= budget.*field.allowed) continue;
    return breach(BudgetRule::within_limits, "it spent {} of {}, over its limit of {}", report.*field.spent,
                  name(field.limit), budget.*field.allowed);
  }
  return {};
}

Check check_exhaustion(const SearchBudget& budget, const SearchReport& report, const SearchReport& needed) {
  const auto is_short = [&](const BudgetField& field) { return budget.*field.allowed < needed.*field.spent; };
  const auto* short_one = std::ranges::find_if(budget_fields, is_short);
  const bool exhausted = report.status == SearchStatus::exhausted;
  if (!exhausted && short_one != budget_fields.end()) {
    return breach(
        BudgetRule::exact_limits, "it ended as {} with {} of the {} {} that it needs; expected exhausted",
        name(report.status), budget.*short_one->allowed, needed.*short_one->spent, name(short_one->limit));
  }
  if (exhausted != report.limit.has_value()) {
    return breach(BudgetRule::exact_limits, "it ended as {} and names {} limit", name(report.status),
                  report.limit ? "a" : "no");
  }
  if (!exhausted) return {};
  const BudgetField& named = budget_fields.at(index_of(*report.limit));
  if (is_short(named) && report.*named.spent == budget.*named.allowed) return {};
  return breach(BudgetRule::exact_limits, "it ran out of {} after {}, with a limit of {} and a need of {}",
                name(named.limit), report.*named.spent, budget.*named.allowed, needed.*named.spent);
}

Check check_same_answer(const BudgetQuery& query, const QueryAnswer& answer, const QueryAnswer& unbounded) {
  if (std::ssize(unbounded.path) <= query.max_polygons) {
    if (answer == unbounded) return {};
    return breach(BudgetRule::same_answer,
                  "its limits suffice, but the answer is not the one without limits");
  }
  SearchReport cut = unbounded.report;
  cut.output_truncated = true;
  if (cut.status == SearchStatus::success) cut.status = SearchStatus::truncated;
  if (answer.report == cut &&
      std::ranges::equal(answer.path, std::span(unbounded.path).first(query.max_polygons))) {
    return {};
  }
  return breach(BudgetRule::same_answer,
                "it ended as {} with {} polygons; expected {} with the first {} of {}",
                name(answer.report.status), answer.path.size(), name(cut.status), query.max_polygons,
                unbounded.path.size());
}

Check check_no_worse(const SearchReport& smaller, const SearchReport& larger) {
  for (const BudgetField& field : budget_fields) {
    if (larger.*field.spent >= smaller.*field.spent) continue;
    return breach(BudgetRule::no_worse, "it spent {} of {}, but only {} under a larger budget",
                  smaller.*field.spent, name(field.limit), larger.*field.spent);
  }
  return {};
}

Check check_corridor(const NavMesh& mesh, const BudgetQuery& query, const QueryAnswer& answer) {
  if (std::ssize(answer.path) > std::min(answer.report.discovered, query.max_polygons)) {
    return breach(BudgetRule::partial_path, "its corridor of {} polygons is longer than it may be",
                  answer.path.size());
  }
  for (std::size_t i = 1; i < answer.path.size(); ++i) {
    const std::vector<Portal>& portals = mesh.polygon(static_cast<std::uint32_t>(answer.path[i - 1])).portals;
    const auto portal = std::ranges::find(portals, answer.path[i], &Portal::to);
    if (portal != portals.end() && allows(query.crossing, mesh.polygon(portal->to).area)) continue;
    return breach(BudgetRule::partial_path,
                  "its corridor goes from polygon {} to {}, where this walker cannot", answer.path[i - 1],
                  answer.path[i]);
  }
  return {};
}

}  // namespace

Trip::Trip(const Proving& proving, const BudgetQuery& query)
    : proving_(proving), searcher_(proving.make_searcher(proving.town)) {
  const BudgetQuery free{.kind = query.kind, .from = query.from, .to = query.to, .crossing = query.crossing};
  try {
    unbounded_ = searcher_(free);
    if (query.kind == QueryKind::search) unbounded_breach_ = check_graph_path(free);
    if (query.kind == QueryKind::route) unbounded_breach_ = check_route(free);
    if (query.kind == QueryKind::walk) unbounded_breach_ = check_walk(free);
  } catch (const std::exception& error) {
    unbounded_breach_ = {BudgetRule::no_exception, error.what()};
  }
}

Trip::Outcome Trip::check(const BudgetQuery& query) {
  try {
    const QueryAnswer answer = searcher_(query);
    return {answer.report.status, unbounded_breach_ ? unbounded_breach_ : check_bounded(query, answer)};
  } catch (const std::exception& error) {
    return {.breach = Breach{BudgetRule::no_exception, error.what()}};
  }
}

Check Trip::check_graph_path(const BudgetQuery& query) {
  const RouteGraph& graph = proving_.town.route_graph(resolution);
  const auto& start = graph.lane(proving_.town.map().nearest(query.from)->waypoint.lane).piece;
  const auto& goal = graph.lane(proving_.town.map().nearest(query.to)->waypoint.lane).piece;
  if (!start || !goal) return check_cost<int>(unbounded_, std::nullopt);
  const std::optional<std::int64_t> least = proving_.graph_costs.between(start->entry, goal->entry);
  if (Check wrong = check_cost(unbounded_, least)) return wrong;

  settled_ = SettledNodes(graph, start->entry, goal->entry);
  std::vector<std::int64_t> expected;
  if (least) {
    expected = settled_.path_after(settled_.order.size());
    expected.push_back(static_cast<std::int64_t>(goal->exit));
  }
  if (unbounded_.path == expected) return {};
  return breach(least ? BudgetRule::ties : BudgetRule::partial_path, "its nodes are {}; expected {}",
                unbounded_.path, expected);
}

Check Trip::check_route(const BudgetQuery& query) {
  const Map& map = proving_.town.map();
  const Waypoint from = map.nearest(query.from)->waypoint;
  if (const auto& piece = proving_.town.route_graph(resolution).lane(from.lane).piece) {
    first_node_ = static_cast<std::int64_t>(piece->entry);
  }
  const std::optional<std::int64_t> least =
      proving_.route_costs.between(from, map.nearest(query.to)->waypoint);
  if (Check wrong = check_cost(unbounded_, least)) return wrong;
  if (!least) {
    if (unbounded_.path.empty()) return {};
    return breach(BudgetRule::partial_path, "it is unreachable, but has the nodes {}", unbounded_.path);
  }
  const std::optional<std::string> reason = why_undrivable(map, std::get<Route>(unbounded_.plan));
  if (reason) return breach(BudgetRule::least_cost, "the route cannot be driven: {}", *reason);
  return {};
}

Check Trip::check_walk(const BudgetQuery& query) {
  const NavMesh& mesh = proving_.town.mesh();
  first_node_ = snap_to_mesh(mesh, query.from, query.crossing).polygon;
  const std::optional<double> least = least_walk_cost(mesh, std::get<Walk>(unbounded_.plan));
  if (Check wrong = check_cost(unbounded_, least, walk_cost_allowance)) return wrong;
  return check_partial_path(query, unbounded_);
}

Check Trip::check_bounded(const BudgetQuery& query, const QueryAnswer& answer) {
  if (Check wrong = check_counts(query.budget, answer.report)) return wrong;
  if (Check wrong = check_exhaustion(query.budget, answer.report, unbounded_.report)) return wrong;
  if (answer.report.status != SearchStatus::exhausted) return check_same_answer(query, answer, unbounded_);
  if (Check wrong = check_partial_path(query, answer)) return wrong;
  return check_larger_budget(query, answer.report);
}

Check Trip::check_partial_path(const BudgetQuery& query, const QueryAnswer& answer) const {
  const SearchReport& report = answer.report;
  if (query.kind == QueryKind::search) {
    const std::vector<std::int64_t> expected = settled_.path_after(report.popped - report.stale);
    if (answer.path == expected) return {};
    return breach(BudgetRule::partial_path, "its nodes are {}; those to the last settled one are {}",
                  answer.path, expected);
  }
  const bool has_begun =
      query.kind == QueryKind::walk ? report.discovered > 0 && query.max_polygons > 0 : report.popped > 0;
  if (first_node_ &&
      (has_begun ? answer.path.empty() || answer.path.front() != first_node_ : !answer.path.empty())) {
    return breach(BudgetRule::partial_path, "its path is {}; expected {}", answer.path,
                  has_begun ? fmt::format("one from {}", *first_node_) : "none yet");
  }
  if (query.kind == QueryKind::walk) return check_corridor(proving_.town.mesh(), query, answer);
  if (std::get<Route>(answer.plan).points.empty()) return {};
  return breach(BudgetRule::partial_path, "it is exhausted, but has points to drive along");
}

Check Trip::check_larger_budget(BudgetQuery query, const SearchReport& report) {
  ++(query.budget.*budget_fields.at(index_of(*report.limit)).allowed);
  const SearchReport larger = searcher_(query).report;
  if (Check wrong = check_no_worse(report, larger)) return wrong;
  return check_no_worse(report, unbounded_.report);
}

}  // namespace roadtest::budgets
