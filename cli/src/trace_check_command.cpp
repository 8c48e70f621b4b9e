#include <algorithm>
#include <utility>

#include "reports.hpp"
#include "roadtest/dsl/load.hpp"
#include "roadtest/runner/evaluator.hpp"
#include "roadtest/runner/recorded_blueprints.hpp"
#include "trace_commands.hpp"
#include "trace_source.hpp"

namespace roadtest::cli {
namespace {

CaseResult judge(TraceReader& reader, const Expectations& expected, const TownView& town) {
  Evaluator evaluator(expected.scenario, {.town = town, .channels = reader.header().channels});
  const Frame* last = nullptr;
  while (const Frame* frame = reader.next()) {
    evaluator.observe(*frame);
    last = frame;
  }
  if (last == nullptr) throw InputError("this trace has no frames");
  return evaluator.conclude(*last, expected.info);
}

class CheckTrace final : public Command {
 public:
  Arguments arguments() override {
    return Arguments{{"FILE", &file_, any_trace},
                     {"--expect FILE", &expect_, "A scenario, or a mapping with only expect", true},
                     {"--set NAME=VALUE", &options_.set, "Give one of its parameters a value"}} +
           map_.arguments() + reports_.arguments();
  }

  int run(const Console& console) override {
    std::vector<Expectations> cases = load_expectations(expect_, map_.maps().towns(), options_);
    keep_those_of(open_trace(file_)->header().title, cases);
    Reports reports(reports_, console, cases.size());
    for (const Expectations& expected : cases) {
      CaseResult result{.info = expected.info};
      try {
        with_source_location({.file = file_}, [&] { check(expected, console, result); });
      } catch (const InputError& error) {
        result.error = error.diagnostic();
      }
      reports.add(std::move(result));
    }
    return reports.finish();
  }

 private:
  /// A trace that one case of the file made is held to that case alone.
  static void keep_those_of(const std::string& title, std::vector<Expectations>& cases) {
    const auto is_another = [&](const Expectations& expected) { return expected.info.name != title; };
    if (!std::ranges::all_of(cases, is_another)) std::erase_if(cases, is_another);
  }

  void check(const Expectations& expected, const Console& console, CaseResult& result) {
    const std::unique_ptr<TraceReader> reader = open_trace(file_, blueprint_extent);
    const TraceTown town = map_.attach(*reader, console, expected.town);
    if (!std::exchange(warned_, true)) print_warnings(reader->warnings(), console);

    const std::vector<EventSpec>& events = expected.scenario.events;
    const auto required = std::ranges::find(events, false, &EventSpec::optional);
    if (!reader->header().channels.plans && required != events.end()) {
      const char* message = "only a trace of a run can show whether events fired, so that is not checked";
      print_warnings({{{required->source, message}}}, console);
    }
    result = judge(*reader, expected, town);
  }

  std::string file_;
  std::string expect_;
  LoadOptions options_;
  TraceMapArguments map_;
  ReportArguments reports_;
  bool warned_ = false;
};

}  // namespace

CommandEntry trace_check_command() {
  return {"trace check", "Put expectations to a trace", "roadtest trace check crash.log --expect rules.yaml",
          std::make_shared<CheckTrace>()};
}

}  // namespace roadtest::cli
