#include <algorithm>
#include <set>

#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include "figures.hpp"
#include "roadtest/base/text.hpp"
#include "roadtest/runner/open_loop.hpp"
#include "trace_commands.hpp"

namespace roadtest::cli {
namespace {

std::vector<double> window_lengths(const std::vector<std::string>& texts) {
  constexpr double longest = 60;
  std::set<double> lengths;
  for (const std::string& text : texts) {
    const double seconds = parse_number(text).value_or(0);
    if (seconds <= 0 || seconds > longest) {
      throw InputError(
          {.file = "--window"},
          fmt::format("expected seconds, above 0 and at most {}, but found \"{}\"", longest, text));
    }
    lengths.insert(seconds);
  }
  return {lengths.begin(), lengths.end()};
}

std::string as_text(const OpenLoopReport& report) {
  Table table(
      {"actor", "role", "type", "physics", "after s", "windows", "mean m", "95 % m", "mean m/s", "95 % m/s"},
      4);
  for (const auto& [info, recorded_physics, windows] : report.vehicles) {
    for (const auto& [seconds, count, position, speed] : windows) {
      std::vector<std::string> row{info.name,
                                   info.role,
                                   info.blueprint,
                                   recorded_physics ? "recorded" : "assumed",
                                   fmt::format("{:g}", seconds),
                                   std::to_string(count)};
      for (const double error : {position.mean, position.percentile_95, speed.mean, speed.percentile_95})
        row.push_back(count > 0 ? fmt::format("{:.2f}", error) : "-");
      table.add(std::move(row));
    }
  }
  return table.text();
}

Json as_json(const VehicleReplay& vehicle) {
  Json json{{"actor", vehicle.info.name},
            {"role", vehicle.info.role},
            {"type", vehicle.info.blueprint},
            {"physics", vehicle.recorded_physics ? "recorded" : "assumed"}};
  for (const WindowErrors& errors : vehicle.windows) {
    const std::string length = fmt::format("{:g}", errors.seconds);
    const auto figure = [&](double error) { return errors.count > 0 ? Json(error) : Json(); };
    json["windows"][length] = errors.count;
    json["position_error"][length] = figure(errors.position.mean);
    json["position_error_95"][length] = figure(errors.position.percentile_95);
    json["speed_error"][length] = figure(errors.speed.mean);
    json["speed_error_95"][length] = figure(errors.speed.percentile_95);
  }
  return json;
}

class Replay final : public Command {
 public:
  Arguments arguments() override {
    return Arguments{{"FILE", &file_, trace_file_help},
                     {"--window SECONDS", &windows_,
                      "How long the vehicle model runs open-loop before its error is measured; repeatable "
                      "(default: 2 and 5)"},
                     json_argument(json_)} +
           map_.arguments();
  }

  int run(const Console& console) override {
    if (map_.is_given())
      map_.attach(*open_trace(file_), console);  // Only validates `--map`; the replay needs no map.
    const OpenLoopReport report = replay_controls(file_, window_lengths(windows_));
    print_warnings(report.warnings, console);
    Json json{{"format", 1}, {"actors", Json::array()}};
    for (const VehicleReplay& vehicle : report.vehicles) json["actors"].push_back(as_json(vehicle));
    publish(as_text(report), json, json_, console);
    return all_passed;
  }

 private:
  std::string file_;
  std::vector<std::string> windows_{"2", "5"};
  Output json_;
  TraceMapArguments map_;
};

}  // namespace

CommandEntry trace_replay_command() {
  return {"trace replay", "Replay a trace's controls through the vehicle model, and measure the drift",
          "roadtest trace replay drive.log", std::make_shared<Replay>()};
}

}  // namespace roadtest::cli
