#include <ostream>

#include <fmt/core.h>

#include "roadtest/base/text.hpp"
#include "roadtest/render/render.hpp"
#include "roadtest/report/progress.hpp"
#include "trace_commands.hpp"

namespace roadtest::cli {
namespace {

class Render final : public Command {
 public:
  Arguments arguments() override {
    return Arguments{
               {"SOURCE", &source_, "A scenario, a roadtest trace, a CARLA recording or a CSV log"},
               {"-o,--out FILE", &out_,
                "The .png, .apng, .ply or .csv file to write (- for CSV on standard output); a name with "
                "%04d "
                "makes a sequence",
                true},
               {"--sensor SENSOR", &options_.sensor,
                "A sensor's name, a type such as depth, or a sensor in YAML (default: the first that fits "
                "the file)"},
               {"--actor ACTOR", &options_.actor,
                "The name or role of the actor with the sensor (default: the ego)"},
               {"--view VIEW", &options_.view, "Look at the actor from behind or from above: chase or top"},
               {"--at SECONDS", &options_.at,
                "The time of one reading (default: the actor's first collision, or else halfway through)"},
               {"--from SECONDS", &options_.from,
                "The start of a span of readings, which makes a .png an animation"},
               {"--to SECONDS", &options_.to, "The end of the span"},
               {"--fps N", &options_.fps,
                "The span's most readings in a second (default: all, or 10 in an animation)"},
               {"--weather YAML", &options_.weather,
                "Replace the weather with a preset, or with CARLA's fields"},
               {"--no-scenery", &options_.no_scenery, "Leave out the generated buildings and trees"},
               {"--colours,--colors COLOURS", &options_.colours,
                "Convert a picture for the eye: palette, depth or log_depth (default: raw, as an agent gets "
                "it)"},
               {"--seed N", &scenarios_.options.seed, "Replace the scenario's seed"}} +
           selection_.arguments() + scenarios_.arguments() + map_.arguments();
  }

  int run(const Console& console) override {
    options_.scenario = scenarios_.for_console(console);
    options_.selection = selection_.selection();
    options_.map = map_.given();
    options_.on_warning = options_.scenario.on_warning;
    const Rendering rendering(source_, out_.path, map_.maps().towns(), options_);
    map_.maps().print_warnings(console);
    const std::span<const std::filesystem::path> files = rendering.files();
    claim(files);

    Progress progress(console.progress && files.size() > 1 ? &console.err : nullptr);
    std::size_t written = 0;
    rendering.write([&](const std::filesystem::path& file, const Rendering::Content& content) {
      Output{file, out_.kind}.write(console, content);
      progress.show(++written, files.size(), "files");
    });
    progress.clear();
    const std::string names =
        files.front().string() + (files.size() > 1 ? " to " + files.back().string() : "");
    (out_.is_standard() ? console.err : console.out)
        << printable(fmt::format("wrote {}: {}\n", names, rendering.description()));
    return all_passed;
  }

 private:
  /// Throws InputError, before any file is written, if one of them must be kept.
  void claim(std::span<const std::filesystem::path> files) {
    for (const std::filesystem::path& file : files) {
      if (file == out_.path) continue;  // It was claimed with the arguments.
      require_replaceable(file, out_.kind);
      claims().add_output("-o", file);
    }
    scenarios_.claim_files_used(claims());
  }

  std::string source_;
  Output out_{.kind = FileKind::readings};
  RenderOptions options_;
  SelectionArguments selection_;
  ScenarioArguments scenarios_;
  TraceMapArguments map_;
};

}  // namespace

Commands render_command() {
  return {{"render", "Write what a sensor saw: pictures, an animation, point clouds or CSV",
           "roadtest render crossing.yaml -o crossing.png --view chase --from 2 --to 6",
           std::make_shared<Render>()}};
}

}  // namespace roadtest::cli
