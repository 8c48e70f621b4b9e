#include <algorithm>
#include <ranges>

#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include "figures.hpp"
#include "roadtest/base/text.hpp"
#include "roadtest/oracles/comparison.hpp"
#include "roadtest/trace/recording.hpp"
#include "trace_commands.hpp"

namespace roadtest::cli {
namespace {

ErrorStats in_degrees(const ErrorStats& angle) {
  return {to_degrees(angle.mean), to_degrees(angle.largest), angle.time_of_largest};
}

std::string error_table(const Comparison& comparison) {
  Table table({"actor", "frames", "mean m", "max m", "mean m/s", "max m/s", "mean deg", "max deg"}, 1);
  for (const ActorErrors& actor : comparison.actors) {
    std::vector row{actor.name == actor.partner ? actor.name : actor.name + " = " + actor.partner,
                    std::to_string(actor.samples)};
    for (const ErrorStats& errors : {actor.position, actor.speed, in_degrees(actor.heading)})
      row.insert(row.end(), {fmt::format("{:.3f}", errors.mean), fmt::format("{:.3f}", errors.largest)});
    table.add(std::move(row));
  }
  return table.text();
}

std::string as_text(const Comparison& comparison) {
  constexpr std::size_t most_events = 20;
  std::string text = error_table(comparison) + "\n";
  if (comparison.offset != 0)
    text += fmt::format("The second trace's clock is {:.3f} s ahead.\n", comparison.offset);
  if (!comparison.only_in_first.empty())
    text += fmt::format("Actors only in the first trace: {}\n", listed(comparison.only_in_first, "and"));
  if (!comparison.only_in_second.empty())
    text += fmt::format("Actors only in the second trace: {}\n", listed(comparison.only_in_second, "and"));
  for (const auto& [time, what, in_first] : comparison.events | std::views::take(most_events))
    text += fmt::format("Only in the {} trace, at {:.2f} s: {}\n", in_first ? "first" : "second", time, what);
  if (comparison.events.size() > most_events)
    text +=
        fmt::format("And {} more such events, which --json lists.\n", comparison.events.size() - most_events);
  if (!comparison.divergence) return text + "The traces agree within the tolerances.\n";
  const Moment& moment = comparison.divergence->moment;
  return text + fmt::format("First divergence at tick {} ({:.2f} s): {}\n", moment.tick, moment.time,
                            comparison.divergence->message);
}

Json as_json(const ErrorStats& errors) {
  return {{"mean", errors.mean}, {"max", errors.largest}, {"time_of_max", errors.time_of_largest}};
}

Json as_json(const Divergence& divergence) {
  const Moment& moment = divergence.moment;
  return {{"tick", moment.tick},
          {"time", moment.time},
          {"actor", moment.actor.empty() ? Json() : Json(moment.actor)},
          {"quantity", divergence.quantity},
          {"message", divergence.message}};
}

Json as_json(const Comparison& comparison) {
  Json json{{"format", 1},
            {"divergence", comparison.divergence ? as_json(*comparison.divergence) : Json()},
            {"offset", comparison.offset},
            {"actors", Json::array()},
            {"only_in_first", comparison.only_in_first},
            {"only_in_second", comparison.only_in_second},
            {"events", Json::array()}};
  for (const ActorErrors& actor : comparison.actors) {
    json["actors"].push_back({{"actor", actor.name},
                              {"partner", actor.partner},
                              {"frames", actor.samples},
                              {"position", as_json(actor.position)},
                              {"speed", as_json(actor.speed)},
                              {"heading", as_json(in_degrees(actor.heading))}});
  }
  for (const auto& [time, what, in_first] : comparison.events)
    json["events"].push_back({{"time", time}, {"what", what}, {"only_in", in_first ? "first" : "second"}});
  return json;
}

class Compare final : public Command {
 public:
  Arguments arguments() override {
    return Arguments{
               {"A", &first_, trace_file_help},
               {"B", &second_, "The trace to compare with A"},
               {"--position METRES", &options_.position,
                "The tolerance for an actor's position (default: 0.1)"},
               {"--speed M/S", &options_.speed, "The tolerance for an actor's speed (default: 0.1)"},
               {"--heading DEGREES", &heading_, "The tolerance for an actor's yaw (default: 1)"},
               {"--actor ACTOR", &options_.actors,
                "Compare only the actors with this name or role; repeatable"},
               {"--offset SECONDS", &options_.offset, "The time in trace B when the time in trace A is 0"},
               {"--overlap", &overlap_, "Compare only the time span that both traces cover"},
               json_argument(json_)} +
           map_.arguments();
  }

  int run(const Console& console) override {
    if (std::min({options_.position, options_.speed, heading_}) < 0)
      throw InputError("a tolerance cannot be negative");
    options_.file = second_;
    options_.heading = from_degrees(heading_);
    options_.whole = !overlap_;

    const std::unique_ptr<TraceReader> first = open_trace(first_);
    const TraceTown town = map_.attach(*first, console);
    const Comparison comparison = compare_traces(*first, trace_format(first_) != TraceFormat::csv, options_,
                                                 town.found() ? &town.map() : nullptr);
    print_warnings(first->warnings(), console);
    if (second_ != first_) print_warnings(comparison.warnings, console);
    publish(as_text(comparison), as_json(comparison), json_, console);
    return comparison.divergence ? something_failed : all_passed;
  }

 private:
  std::string first_;
  std::string second_;
  MatchesTrace options_;
  double heading_ = 1;
  bool overlap_ = false;
  Output json_;
  TraceMapArguments map_;
};

}  // namespace

CommandEntry trace_compare_command() {
  return {"trace compare", "Measure how two traces differ",
          "roadtest trace compare carla.log ours.trace --position 0.5 --speed 1",
          std::make_shared<Compare>()};
}

}  // namespace roadtest::cli
