#include "roadtest/runner/trace_follower.hpp"

#include <algorithm>
#include <utility>

#include <fmt/core.h>

#include "roadtest/runner/recorded_blueprints.hpp"
#include "roadtest/trace/sampler.hpp"
#include "roadtest/trace/summary.hpp"

namespace roadtest {
namespace {

/// In a world, everyone has a body.
ActorInfo with_body(ActorInfo info) {
  if (info.half_size != Vec3{}) return info;
  std::optional<Extent> extent = blueprint_extent(info.blueprint);
  if (!extent) {
    extent =
        blueprint_extent(info.kind == ActorKind::walker ? "walker.pedestrian.0001" : "vehicle.lincoln.mkz");
  }
  info.half_size = extent->half_size;
  info.box_centre = extent->centre;
  return info;
}

std::unique_ptr<TraceReader> open_on(const std::filesystem::path& file, const Map& map) {
  std::unique_ptr<TraceReader> reader = open_trace(file, blueprint_extent);
  reader->use_map(map);
  return reader;
}

}  // namespace

class TraceFollower::Playback {
 public:
  Playback(const ReplayOptions& options, const Map& map)
      : sampler_(open_on(options.file, map), [this](const Frame& frame) { lights_ = frame.lights; }),
        held_(map.signals().size()) {
    const std::span<const Diagnostic> warnings = sampler_.reader().warnings();
    warnings_.assign(warnings.begin(), warnings.end());
    const TraceSummary summary = summarize(*open_trace(options.file, blueprint_extent));
    from_ = options.from.value_or(summary.start);
    end_ = summary.end;
    if (from_ < summary.start - same_time || from_ > end_ + same_time) {
      throw InputError(fmt::format("the replay cannot start at {:g} s: the trace lasts from {:g} s to {:g} s",
                                   from_, summary.start, end_));
    }
    choose_cast(summary, options);
  }

  std::span<const ActorInfo> actor_info() const { return cast_; }
  std::span<const Diagnostic> warnings() const { return warnings_; }

  /// Makes the world's next Frame the one at this time of the run.
  void show(World& world, double run_time) {
    const double time = from_ + run_time;
    sampler_.advance_to(time);
    for (std::size_t i = 0; i < parts_.size(); ++i) {
      ActorState state = sampler_.state(parts_[i].recorded);
      if (time > parts_[i].last.time + same_time && parts_[i].outlasts_file) {
        state = parts_[i].last.state;
        state.velocity = {};
      } else if (time > end_ + same_time) {
        state.present = false;
      }
      play(world, cast_[i], parts_[i].live, state);
    }
    if (sampler_.reader().header().signals.size() == held_.size()) hold_lights(world);
  }

 private:
  struct Part {
    ActorId recorded{};
    Sighting last;
    bool outlasts_file = false;
    std::optional<ActorId> live{};
  };

  /// One that was moving cannot stay, since no one behind it could stop as suddenly.
  static bool stands_at_the_end(const TraceSummary& summary, const Sighting& last) {
    constexpr double standing = 0.5;
    return summary.is_clearing_up(last.time) && length(last.state.velocity.xy()) < standing;
  }

  void choose_cast(const TraceSummary& summary, const ReplayOptions& options) {
    for (const std::string& word : options.except) summary.find(word);
    for (std::size_t i = 0; i < summary.actors.size(); ++i) {
      const auto& [info, first, last, distance, top_speed] = summary.actors[i];
      const bool left_out =
          std::ranges::count(options.except, info.name) + std::ranges::count(options.except, info.role) > 0;
      if (left_out || !last || last->time < from_ - same_time) continue;
      if (info.half_size == Vec3{} && recorded_blueprint(info.blueprint) == nullptr) {
        const bool kept = info.kind != ActorKind::prop;
        warnings_.push_back({{.file = options.file.string()},
                             fmt::format("the size of actor {} is not known, so it {}", info.name,
                                         kept ? "gets a usual one" : "is left out")});
        if (!kept) continue;
      }
      cast_.push_back(with_body(info));
      parts_.push_back({id_at<ActorId>(i), *last, stands_at_the_end(summary, *last)});
    }
  }

  /// One that the scenario destroys stays away until the file brings it back.
  static void play(World& world, const ActorInfo& info, std::optional<ActorId>& live,
                   const ActorState& state) {
    if (state.present && !live) live = world.add_kinematic(info, state);
    if (!live) return;
    const bool exists = world.frame().state(*live).present;
    if (exists && state.present) world.move(*live, state.pose, state.velocity);
    if (exists && !state.present) world.destroy(*live);
    if (!state.present) live.reset();
  }

  /// A light that is `off` from the start is one that the file does not have, and keeps its cycle.
  void hold_lights(World& world) {
    for (std::size_t i = 0; i < std::min(lights_.size(), held_.size()); ++i) {
      const auto signal = id_at<SignalId>(i);
      if (lights_[i] == held_[i].value_or(LightState::off)) continue;
      if (world.map().signal(signal).kind == SignalKind::light) world.hold_light(signal, lights_[i]);
      held_[i] = lights_[i];
    }
  }

  std::vector<LightState> lights_;
  TraceSampler sampler_;
  std::vector<std::optional<LightState>> held_;
  double from_ = 0;
  double end_ = 0;
  std::vector<ActorInfo> cast_;
  std::vector<Part> parts_;  ///< One for each of the cast.
  std::vector<Diagnostic> warnings_;
};

TraceFollower::TraceFollower(const ReplayOptions& options, const Map& map)
    : playback_(std::make_unique<Playback>(options, map)) {}
TraceFollower::TraceFollower(TraceFollower&& other) noexcept = default;
TraceFollower& TraceFollower::operator=(TraceFollower&& other) noexcept = default;
TraceFollower::~TraceFollower() = default;

std::span<const ActorInfo> TraceFollower::actor_info() const { return playback_->actor_info(); }
std::span<const Diagnostic> TraceFollower::warnings() const { return playback_->warnings(); }

void TraceFollower::start(World& world) { playback_->show(world, 0); }

void TraceFollower::step(World& world) {
  playback_->show(world, static_cast<double>(world.frame().tick + 1) * world.options().step);
}

}  // namespace roadtest
