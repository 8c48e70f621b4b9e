#include <cstdlib>
#include <ostream>

#include <fmt/core.h>

#include "child_process.hpp"
#include "reports.hpp"
#include "roadtest/base/log_text.hpp"
#include "roadtest/carla/maps.hpp"
#include "roadtest/cli/interruption.hpp"
#include "roadtest/dsl/load.hpp"
#include "roadtest/report/text.hpp"
#include "roadtest/server/server.hpp"
#include "trace_commands.hpp"

namespace roadtest::cli {
namespace {

/// Holds the episodes' traces until they are judged, if the user has named no folder for them.
class TemporaryFolder {
 public:
  TemporaryFolder() : path_(std::filesystem::temp_directory_path() / "roadtest.XXXXXX") {
    if (mkdtemp(path_.data()) == nullptr)
      throw InputError("cannot make a temporary folder for the episodes; set TMPDIR, or give --trace");
  }
  ~TemporaryFolder() {
    std::error_code ignored;
    std::filesystem::remove_all(path_, ignored);
  }
  TemporaryFolder(const TemporaryFolder&) = delete;
  TemporaryFolder& operator=(const TemporaryFolder&) = delete;

  const std::string& path() const { return path_; }

 private:
  std::string path_;
};

class Serve final : public Command {
 public:
  Arguments arguments() override {
    return Arguments{
               {"[COMMAND]", &command_, "After --: a command to run. The server stops when it ends"},
               {.name = "--map MAP",
                .target = &map_,
                .help = "The first map (default: town)",
                .names_input = true},
               {"--port PORT", &port_,
                "The port, and the next for sensors (default: 2000; 0 takes free ones)"},
               {"--host ADDRESS", &host_,
                "The address to listen on (default: 127.0.0.1). There is no authentication"},
               {"--carla-version VERSION", &version_, "The clients' version: 0.9.16 (the default) or 0.9.15"},
               {"--recorder-path DIR", &recorder_folder_,
                "The folder in which clients may use CARLA's recorder"},
               {.name = "--expect FILE",
                .target = &expect_,
                .help = "Judge each episode by this scenario file, or YAML with only an expect key",
                .names_input = true},
               {"--set NAME=VALUE", &set_, "Set a parameter of the --expect file"},
               {"--trace DIR", &trace_folder_, "Store each episode's trace"}} +
           maps_.arguments() + reports_.arguments();
  }

  int run(const Console& console) override {
    const auto started = std::chrono::steady_clock::now();
    check_arguments();
    const bool needs_traces = !expect_.empty() || !trace_folder_.empty() || reports_.html.wanted();
    std::optional<TemporaryFolder> temporary;
    if (needs_traces && trace_folder_.empty()) temporary.emplace();
    const std::vector<server::StoredEpisode> episodes =
        serve(temporary ? temporary->path() : trace_folder_, console);

    if (needs_traces && episodes.empty() && !command_failure_)
      throw InputError("nothing was tested: no client spawned a vehicle, a walker or a prop");
    if (!expect_.empty()) return judge(episodes, console, started);
    show(episodes, console);
    if (command_failure_) console.err << "roadtest: " << for_log(*command_failure_) << '\n';
    return command_failure_ ? something_failed : all_passed;
  }

 private:
  void check_arguments() {
    if (port_ >= UINT16_MAX) throw InputError({.file = "--port"}, "the port must be below 65535");
    if (version_ != name(server::CarlaVersion::v0_9_15) && version_ != name(server::CarlaVersion::v0_9_16))
      throw InputError({.file = "--carla-version"},
                       fmt::format("expected 0.9.15 or 0.9.16, but found \"{}\"", version_));
    if (!expect_.empty()) {
      load_expectations(expect_, maps_.towns(), {.set = set_});
    } else if (!set_.empty() || reports_.json.wanted() || reports_.junit.wanted() || reports_.csv.wanted()) {
      throw InputError("--json, --junit, --csv and --set need --expect, which says what is to be tested");
    }
    if (!recorder_folder_.empty()) std::filesystem::create_directories(recorder_folder_);
  }

  std::vector<server::StoredEpisode> serve(const std::string& trace_folder, const Console& console) {
    const std::shared_ptr<const Town> town = maps_.find(carla::short_map_name(map_), console);
    const auto version = version_ == name(server::CarlaVersion::v0_9_15) ? server::CarlaVersion::v0_9_15
                                                                         : server::CarlaVersion::v0_9_16;
    const Interruption interruption;
    server::Server server({.town = town,
                           .map_name = carla::map_name_for(map_, *town),
                           .host = host_,
                           .port = static_cast<std::uint16_t>(port_),
                           .version = version,
                           .trace_folder = trace_folder,
                           .recorder_folder = recorder_folder_,
                           .warn =
                               [&](const std::string& message) {
                                 console.err << "roadtest: warning: " << for_log(message) << '\n';
                               }},
                          maps_.towns());
    (reports_.takes_standard_output() ? console.err : console.out)
        << fmt::format("Serving CARLA {} on {}:{}\n", version_, host_, server.port()) << std::flush;
    if (command_.empty()) return server.run([&] { return interruption.due(); });

    ChildProcess child(command_, fmt::format("ROADTEST_SERVER_PORT={}", server.port()),
                       reports_.takes_standard_output());
    std::vector<server::StoredEpisode> episodes = server.run([&] {
      if (interruption.due()) child.urge_to_end();
      return child.has_ended();
    });
    command_failure_ = child.failure();
    return episodes;
  }

  int judge(const std::vector<server::StoredEpisode>& episodes, const Console& console,
            std::chrono::steady_clock::time_point started) {
    std::vector<CaseResult> results;
    std::vector<const server::StoredEpisode*> sources;
    for (const server::StoredEpisode& episode : episodes) {
      for (CaseResult& result : check(episode, console)) {
        results.push_back(std::move(result));
        sources.push_back(&episode);
      }
    }
    SuiteInfo suite = describe_trace_check(results, trace_folder_, set_, maps_.towns());
    // A command that broke off may have left episodes that pass, so the reports must show its failure too.
    if (command_failure_) {
      results.push_back(
          {.info = {.name = "the command", .scenario = "the command", .file = expect_},
           .outcomes = {{.kind = "agent", .verdict = {.passed = false, .message = *command_failure_}}}});
    }
    suite.cases = results.size();
    Reports reports(reports_, console, results.size(), {.suites = {suite}}, started);
    for (std::size_t i = 0; i < results.size(); ++i) {
      const bool has_trace = i < sources.size() && !sources[i]->error;
      has_trace ? reports.add(std::move(results[i]), *sources[i]->town, sources[i]->trace)
                : reports.add(std::move(results[i]));
    }
    return reports.finish();
  }

  std::vector<CaseResult> check(const server::StoredEpisode& episode, const Console& console) {
    if (episode.error) {
      return {{.info = {.name = episode.name, .scenario = episode.name, .file = expect_},
               .error = Diagnostic{.message = "the episode cannot be judged: " + *episode.error}}};
    }
    auto [results, warnings] = check_trace(episode.trace, expect_, {.set = set_, .towns = &maps_.towns()});
    print_warnings(warnings, console);
    for (CaseResult& result : results) {
      result.info.name += fmt::format(" ({})", episode.name);
      result.info.rerun.clear();
      if (trace_folder_.empty()) continue;
      result.trace_file = episode.trace;
      result.info.rerun = fmt::format("roadtest trace check {} --expect {}", shell_word(result.trace_file),
                                      shell_word(expect_));
      for (const std::string& assignment : set_) result.info.rerun += " --set " + shell_word(assignment);
    }
    return results;
  }

  /// With no expectations there are no verdicts, but the page still replays the episodes.
  void show(const std::vector<server::StoredEpisode>& episodes, const Console& console) const {
    HtmlReport page;
    for (const server::StoredEpisode& episode : episodes) {
      if (episode.error)
        throw InputError(fmt::format("{} is not stored whole: {}", episode.name, *episode.error));
      if (!reports_.html.wanted()) continue;
      const std::unique_ptr<TraceReader> reader = open_trace(episode.trace);
      page.add({.info = {.name = episode.name}}, episode.town.get(), {{{episode.name, reader.get()}}});
    }
    reports_.html.write(console, [&](std::ostream& out) { page.write(out); });
  }

  std::vector<std::string> command_;
  std::string map_ = "town";
  std::uint64_t port_ = server::ServerOptions().port;
  std::string host_ = server::ServerOptions().host;
  std::string version_{name(server::ServerOptions().version)};
  std::string recorder_folder_;
  std::string expect_;
  std::vector<std::string> set_;
  std::string trace_folder_;
  MapArguments maps_;
  ReportArguments reports_;
  std::optional<std::string> command_failure_;
};

}  // namespace

Commands serve_command() {
  return {{"serve", "Be a CARLA server for CARLA's own client, and judge its episodes",
           "roadtest serve --map Town01 --expect rules.yaml -- python my_script.py",
           std::make_shared<Serve>()}};
}

}  // namespace roadtest::cli
