#include "roadtest/oracles/compare.hpp"

#include <algorithm>
#include <system_error>
#include <utility>

#include <fmt/core.h>

#include "roadtest/trace/recording.hpp"
#include "trace_comparer.hpp"
#include "verdicts.hpp"
#include "wording.hpp"

namespace roadtest {
namespace {

class TraceOracle final : public CopyableExpectation<TraceOracle> {
 public:
  explicit TraceOracle(const MatchesTrace& options)
      : options_(options), comparer_(TraceCursor(options.file), options, {}, "the run") {}

  void observe(const FrameContext& now) override { comparer_.observe(now.frame); }

  Verdict conclude(const FrameContext& end) override {
    const Frame& last = end.frame;
    const Comparison comparison = comparer_.conclude(last);
    double position = 0;
    double speed = 0;
    for (const ActorErrors& actor : comparison.actors) {
      position = std::max(position, actor.position.largest);
      speed = std::max(speed, actor.speed.largest);
    }
    const double margin = options_.position - position;
    if (const auto& divergence = comparison.divergence) {
      const char* note =
          options_.update
              ? "; --update-traces replaces only a .trace that a run wrote, and that is compared in full"
              : "";
      return failed(divergence->moment, divergence->message + note, margin);
    }
    return passed(fmt::format("{} stayed within {:.3f} m and {:.3f} m/s of {}",
                              counted(comparison.actors.size(), "actor"), position, speed,
                              options_.file.filename().string()),
                  margin);
  }

 private:
  MatchesTrace options_;
  TraceComparer comparer_;
};

class TraceUpdater final : public Expectation {
 public:
  TraceUpdater(std::filesystem::path file, const TraceHeader& header)
      : file_(std::move(file)), writer_(create_trace(file_, header)) {}

  void observe(const FrameContext& now) override { writer_->write(now.frame); }

  Verdict conclude(const FrameContext& /*end*/) override {
    writer_->finish();
    return passed(fmt::format("wrote {}", file_.string()));
  }

  std::unique_ptr<Expectation> clone() const override {
    throw InputError(
        fmt::format("this run cannot be copied while --update-traces writes it to {}", file_.string()));
  }

 private:
  std::filesystem::path file_;
  std::unique_ptr<TraceWriter> writer_;
};

/// True for the trace of a run. A CSV file does not say who wrote it, and a converted recording has no plans.
bool was_written_by_a_run(const std::filesystem::path& file) {
  if (trace_format(file) != TraceFormat::roadtest) return false;
  try {
    return open_trace(file)->header().channels.plans;
  } catch (const InputError&) {
    return true;  // A damaged snapshot is what the update is for.
  }
}

}  // namespace

bool overwrites_trace(const MatchesTrace& options) {
  if (!options.update) return false;
  std::error_code ignored;
  if (!std::filesystem::exists(options.file, ignored)) return true;
  return options.actors.empty() && options.whole && !options.offset && was_written_by_a_run(options.file);
}

std::unique_ptr<Expectation> expect(const MatchesTrace& options, const OracleContext& context) {
  if (overwrites_trace(options)) {
    const Map& map = context.town.map();
    return std::make_unique<TraceUpdater>(
        options.file,
        TraceHeader{.map = map.name(), .signals = signal_ids(map), .channels = context.channels});
  }
  std::error_code error;
  if (!std::filesystem::exists(options.file, error) && !error) {
    throw InputError(fmt::format("there is no trace {}; --update-traces writes it", options.file.string()));
  }
  return std::make_unique<TraceOracle>(options);
}

Comparison compare_traces(TraceReader& first, bool collisions, const MatchesTrace& options, const Map* map) {
  TraceCursor second(options.file, map);
  const TraceHeader& ours = first.header();
  const TraceHeader& theirs = second.reader().header();
  const EventKinds kinds{
      .collisions = collisions && trace_format(options.file) != TraceFormat::csv,
      .plans = ours.channels.plans && theirs.channels.plans,
      .lights = ours.channels.lights && theirs.channels.lights && ours.signals == theirs.signals};
  TraceComparer comparer(std::move(second), options, kinds, "the first trace");
  const Frame none;
  const Frame* last = &none;
  while (const Frame* frame = first.next()) {
    comparer.observe(*frame);
    last = frame;
  }
  return comparer.conclude(*last);
}

}  // namespace roadtest
