#include <map>
#include <ostream>

#include <fmt/core.h>

#include "benchmark_run.hpp"
#include "figures.hpp"
#include "roadtest/report/text.hpp"
#include "roadtest/suites/leaderboard.hpp"

namespace roadtest::cli {
namespace {

/// How the route ended, followed by its infractions: `completed, 2 red_light`.
std::string route_outcome(const RouteResult& route) {
  std::map<InfractionKind, int> counts;
  for (const Infraction& infraction : route.score.infractions) ++counts[infraction.kind];
  std::string text(route.ending());
  for (const auto& [kind, count] : counts) text += fmt::format(", {} {}", count, name(kind));
  if (route.score.outside_lanes > 0)
    text += fmt::format(", {:.1f} m outside lanes", route.score.outside_lanes);
  return text;
}

std::string routes_table(const RouteResults& results) {
  Table table({"Route", "Outcome", "Metres", "Completion", "Penalty", "Score"}, 2);
  std::string notes;
  for (const RouteResult& route : results.routes) {
    const RouteScore& score = route.score;
    table.add({route.name(), route_outcome(route), fmt::format("{:.0f}", route.length),
               fmt::format("{:.1f}", score.completion), fmt::format("{:.3f}", score.penalty),
               fmt::format("{:.1f}", score.score())});
    for (const HazardResult& hazard : route.hazards) {
      if (hazard.left_out)
        notes += fmt::format("{}: left out {}: {}\n", route.name(), hazard.name, *hazard.left_out);
    }
  }
  const RouteMeans means = results.means().value_or(RouteMeans{});
  table.add({"Mean", fmt::format("over {} of {} routes", results.routes.size(), results.selected()), "",
             fmt::format("{:.1f}", means.completion), fmt::format("{:.3f}", means.penalty),
             fmt::format("{:.1f}", means.score)});
  return table.text() + (notes.empty() ? "" : "\n" + notes);
}

class RoutesCommand final : public Command {
 public:
  Arguments arguments() override {
    return Arguments{{"FILE", &file_, "A Leaderboard route file, in format 1.0 or 2.0"},
                     {"--rules VERSION", &rules_,
                      "The scoring rules: 1.0, 2.0 or 2.1; by default, the file's format"},
                     {"--leaderboard-json FILE", &leaderboard_json_,
                      "Write the results in the Leaderboard's own format"}} +
           run_.arguments();
  }

  int run(const Console& console) override {
    const auto rules = rules_.empty() ? std::nullopt : std::optional(parse_leaderboard_rules(rules_));
    const std::string command =
        "roadtest benchmark routes " + shell_word(file_) + (rules ? " --rules " + rules_ : "");
    const BenchmarkOptions options = run_.start(command, console, leaderboard_json_);

    const RouteResults results = benchmark_routes(file_, run_.towns(), options, rules);

    leaderboard_json_.write(console, [&](std::ostream& out) { write_leaderboard_results(out, results); });
    const std::optional<RouteMeans> means = results.means();
    return run_.finish(
        routes_table(results), [&](std::ostream& out) { write_json(out, results); },
        means ? std::optional(means->score) : std::nullopt, console);
  }

 private:
  std::string file_;
  std::string rules_;
  Output leaderboard_json_;
  BenchmarkRun run_;
};

}  // namespace

Commands benchmark_routes_command() {
  return {{"benchmark routes", "Score an agent on the CARLA Leaderboard's routes",
           "roadtest benchmark routes routes_training.xml --filter 'Town01/*' --min-score 90",
           std::make_shared<RoutesCommand>()}};
}

}  // namespace roadtest::cli
