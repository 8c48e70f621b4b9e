#include <algorithm>
#include <map>
#include <ostream>

#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include "benchmark_run.hpp"
#include "roadtest/report/text.hpp"
#include "roadtest/suites/corl.hpp"

namespace roadtest::cli {
namespace {

using enum InfractionKind;
constexpr std::array paper_kinds{opposite_lane, sidewalk, static_collision, vehicle_collision,
                                 walker_collision};

/// The sum of some episodes.
class Total {
 public:
  void add(const CorlResult& result) {
    ++episodes_;
    successes_ += result.success ? 1 : 0;
    km_ += result.driven / 1000;
    for (const Infraction& infraction : result.infractions) ++counts_[infraction.kind];
  }

  double success() const { return episodes_ == 0 ? 0 : 100.0 * successes_ / episodes_; }

  std::vector<std::string> row(std::string map, std::string_view task) {
    std::vector<std::string> cells{std::move(map), std::string(task), std::to_string(episodes_),
                                   fmt::format("{:.1f} %", success()), fmt::format("{:.1f}", km_)};
    for (const InfractionKind kind : paper_kinds)
      cells.push_back(counts_[kind] == 0 ? fmt::format("> {:.1f}", km_)
                                         : fmt::format("{:.2f}", km_ / counts_[kind]));
    return cells;
  }

  Json json() {
    Json figures{{"episodes", episodes_}, {"success", success()}, {"km", km_}};
    for (const InfractionKind kind : paper_kinds) {
      figures["infractions"][name(kind)] = counts_[kind];
      figures["km_between"][name(kind)] = counts_[kind] == 0 ? Json() : Json(km_ / counts_[kind]);
    }
    return figures;
  }

 private:
  int episodes_ = 0;
  int successes_ = 0;
  double km_ = 0;
  std::map<InfractionKind, int> counts_;
};

/// The results, by episode, by task and in all.
class Summary {
 public:
  void add(const CorlEpisode& episode, const CorlResult& result) {
    const std::string& map = episode.town->map().name();
    if (tasks_.empty() || tasks_.back().map != map || tasks_.back().task != episode.task)
      tasks_.push_back({map, episode.task});
    tasks_.back().total.add(result);
    all_.add(result);
    episodes_.push_back({{"name", episode.name},
                         {"map", map},
                         {"task", name(episode.task)},
                         {"success", result.success},
                         {"agent_failed", result.agent_failed},
                         {"length", episode.length},
                         {"time_allowed", episode.time_allowed},
                         {"time", result.time},
                         {"driven", result.driven},
                         {"infractions", json_of(result.infractions)}});
  }

  void add(const CorlEpisode& episode, const Diagnostic& error) {
    errors_.push_back({{"name", episode.name}, {"error", error.message}});
  }

  double success() const { return all_.success(); }

  std::string text() {
    Table table({"Map", "Task", "Episodes", "Success", "km", "Opposite lane", "Sidewalk", "Static", "Car",
                 "Pedestrian"},
                2);
    for (auto& [map, task, total] : tasks_) table.add(total.row(map, name(task)));
    table.add(all_.row("All", ""));
    return table.text() + "\nThe last five columns are kilometres between infractions.\n";
  }

  Json json() {
    Json tasks = Json::array();
    for (auto& [map, task, total] : tasks_) {
      tasks.push_back({{"map", map}, {"task", name(task)}});
      tasks.back().update(total.json());
    }
    return {{"format", 1},
            {"summary", all_.json()},
            {"tasks", tasks},
            {"episodes", episodes_},
            {"errors", errors_}};
  }

 private:
  struct Task {
    std::string map;
    CorlTask task;
    Total total{};
  };

  std::vector<Task> tasks_;
  Total all_;
  Json episodes_ = Json::array();
  Json errors_ = Json::array();
};

/// They do not decide the episode, so each is listed as a remark.
void list_infractions(const CorlResult& result, CaseResult& run) {
  for (const Infraction& one : result.infractions) {
    const std::string message = fmt::format("{} at {:.2f} s {}", name(one.kind), one.moment.time, one.other);
    run.outcomes.push_back({"infraction", {}, {.message = message}});
  }
}

class Corl final : public Command {
 public:
  Arguments arguments() override {
    return Arguments{{"MAP", &maps_, "Paths, names such as Town01, or generators"}} + run_.arguments();
  }

  int run(const Console& console) override {
    std::string command = "roadtest benchmark corl2017";
    for (const std::string& map : maps_) command += " " + shell_word(map);
    run_.prepare(command);

    const std::vector<CorlEpisode> episodes = chosen(draw(console));
    std::vector<const Episode*> drives;
    for (const CorlEpisode& episode : episodes) drives.push_back(&episode);
    std::vector<CorlResult> results(episodes.size());
    const std::vector<CaseResult> runs = run_.run(
        drives, [&](std::size_t i, const auto&... /*rest*/) { return referee(episodes[i], results[i]); },
        [&](std::size_t i, CaseResult& run) { list_infractions(results[i], run); }, console);

    Summary summary;
    for (std::size_t i = 0; i < episodes.size(); ++i)
      runs[i].error ? summary.add(episodes[i], *runs[i].error) : summary.add(episodes[i], results[i]);
    return run_.finish(summary.text(), summary.json(),
                       episodes.empty() ? std::nullopt : std::optional(summary.success()), console);
  }

 private:
  std::vector<CorlEpisode> draw(const Console& console) {
    std::vector<CorlEpisode> all;
    for (const std::string& map : maps_) {
      const auto town = run_.maps().find(map, console);
      const std::size_t before = all.size();
      for (const CorlTask task : corl_tasks) {
        const std::vector<CorlEpisode> episodes = corl_episodes(town, task, run_.options());
        if (episodes.empty())
          console.err << printable(fmt::format("{}: warning: no route suits the task {}\n", map, name(task)));
        all.insert(all.end(), episodes.begin(), episodes.end());
      }
      if (all.size() == before) throw InputError({.file = map}, "this map has no route for any task");
    }
    return all;
  }

  std::vector<CorlEpisode> chosen(const std::vector<CorlEpisode>& all) const {
    std::vector<CaseInfo> candidates;
    for (const CorlEpisode& episode : all)
      candidates.push_back({.name = episode.name, .tags = {std::string(name(episode.task))}});
    std::vector<CorlEpisode> episodes;
    for (const std::size_t i : run_.choose(std::move(candidates))) episodes.push_back(all[i]);
    return episodes;
  }

  std::vector<std::string> maps_;
  BenchmarkRun run_;
};

}  // namespace

Commands benchmark_corl_command() {
  return {{"benchmark corl2017", "Score an agent on the four tasks of CARLA's paper",
           "roadtest benchmark corl2017 Town01 Town02 --agent '{type: basic, speed: 30 km/h}'",
           std::make_shared<Corl>()}};
}

}  // namespace roadtest::cli
