// The keys, labels and messages are those that the Leaderboard's statistics_manager.py writes, since people's
// scripts match on them.

#include <algorithm>
#include <array>
#include <cmath>
#include <ostream>

#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include "roadtest/suites/leaderboard.hpp"

namespace roadtest {
namespace {

using Json = nlohmann::ordered_json;

struct Column {
  const char* key;
  const char* label;
};

constexpr std::array score_columns{Column{"score_composed", "Avg. driving score"},
                                   Column{"score_route", "Avg. route completion"},
                                   Column{"score_penalty", "Avg. infraction penalty"}};
constexpr std::array infraction_columns{
    Column{"collisions_pedestrian", "Collisions with pedestrians"},
    Column{"collisions_vehicle", "Collisions with vehicles"},
    Column{"collisions_layout", "Collisions with layout"},
    Column{"red_light", "Red lights infractions"},
    Column{"stop_infraction", "Stop sign infractions"},
    Column{"outside_route_lanes", "Off-road infractions"},
    Column{"route_dev", "Route deviations"},
    Column{"route_timeout", "Route timeouts"},
    Column{"vehicle_blocked", "Agent blocked"},
    Column{"yield_emergency_vehicle_infractions", "Yield emergency vehicles infractions"},
    Column{"scenario_timeouts", "Scenario timeouts"},
    Column{"min_speed_infractions", "Min speed infractions"}};

bool is_first_version(const ScoredRoute& route) { return route.episode->rules == LeaderboardRules::v1_0; }

std::span<const Column> infractions_of(bool first_version) {
  constexpr std::size_t in_first_version = 9;
  return std::span(infraction_columns).first(first_version ? in_first_version : infraction_columns.size());
}

std::string place_of(const Moment& moment) {
  const Vec3 at = moment.position.value_or(Vec3{});
  return fmt::format("at (x={:.3f}, y={:.3f}, z={:.3f})", at.x, at.y, at.z);
}

void list(const Infraction& infraction, Json& lists) {
  using enum InfractionKind;
  const std::string place = place_of(infraction.moment);
  if (infraction.kind == red_light) {
    lists["red_light"].push_back(fmt::format("Agent ran a red light {} {}", infraction.other, place));
  } else if (infraction.kind == stop_sign) {
    lists["stop_infraction"].push_back(
        fmt::format("Agent ran a stop with id={} {}", infraction.other, place));
  } else {
    const char* key = infraction.kind == walker_collision    ? "collisions_pedestrian"
                      : infraction.kind == vehicle_collision ? "collisions_vehicle"
                                                             : "collisions_layout";
    const bool is_map = infraction.other.empty();
    lists[key].push_back(fmt::format("Agent collided against object with type={} and id={} {}",
                                     is_map ? "static.static" : infraction.blueprint,
                                     is_map ? "0" : infraction.other, place));
  }
}

/// Gives the status.
std::string list_ending(const RouteResult& result, Json& lists) {
  const RouteScore& score = result.score;
  if (score.ending == RouteEnding::completed) return "Completed";
  if (result.agent_failed) return "Failed - Agent crashed";
  if (score.ending == RouteEnding::timed_out) {
    lists["route_timeout"].push_back("Route timeout.");
    return "Failed - Agent timed out";
  }
  const bool deviated = score.ending == RouteEnding::deviated;
  const std::string what = deviated ? "Agent deviated from the route" : "Agent got blocked";
  lists[deviated ? "route_dev" : "vehicle_blocked"].push_back(what + " " + place_of(score.end));
  return "Failed - " + what;
}

Json record_of(const ScoredRoute& route, std::size_t index) {
  const RouteScore& score = route.result->score;
  Json lists;
  for (const Column& column : infractions_of(is_first_version(route))) lists[column.key] = Json::array();
  for (const Infraction& infraction : score.infractions) list(infraction, lists);
  if (score.outside_lanes > 0) {
    lists["outside_route_lanes"].push_back(fmt::format(
        "Agent went outside its route lanes for about {:.3f} meters ({:.2f}% of the completed route)",
        score.outside_lanes, 100 * score.outside_share));
  }
  const std::string status = list_ending(*route.result, lists);
  std::size_t count = 0;
  for (const Json& messages : lists) count += messages.size();
  return {{"index", index},
          {"route_id", "RouteScenario_" + route.episode->id + (is_first_version(route) ? "" : "_rep0")},
          {"status", !is_first_version(route) && status == "Completed" && count == 0 ? "Perfect" : status},
          {"num_infractions", count},
          {"infractions", lists},
          {"scores",
           {{"score_route", score.completion},
            {"score_penalty", score.penalty},
            {"score_composed", score.score()}}},
          {"meta",
           {{"route_length", route.episode->length},
            {"duration_game", score.end.time},
            {"duration_system", route.result->wall_seconds}}}};
}

double total(const Json& records, const char* group, const char* key) {
  double sum = 0;
  for (const Json& record : records) sum += record[group][key].get<double>();
  return sum;
}

/// 1.0 adds up the routes' rates. Later versions divide the totals, and give the kilometres off the lanes.
double rate_of(std::string_view key, const Json& records, std::span<const ScoredRoute> routes) {
  constexpr double least_km = 0.001;
  double count = 0;
  double km = 0;
  double rates = 0;
  double km_outside = 0;
  for (std::size_t i = 0; i < routes.size(); ++i) {
    const RouteScore& score = routes[i].result->score;
    const auto own = static_cast<double>(records[i]["infractions"].value(key, Json::array()).size());
    const double own_km = routes[i].episode->length / 1000 * score.completion / 100;
    count += own;
    km += own_km;
    rates += own_km > 0 ? own / own_km : 0;
    km_outside += score.outside_lanes / 1000;
  }
  if (is_first_version(routes.front())) return rates;
  return key == "outside_route_lanes" ? km_outside : count / std::max(km, least_km);
}

Json global_record_of(const Json& records, std::span<const ScoredRoute> routes) {
  const bool first_version = is_first_version(routes.front());
  const auto count = static_cast<double>(records.size());
  Json global{{"index", -1}, {"route_id", -1}, {"status", first_version ? "Completed" : "Perfect"}};
  for (const Column& column : infractions_of(first_version))
    global["infractions"][column.key] = rate_of(column.key, records, routes);
  for (const Column& column : score_columns) {
    const double mean = total(records, "scores", column.key) / count;
    double squares = 0;
    for (const Json& record : records)
      squares += std::pow(record["scores"][column.key].get<double>() - mean, 2);
    global[first_version ? "scores" : "scores_mean"][column.key] = mean;
    global["scores_std_dev"][column.key] = count > 1 ? std::sqrt(squares / (count - 1)) : 0;
  }
  global["meta"] = {{"total_length", total(records, "meta", "route_length")},
                    {"duration_game", total(records, "meta", "duration_game")},
                    {"duration_system", total(records, "meta", "duration_system")},
                    {"exceptions", Json::array()}};
  for (const Json& record : records) {
    const std::string status = record["status"];
    if (status == "Completed" && global["status"] == "Perfect") global["status"] = status;
    if (!status.starts_with("Failed")) continue;
    global["status"] = "Failed";
    global["meta"]["exceptions"].push_back(Json::array({record["route_id"], record["index"], status}));
  }
  return global;
}

}  // namespace

void write_leaderboard_results(std::ostream& out, std::span<const ScoredRoute> routes, std::size_t wanted) {
  Json records = Json::array();
  for (const ScoredRoute& route : routes) records.push_back(record_of(route, records.size()));
  Json global = Json::object();
  Json values = Json::array();
  Json labels = Json::array();
  const auto add = [&](const char* group, std::span<const Column> columns) {
    for (const Column& column : columns) {
      values.push_back(fmt::format("{:.3f}", global[group][column.key].get<double>()));
      labels.push_back(column.label);
    }
  };
  if (!routes.empty()) {
    global = global_record_of(records, routes);
    add(is_first_version(routes.front()) ? "scores" : "scores_mean", score_columns);
    add("infractions", infractions_of(is_first_version(routes.front())));
  }
  const Json results{
      {"_checkpoint",
       {{"global_record", global}, {"progress", {routes.size(), wanted}}, {"records", records}}},
      {"entry_status", routes.size() == wanted ? "Finished" : "Started"},
      {"eligible", routes.size() == wanted},
      {"sensors", Json::array()},
      {"values", values},
      {"labels", labels}};
  out << results.dump(2, ' ', false, Json::error_handler_t::replace) << '\n';
}

}  // namespace roadtest
