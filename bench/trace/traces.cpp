// How fast each format is read, and how much memory `trace check` takes as a file grows.

#include <fstream>

#include <benchmark/benchmark.h>
#include <fmt/core.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include "roadtest/trace/trace.hpp"
#include "support/command.hpp"
#include "support/recorder.hpp"

namespace roadtest {
namespace {

namespace fs = std::filesystem;
using test::Recorder;

/// A temporary file of fifty cars driving abreast: a CARLA recording, or its conversion to another format.
class Sample {
 public:
  Sample(std::int64_t frames, const std::string& extension)
      : folder_(fs::temp_directory_path() / fmt::format("roadtest-bench-{}", getpid())),
        file_(folder_ / ("drive" + extension)) {
    fs::create_directories(folder_);
    record(folder_ / "drive.log", frames);
    if (extension != ".log") test::roadtest({"trace", "convert", folder_ / "drive.log", "-o", file_});
    std::ofstream(expectations()) << "expect: [no_collision: all, always: actor('1').speed < 20]\n";
  }
  ~Sample() {
    std::error_code ignored;
    fs::remove_all(folder_, ignored);
  }
  Sample(const Sample&) = delete;
  Sample& operator=(const Sample&) = delete;

  const fs::path& file() const { return file_; }
  fs::path expectations() const { return folder_ / "expect.yaml"; }

 private:
  static void record(const fs::path& file, std::int64_t frames) {
    constexpr std::uint32_t cars = 50;
    std::ofstream out(file, std::ios::binary);
    Recorder recorder("");
    for (std::uint32_t id = 1; id <= cars; ++id) {
      recorder.add(id, Recorder::vehicle, "vehicle.audi.tt", "autopilot", {});
      recorder.box(id, {2, 1, 0.7});
    }
    for (std::int64_t i = 0; i < frames; ++i) {
      const double time = 0.05 * static_cast<double>(i);
      const double wobble = static_cast<double>(i % 97) / 971;
      for (std::uint32_t id = 1; id <= cars; ++id) {
        recorder.pose(id, {9.87 * time, 3.5 * id + wobble, wobble / 10}, wobble, wobble / 3);
        recorder.velocity(id, {9.87 + wobble, wobble, wobble / 10}, wobble);
        recorder.control(id, 0.4 + wobble, 0, wobble, 2);
      }
      recorder.frame(time);
      out << std::exchange(recorder.bytes(), {});
    }
  }

  fs::path folder_;
  fs::path file_;
};

void reading(benchmark::State& state, const char* extension) {
  const Sample sample(4000, extension);
  for ([[maybe_unused]] auto iteration : state) {
    const std::unique_ptr<TraceReader> reader = open_trace(sample.file());
    while (const Frame* frame = reader->next()) benchmark::DoNotOptimize(frame);
  }
  state.SetBytesProcessed(state.iterations() * static_cast<std::int64_t>(fs::file_size(sample.file())));
}

/// Measures the peak memory of `trace check` in a child process, since a process's peak cannot be reset.
void checking(benchmark::State& state, const char* extension) {
  const Sample sample(state.range(), extension);
  rusage usage{};
  for ([[maybe_unused]] auto iteration : state) {
    const pid_t child = fork();
    if (child == 0)
      _exit(test::roadtest({"trace", "check", sample.file(), "--expect", sample.expectations()}).status);
    int status = 0;
    if (child < 0 || wait4(child, &status, 0, &usage) < 0 || status != 0)
      state.SkipWithError("the check failed");
  }
  state.counters["file_MB"] = static_cast<double>(fs::file_size(sample.file())) / 1e6;
  state.counters["peak_MB"] = static_cast<double>(usage.ru_maxrss) * 1024 / 1e6;
}

void ten_times_as_long(benchmark::internal::Benchmark* run) {
  run->Arg(2000)->Arg(20'000)->Iterations(1)->UseRealTime()->Unit(benchmark::kMillisecond);
}

BENCHMARK_CAPTURE(reading, recording, ".log")->Unit(benchmark::kMillisecond);
BENCHMARK_CAPTURE(reading, trace, ".trace")->Unit(benchmark::kMillisecond);
BENCHMARK_CAPTURE(reading, csv, ".csv")->Unit(benchmark::kMillisecond);
BENCHMARK_CAPTURE(checking, recording, ".log")->Apply(ten_times_as_long);
BENCHMARK_CAPTURE(checking, trace, ".trace")->Apply(ten_times_as_long);
BENCHMARK_CAPTURE(checking, csv, ".csv")->Apply(ten_times_as_long);

}  // namespace
}  // namespace roadtest
