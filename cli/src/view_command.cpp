#include <ostream>

#include <fmt/core.h>

#include "output.hpp"
#include "roadtest/oracles/comparison.hpp"
#include "roadtest/report/html.hpp"
#include "roadtest/report/text.hpp"
#include "roadtest/runner/recorded_blueprints.hpp"
#include "roadtest/trace/recording.hpp"
#include "trace_commands.hpp"

namespace roadtest::cli {
namespace {

namespace fs = std::filesystem;

Outcome outcome_of(const Comparison& comparison) {
  const auto& divergence = comparison.divergence;
  if (!divergence) return {"compare", {}, {.message = "the two traces agree within the tolerances"}};
  return {"compare", {}, {.passed = false, .message = divergence->message, .moment = divergence->moment}};
}

/// A trace's label: its file name, or its whole path if `other` has the same file name.
std::string label_of(const fs::path& file, const fs::path& other) {
  return file.filename() == other.filename() ? file : file.filename();
}

class View final : public Command {
 public:
  Arguments arguments() override {
    return Arguments{
               {"FILE", &files_, std::string(trace_file_help) + "; a second trace is overlaid on the first"},
               {"-o,--out,--html FILE", &page_,
                "The HTML page to write (default: the first trace's name with .html)"},
               {"--offset SECONDS", &offset_, "The second trace's time when the first trace's time is 0"}} +
           map_.arguments();
  }

  int run(const Console& console) override {
    check_arguments();
    const bool compares = files_.size() == 2;
    const std::unique_ptr<TraceReader> first = open_trace(files_.front(), blueprint_extent);
    const TraceTown town = map_.attach(*first, console);
    if (!town.found()) warn_of_missing_map(town, console);

    std::vector<ShownTrace> traces{{label_of(files_.front(), compares ? files_.back() : ""), first.get()}};
    CaseResult result{.info = {.name = first->header().title.empty() ? traces[0].name : first->header().title,
                               .file = files_.front()}};
    const std::unique_ptr<TraceReader> second =
        compares ? open_trace(files_.back(), blueprint_extent) : nullptr;
    if (compares) {
      const Comparison comparison = compare();
      traces.push_back({label_of(files_.back(), files_.front()), second.get(), comparison.offset});
      for (const ActorErrors& actor : comparison.actors)
        traces.back().counterparts[actor.partner] = actor.name;
      result = {.info = {.name = fmt::format("{} against {}", traces[0].name, traces[1].name)},
                .outcomes = {outcome_of(comparison)}};
    }

    HtmlReport report;
    report.add(result, town.found() ? &town.town() : nullptr, traces);
    for (const ShownTrace& trace : traces) print_warnings(trace.reader->warnings(), console);
    page_.write(console, [&](std::ostream& out) { report.write(out); });
    if (!page_.is_standard()) console.out << "wrote " << printable(page_.path) << '\n';
    return all_passed;
  }

 private:
  void check_arguments() {
    if (files_.size() > 2) {
      throw InputError(fmt::format("trace view shows one trace or two, but was given {}", files_.size()));
    }
    if (offset_ && files_.size() == 1)
      throw InputError({.file = "--offset"}, "an offset needs a second trace");
    if (page_.wanted()) return;
    page_.path = fs::path(files_.front()).filename().replace_extension(".html");
    claims().add_output("the page", page_.path);
    page_.check();
  }

  void warn_of_missing_map(const TraceTown& town, const Console& console) const {
    const Diagnostic warning{{.file = files_.front()},
                             "the page shows no map, because " + town.why_missing()};
    print_warnings({&warning, 1}, console);
  }

  /// Compares the two traces with the default tolerances of `trace compare`.
  Comparison compare() const {
    return compare_traces(*open_trace(files_.front()), trace_format(files_.front()) != TraceFormat::csv,
                          {.file = files_.back(), .heading = from_degrees(1), .offset = offset_}, nullptr);
  }

  std::vector<std::string> files_;
  Output page_{.kind = FileKind::page};
  std::optional<double> offset_;
  TraceMapArguments map_;
};

}  // namespace

Commands view_command() {
  return {{"trace view", "Write an HTML page that replays one trace, or two overlaid",
           "roadtest trace view before.trace after.trace -o change.html", std::make_shared<View>()}};
}

}  // namespace roadtest::cli
