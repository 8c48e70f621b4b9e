#include <algorithm>

#include "roadtest/model/nav_mesh.hpp"
#include "roadtest/search/budget_fields.hpp"
#include "trip.hpp"

namespace roadtest::budgets {
namespace {

constexpr std::size_t most_stations = 12;

std::int64_t effort(const Trip& trip) {
  return trip.unbounded().report.popped + trip.unbounded().report.examined;
}

/// The middles of the lanes or the polygons on the query's way.
std::vector<Vec3> middles_along(const TownView& town, const BudgetQuery& query) {
  const QueryKind kind = query.kind == QueryKind::walk ? QueryKind::walk : QueryKind::route;
  const QueryAnswer way =
      own_searcher(town)({.kind = kind, .from = query.from, .to = query.to, .crossing = query.crossing});
  std::vector<Vec3> middles;
  if (const auto* route = std::get_if<Route>(&way.plan)) {
    for (const RouteLeg& leg : route->legs) {
      middles.push_back(town.map().pose({leg.lane, (leg.from_s + leg.to_s) / 2}).position);
    }
    return middles;
  }
  for (const std::uint32_t polygon : std::get<Walk>(way.plan).polygons) {
    const std::vector<Vec3>& corners = town.mesh().polygon(polygon).corners;
    middles.push_back(lerp(corners.front(), corners[corners.size() / 2], 0.5));
  }
  return middles;
}

/// Places to start and end a shorter trip, in the order of the way.
std::vector<Vec3> stations_along(const TownView& town, const BudgetQuery& query) {
  std::vector<Vec3> stations{query.from};
  const std::vector<Vec3> middles = middles_along(town, query);
  const std::size_t stride = middles.size() / most_stations + 1;
  for (std::size_t i = 1; i + 1 < middles.size(); i += stride) stations.push_back(middles[i]);
  stations.push_back(query.to);
  return stations;
}

class Shrinker {
 public:
  Shrinker(const Proving& proving, BudgetFinding& finding) : proving_(proving), finding_(finding) {}

  void run() {
    do {
      Trip trip(proving_, finding_.query);
      lift_limits(trip);
      lower_limits(trip);
      needed_ = budget_spent(trip.unbounded().report);
      effort_ = effort(trip);
      // The way itself comes from the planners, so there is none to shorten when they throw.
    } while (finding_.rule != BudgetRule::no_exception && shorten_trip());
  }

 private:
  bool adopt_if_it_fails(Trip& trip, const BudgetQuery& query) {
    const std::optional<Breach> breach = trip.check(query).breach;
    if (!breach || breach->rule != finding_.rule) return false;
    finding_.query = query;
    finding_.message = breach->message;
    return true;
  }

  /// The five of the budget, and then the output's.
  static std::int64_t& limit_of(BudgetQuery& query, std::size_t index) {
    return index < budget_fields.size() ? query.budget.*budget_fields.at(index).allowed : query.max_polygons;
  }

  bool try_limit(Trip& trip, std::size_t index, std::int64_t value) {
    BudgetQuery query = finding_.query;
    limit_of(query, index) = value;
    return adopt_if_it_fails(trip, query);
  }

  void lift_limits(Trip& trip) {
    for (std::size_t i = 0; i <= budget_fields.size(); ++i) try_limit(trip, i, no_limit);
  }

  void lower_limits(Trip& trip) {
    for (std::size_t i = 0; i <= budget_fields.size(); ++i) {
      const std::int64_t& limit = limit_of(finding_.query, i);
      if (limit == no_limit) continue;
      for (std::int64_t step = limit; step > 0;) {
        if (step > limit || !try_limit(trip, i, limit - step)) step /= 2;
      }
    }
  }

  /// The limits stay as they are, or as far from the new trip's needs as they were from the old one's.
  bool try_trip(Vec3 from, Vec3 to) {
    BudgetQuery query = finding_.query;
    query.from = from;
    query.to = to;
    Trip trip(proving_, query);
    if (effort(trip) >= effort_) return false;
    if (adopt_if_it_fails(trip, query)) return true;
    for (const BudgetField& field : budget_fields) {
      std::int64_t& limit = query.budget.*field.allowed;
      if (limit == no_limit) continue;
      limit =
          std::max<std::int64_t>(0, limit + trip.unbounded().report.*field.spent - needed_.*field.allowed);
    }
    return adopt_if_it_fails(trip, query);
  }

  bool shorten_trip() {
    const std::vector<Vec3> stations = stations_along(proving_.town, finding_.query);
    for (std::size_t span = 0; span + 1 < stations.size(); ++span) {
      for (std::size_t first = 0; first + span < stations.size(); ++first) {
        if (try_trip(stations[first], stations[first + span])) return true;
      }
    }
    return false;
  }

  const Proving& proving_;
  BudgetFinding& finding_;
  SearchBudget needed_;  ///< By the finding's trip.
  std::int64_t effort_ = 0;
};

}  // namespace

void shrink(const Proving& proving, BudgetFinding& finding) { Shrinker(proving, finding).run(); }

}  // namespace roadtest::budgets
