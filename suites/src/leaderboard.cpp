#include "roadtest/suites/leaderboard.hpp"

#include <algorithm>
#include <cmath>
#include <set>

#include <fmt/core.h>

#include "background_traffic.hpp"
#include "hazards.hpp"
#include "roadtest/base/text.hpp"

namespace roadtest {
namespace {

/// The name of the event that starts the route's hazard with this index.
std::string hazard_event(std::size_t index) { return fmt::format("hazard_{}", index + 1); }

ScenarioNode ego_on(const DenseRoute& route, const Map& map) {
  std::vector<ScenarioNode> stops;
  for (const Waypoint& stop : route.stops) stops.push_back(place_node(map, stop));
  std::vector<ScenarioNode> via(stops.begin() + 1, stops.end() - 1);
  if (via.empty()) via.push_back(stops.back());  // Without a `via`, an agent would plan a route of its own.
  return {{"at", stops.front()},
          {"agent", {{"type", "autopilot"}, {"via", ScenarioNode::list(via)}, {"to", stops.back()}}}};
}

/// Adds the hazards' events to the episode. Hazards that cannot be built are listed in its `description`.
std::vector<HazardResult> add_hazards(std::span<const Hazard> hazards, const DenseRoute& route,
                                      Episode& episode) {
  std::vector<HazardResult> results;
  std::vector<ScenarioNode> events;
  std::string description;
  for (const Hazard& hazard : hazards) {
    HazardResult result{hazard.name, hazard.type};
    try {
      std::ranges::move(events_for(hazard, hazard_event(results.size()), route, episode.town->map()),
                        std::back_inserter(events));
    } catch (const InputError& error) {
      result.left_out = error.diagnostic().message;
      description += fmt::format("Left out {}: {}. ", hazard.name, *result.left_out);
    }
    results.push_back(std::move(result));
  }
  if (!description.empty()) episode.scenario.set("description", trimmed(description));
  if (!events.empty()) episode.scenario.set("events", ScenarioNode::list(events));
  return results;
}

/// Builds a route's episode, and fills in the `length` and `hazards` of its result. Throws InputError when
/// the town is missing or the key points cannot be joined.
Episode route_episode(const ListedRoute& listed, TownCache& towns, const BenchmarkOptions& options,
                      RouteResult& result) {
  if (listed.fault) throw InputError(*listed.fault);
  Episode episode{listed.name(), towns.find(listed.town)};
  const Map& map = episode.town->map();
  const DenseRoute route = join_key_points(listed.key_points, *episode.town);
  result.length = route.distances.back();

  // The `scores` expectation ends the run, so the duration only has to outlast its time limit.
  const double duration = std::ceil(longest_time(map, route.points, result.rules)) + 10;
  episode.scenario.set("duration", rounded_node(duration, 0, "s"));
  add_background_traffic(episode, options);
  episode.scenario.set("actors", {{"ego", ego_on(route, map)}});
  result.hazards = add_hazards(listed.hazards, route, episode);
  const ScenarioNode scores{{"scores", {{"actor", "ego"}, {"rules", name(result.rules)}}}};
  episode.scenario.set("expect", ScenarioNode::list({scores}));
  return episode;
}

/// Marks as left out each hazard that was built, but whose first event did not fire during the run.
class HazardObserver final : public Observer {
 public:
  explicit HazardObserver(std::vector<HazardResult>& hazards) : hazards_(hazards) {}

  void observe(const FrameContext& now) override {
    for (const Event& event : now.frame.events) {
      if (const auto* fired = std::get_if<Fired>(&event.what)) fired_.insert(fired->name);
    }
  }

  void finish(const CaseResult& run) override {
    for (std::size_t i = 0; i < hazards_.size(); ++i) {
      const std::string event = hazard_event(i);
      if (hazards_[i].left_out || fired_.contains(event)) continue;
      const auto failed_action = std::ranges::find(run.outcomes, event, &Outcome::event);
      hazards_[i].left_out = failed_action != run.outcomes.end()
                                 ? failed_action->verdict.message
                                 : "the vehicle never came to its trigger point";
    }
  }

 private:
  std::vector<HazardResult>& hazards_;
  std::set<std::string> fired_;
};

/// The score in the run's `scores` verdict. A vehicle that never had a route counts as blocked.
RouteScore route_score_of(const CaseResult& run) {
  for (const Outcome& outcome : run.outcomes) {
    if (outcome.verdict.route_score) return *outcome.verdict.route_score;
  }
  return {.ending = RouteEnding::blocked};
}

/// A hazard that failed to start is not the agent's fault, so reports get a passing outcome in place of the
/// failed event.
void add_left_out_outcomes(const RouteResult& route, CaseResult& run) {
  std::erase_if(run.outcomes, [](const Outcome& outcome) { return outcome.kind == "event"; });
  for (const HazardResult& hazard : route.hazards) {
    if (hazard.left_out)
      run.outcomes.push_back({"left out", {}, {.message = hazard.name + ": " + *hazard.left_out}});
  }
}

std::vector<ListedRoute> selected_routes(std::vector<ListedRoute> all, const Selection& selection) {
  std::vector<CaseInfo> infos;
  for (const ListedRoute& route : all)
    infos.push_back({.name = route.name(), .scenario = route.town + "/" + route.id, .tags = {route.map()}});
  std::vector<ListedRoute> selected;
  for (const std::size_t i : select_episodes(std::move(infos), selection))
    selected.push_back(std::move(all[i]));
  return selected;
}

}  // namespace

std::optional<RouteMeans> RouteResults::means() const {
  if (routes.empty()) return std::nullopt;
  RouteMeans sums;
  for (const RouteResult& route : routes) {
    sums.completion += route.score.completion;
    sums.penalty += route.score.penalty;
    sums.score += route.score.score();
  }
  const auto count = static_cast<double>(routes.size());
  return RouteMeans{sums.completion / count, sums.penalty / count, sums.score / count};
}

RouteResults benchmark_routes(const std::filesystem::path& file, TownCache& towns,
                              const BenchmarkOptions& options, std::optional<LeaderboardRules> rules) {
  RouteResults results;
  std::vector<Episode> episodes;
  std::vector<RouteResult> routes;
  for (const ListedRoute& listed : selected_routes(read_route_file(file), options.selection)) {
    try {
      RouteResult route{listed.id, listed.map(), rules.value_or(listed.format)};
      episodes.push_back(
          with_source_location(listed.source, [&] { return route_episode(listed, towns, options, route); }));
      routes.push_back(std::move(route));
    } catch (const InputError& error) {
      const auto& [where, message] = error.diagnostic();
      results.errors.push_back(
          {listed.id, listed.map(), {where, fmt::format("route {}: {}", listed.name(), message)}});
      if (options.on_error) options.on_error(results.errors.back().error);
    }
  }

  const auto make_observer = [&](std::size_t i, const CaseInfo& /*info*/, const Scenario& /*scenario*/) {
    return std::make_unique<HazardObserver>(routes[i].hazards);
  };
  run_episodes(episodes, towns, options, make_observer, [&](std::size_t i, CaseResult& run) {
    RouteResult& route = routes[i];
    if (run.error) {
      results.errors.push_back({route.id, route.map, *run.error});
      return;
    }
    route.score = route_score_of(run);
    route.agent_failed = agent_failed(run);
    route.wall_seconds = run.wall_seconds;
    add_left_out_outcomes(route, run);
    results.routes.push_back(std::move(route));
  });
  return results;
}

LeaderboardRules parse_leaderboard_rules(std::string_view text) {
  for (const auto rules : {LeaderboardRules::v1_0, LeaderboardRules::v2_0, LeaderboardRules::v2_1}) {
    if (text == name(rules)) return rules;
  }
  throw InputError({.file = "--rules"}, fmt::format("expected 1.0, 2.0 or 2.1, but found \"{}\"", text));
}

}  // namespace roadtest
