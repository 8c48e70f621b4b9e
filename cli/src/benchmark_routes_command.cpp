#include <map>
#include <ostream>

#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include "benchmark_run.hpp"
#include "roadtest/base/text.hpp"
#include "roadtest/report/text.hpp"
#include "roadtest/suites/leaderboard.hpp"

namespace roadtest::cli {
namespace {

std::optional<LeaderboardRules> rules_named(const std::string& given) {
  if (given.empty()) return std::nullopt;
  for (const auto rules : {LeaderboardRules::v1_0, LeaderboardRules::v2_0, LeaderboardRules::v2_1}) {
    if (given == name(rules)) return rules;
  }
  throw InputError({.file = "--rules"}, fmt::format("expected 1.0, 2.0 or 2.1, but found \"{}\"", given));
}

std::string counts_of(const RouteScore& score) {
  std::map<InfractionKind, int> counts;
  for (const Infraction& infraction : score.infractions) ++counts[infraction.kind];
  std::string text;
  for (const auto& [kind, count] : counts) text += fmt::format(", {} {}", count, name(kind));
  if (score.outside_lanes > 0) text += fmt::format(", {:.1f} m outside lanes", score.outside_lanes);
  return text;
}

/// The results, by route and in all.
class RouteSummary {
 public:
  void add(const RouteEpisode& episode, const RouteResult& result) {
    const RouteScore& score = result.score;
    const std::string ending(result.agent_failed ? "agent_failed" : name(score.ending));
    table_.add({episode.name, ending + counts_of(score), fmt::format("{:.0f}", episode.length),
                fmt::format("{:.1f}", score.completion), fmt::format("{:.3f}", score.penalty),
                fmt::format("{:.1f}", score.score())});
    Json route{{"id", episode.id},
               {"map", episode.map},
               {"completion", score.completion},
               {"penalty", score.penalty},
               {"score", score.score()},
               {"rules", name(episode.rules)},
               {"ending", ending},
               {"length", episode.length},
               {"time", score.end.time},
               {"outside_lanes", score.outside_lanes},
               {"infractions", json_of(score.infractions)},
               {"hazards", Json::array()},
               {"left_out", Json::array()}};
    for (const auto& [hazard, type, left_out] : result.hazards) {
      route[left_out.empty() ? "hazards" : "left_out"].push_back({{"name", hazard}, {"type", type}});
      if (left_out.empty()) continue;
      route["left_out"].back()["reason"] = left_out;
      notes_ += fmt::format("{}: left out {}: {}\n", episode.name, hazard, left_out);
    }
    routes_.push_back(std::move(route));
    scored_.push_back({&episode, &result});
  }

  void add(const std::string& id, const std::string& map, const Diagnostic& error) {
    errors_.push_back({{"id", id}, {"map", map}, {"error", error.message}});
  }

  std::span<const ScoredRoute> scored() const { return scored_; }

  std::size_t wanted() const { return routes_.size() + errors_.size(); }

  double mean(const char* figure) const {
    double sum = 0;
    for (const Json& route : routes_) sum += route[figure].get<double>();
    return routes_.empty() ? 0 : sum / static_cast<double>(routes_.size());
  }

  std::string text() const {
    Table table = table_;
    table.add({"Mean", fmt::format("over {} of {} routes", routes_.size(), wanted()), "",
               fmt::format("{:.1f}", mean("completion")), fmt::format("{:.3f}", mean("penalty")),
               fmt::format("{:.1f}", mean("score"))});
    return table.text() + (notes_.empty() ? "" : "\n" + notes_);
  }

  Json json() const {
    Json summary{{"routes", routes_.size()}, {"errors", errors_.size()}};
    for (const char* figure : {"completion", "penalty", "score"})
      summary[figure] = routes_.empty() ? Json() : Json(mean(figure));
    return {{"format", 1}, {"summary", summary}, {"routes", routes_}, {"errors", errors_}};
  }

 private:
  Table table_{{"Route", "Outcome", "Metres", "Completion", "Penalty", "Score"}, 2};
  std::string notes_;
  Json routes_ = Json::array();
  Json errors_ = Json::array();
  std::vector<ScoredRoute> scored_;
};

/// A hazard that could not be staged is no fault of the agent's.
void list_left_out(const RouteResult& result, CaseResult& run) {
  std::erase_if(run.outcomes, [](const Outcome& outcome) { return outcome.kind == "event"; });
  for (const HazardFate& hazard : result.hazards) {
    if (!hazard.left_out.empty())
      run.outcomes.push_back({"left out", {}, {.message = hazard.name + ": " + hazard.left_out}});
  }
}

class Routes final : public Command {
 public:
  Arguments arguments() override {
    return Arguments{
               {"FILE", &file_, "A route file of the Leaderboard, in format 1.0 or 2.0"},
               {"--rules VERSION", &rules_, "1.0, 2.0 or 2.1; by default, the file's format"},
               {"--leaderboard-json FILE", &results_.path, "Write the Leaderboard's own results file"}} +
           run_.arguments();
  }

  int run(const Console& console) override {
    run_.prepare(
        "roadtest benchmark routes " + shell_word(file_) + (rules_.empty() ? "" : " --rules " + rules_),
        results_);

    RouteSummary summary;
    const std::vector<RouteEpisode> episodes = stage(summary, console);
    std::vector<const Episode*> drives;
    for (const RouteEpisode& episode : episodes) drives.push_back(&episode);
    std::vector<RouteResult> results(episodes.size());
    const std::vector<CaseResult> runs = run_.run(
        drives, [&](std::size_t i, const auto&... /*rest*/) { return referee(episodes[i], results[i]); },
        [&](std::size_t i, CaseResult& run) { list_left_out(results[i], run); }, console);

    for (std::size_t i = 0; i < episodes.size(); ++i) {
      const RouteEpisode& episode = episodes[i];
      runs[i].error ? summary.add(episode.id, episode.map, *runs[i].error) : summary.add(episode, results[i]);
    }
    results_.write(console, [&](std::ostream& out) {
      write_leaderboard_results(out, summary.scored(), summary.wanted());
    });
    return run_.finish(summary.text(), summary.json(),
                       episodes.empty() ? std::nullopt : std::optional(summary.mean("score")), console);
  }

 private:
  std::vector<RouteEpisode> stage(RouteSummary& summary, const Console& console) {
    const std::optional<LeaderboardRules> rules = rules_named(rules_);
    const std::vector<ListedRoute> routes = read_route_file(file_);
    std::vector<CaseInfo> candidates;
    for (const ListedRoute& route : routes)
      candidates.push_back(
          {.name = route.name(), .scenario = route.town + "/" + route.id, .tags = {route.map()}});
    std::vector<RouteEpisode> episodes;
    for (const std::size_t i : run_.choose(std::move(candidates))) {
      try {
        episodes.push_back(route_episode(routes[i], run_.maps().towns(), run_.options(), rules));
      } catch (const InputError& error) {
        run_.report(error.diagnostic(), console);
        summary.add(routes[i].id, routes[i].map(), error.diagnostic());
      }
    }
    return episodes;
  }

  std::string file_;
  std::string rules_;
  Output results_;
  BenchmarkRun run_;
};

}  // namespace

Commands benchmark_routes_command() {
  return {{"benchmark routes", "Score an agent on the CARLA Leaderboard's routes",
           "roadtest benchmark routes routes_training.xml --filter 'Town01/*' --min-score 90",
           std::make_shared<Routes>()}};
}

}  // namespace roadtest::cli
