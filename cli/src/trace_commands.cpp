// The commands that turn a trace into another file.

#include "trace_commands.hpp"

#include <ostream>

#include <fmt/core.h>

#include "output.hpp"
#include "roadtest/base/text.hpp"
#include "roadtest/dsl/compose.hpp"
#include "roadtest/dsl/from_trace.hpp"
#include "roadtest/dsl/load.hpp"
#include "roadtest/report/text.hpp"
#include "roadtest/runner/recorded_blueprints.hpp"
#include "roadtest/runner/suite.hpp"
#include "trace_source.hpp"

namespace roadtest::cli {
namespace {

void refuse_to_overwrite(const std::string& input, const Output& output) {
  std::error_code ignored;
  if (std::filesystem::equivalent(input, output.path, ignored))
    throw InputError({.file = output.path}, "this is the file to read; write to another");
}

class Convert final : public Command {
 public:
  Arguments arguments() override {
    return Arguments{{"FILE", &file_, any_trace},
                     {"-o,--out FILE", &out_.path, "A .csv or a .trace; - is CSV on standard output", true}} +
           map_.arguments();
  }

  int run(const Console& console) override {
    refuse_to_overwrite(file_, out_);
    const std::string extension = lower_case(std::filesystem::path(out_.path).extension().string());
    if (out_.is_standard() || extension == ".csv") {
      to_csv(console);
    } else if (extension == ".trace") {
      to_trace(console);
    } else {
      throw InputError({.file = out_.path}, "the name must end in .csv or .trace, which chooses the format");
    }
    return all_held;
  }

 private:
  void to_csv(const Console& console) const {
    const std::unique_ptr<TraceReader> reader = open_trace(file_);
    out_.write(console, [&](std::ostream& out) { copy(*reader, *create_csv_trace(out, reader->header())); });
    print_warnings(reader->warnings(), console);
  }

  /// A stored trace is to be judged as the recording would be, so it gets the lights and the sizes.
  void to_trace(const Console& console) {
    const std::unique_ptr<TraceReader> reader = open_trace(file_, blueprint_extent);
    const TraceTown town = map_.attach(*reader, console);
    TraceHeader header = reader->header();
    if (map_.is_given()) header.map = town.town().label();
    copy(*reader, *create_trace(out_.path, header));
    print_warnings(reader->warnings(), console);
    if (!town.found() && trace_format(file_) == TraceFormat::carla) {
      const std::string message =
          fmt::format("its lights are left out: the map {} was not found", header.map);
      print_warnings({{{{.file = file_}, message}}}, console);
    }
  }

  static void copy(TraceReader& reader, TraceWriter& writer) {
    while (const Frame* frame = reader.next()) writer.write(*frame);
    writer.finish();
  }

  std::string file_;
  Output out_;
  TraceMapArguments map_;
};

class MakeScenario final : public Command {
 public:
  Arguments arguments() override {
    return Arguments{{"FILE", &file_, any_trace},
                     {"-o,--out FILE", &out_.path, "The scenario to write; - is standard output", true},
                     {"--hero ACTOR", &options_.hero, "The name or role of the vehicle to hand to an agent"},
                     {"--agent YAML", &agent_, "Its agent; by default, the autopilot"},
                     {"--from SECONDS", &options_.from, "The file's time at which the scenario starts"},
                     {"--to SECONDS", &options_.to, "And at which it ends"}} +
           map_.arguments();
  }

  int run(const Console& console) override {
    refuse_to_overwrite(file_, out_);
    options_.trace = file_;
    options_.file =
        out_.is_standard() ? options_.trace.filename().replace_extension(".yaml").string() : out_.path;
    const std::unique_ptr<TraceReader> reader = open_trace(file_, blueprint_extent);
    const TraceTown town = map_.attach(*reader, console);
    options_.map =
        with_source_location({.file = file_}, [&] { return name_of(town.town(), reader->header().map); });
    print_warnings(reader->warnings(), console);

    auto [scenario, hero] = scenario_from_trace(options_, town.map());
    if (!agent_.empty()) scenario = with_agent(scenario, hero, agent_);
    out_.check();
    try_out(scenario, console);
    out_.write(console, [&](std::ostream& out) { out << to_yaml(scenario); });
    if (!out_.is_standard())
      console.out << printable(
          fmt::format("Wrote {}. Next: roadtest run {}\n", out_.path, shell_word(out_.path)));
    return all_held;
  }

 private:
  /// The recording's own name for the map is the portable one, where `run` will find it with no option.
  ScenarioNode name_of(const Town& town, const std::string& recorded) {
    const bool is_name = !recorded.starts_with('{') && !std::filesystem::path(recorded).has_parent_path();
    const bool needs_option = map_.is_given() || !map_.maps().as_given().empty();
    return is_name && !needs_option ? ScenarioNode(recorded) : map_node(town, options_.file);
  }

  void try_out(const ScenarioNode& scenario, const Console& console) {
    const LoadOptions options{.allow_exec = true, .python_agent = console.python_agent};  // Nothing is run.
    for (const Case& test : make_cases(scenario, options_.file, map_.maps().towns(), options)) {
      if (const std::optional<Diagnostic> fault = check_case(test)) throw InputError(*fault);
    }
  }

  std::string file_;
  Output out_;
  std::string agent_;
  FromTraceOptions options_;
  TraceMapArguments map_;
};

}  // namespace

Commands trace_commands() {
  return {
      trace_info_command(),
      {"trace convert", "Write a trace as CSV, or in roadtest's own format",
       "roadtest trace convert crash.log -o crash.csv", std::make_shared<Convert>()},
      trace_check_command(),
      trace_compare_command(),
      trace_replay_command(),
      {"trace scenario", "Write a scenario in which an agent takes the place of a recording's hero",
       "roadtest trace scenario crash.log -o crash.yaml --from 40 --to 55", std::make_shared<MakeScenario>()},
  };
}

}  // namespace roadtest::cli
