#include "roadtest/runner/trace_follower.hpp"

#include <algorithm>
#include <utility>

#include <fmt/core.h>

#include "replayed_appearance.hpp"
#include "roadtest/runner/recorded_blueprints.hpp"
#include "roadtest/trace/sampler.hpp"
#include "roadtest/trace/summary.hpp"

namespace roadtest {
namespace {

/// Gives an actor of unknown size its blueprint's box, or else a typical one. A prop has no typical size,
/// and stays a point.
ActorInfo with_bounding_box(ActorInfo info) {
  if (info.half_size != Vec3{}) return info;
  const Blueprint* blueprint = recorded_blueprint(info.blueprint);
  if (blueprint == nullptr && info.kind == ActorKind::prop) return info;
  if (blueprint == nullptr)
    blueprint =
        &find_blueprint(info.kind == ActorKind::walker ? "walker.pedestrian.0001" : "vehicle.lincoln.mkz");
  info.half_size = blueprint->half_size;
  info.box_centre = extent_of(blueprint->kind, blueprint->half_size).centre;
  return info;
}

}  // namespace

class TraceFollower::Playback {
 public:
  Playback(const ReplayOptions& options, const Map& map)
      : sampler_(TraceCursor(options.file, &map, blueprint_extent)), held_(map.signals().size()) {
    const std::span<const Diagnostic> warnings = sampler_.reader().warnings();
    warnings_.assign(warnings.begin(), warnings.end());
    const TraceSummary summary = summarize(*open_trace(options.file, blueprint_extent));
    from_ = options.from.value_or(summary.start);
    end_ = summary.end;
    if (from_ < summary.start - same_time || from_ > end_ + same_time) {
      throw InputError(fmt::format("the replay cannot start at {:g} s: the trace lasts from {:g} s to {:g} s",
                                   from_, summary.start, end_));
    }
    select_actors(summary, options);
  }

  std::span<const ActorInfo> actor_info() const { return actor_info_; }
  std::span<const Diagnostic> warnings() const { return warnings_; }

  void start(World& world) {
    appearance_.start(world);
    apply(world, 0);
  }

  /// Sets the world's actors and lights to the trace's state at `run_time` seconds into the run.
  void apply(World& world, double run_time) {
    const double time = from_ + run_time;
    sampler_.advance_to(time, [&](const Frame& frame) {
      lights_ = frame.lights;
      appearance_.observe(frame);
    });
    appearance_.update_town(world);
    for (std::size_t i = 0; i < actors_.size(); ++i) {
      ActorState state = sampler_.state(actors_[i].recorded);
      if (time > actors_[i].last.time + same_time && actors_[i].stays_after_end) {
        state = actors_[i].last.state;
        state.velocity = {};
      } else if (time > end_ + same_time) {
        state.present = false;
      }
      update_actor(world, actor_info_[i], actors_[i].live, state);
      if (const auto live = actors_[i].live) appearance_.update_actor(world, actors_[i].recorded, *live);
    }
    if (sampler_.reader().header().signals.size() == held_.size()) hold_lights(world);
  }

 private:
  struct ReplayedActor {
    ActorId recorded{};  ///< The id in the trace.
    TimedState last;
    bool stays_after_end = false;
    std::optional<ActorId> live{};  ///< The id in the World, while the actor is present.
  };

  /// True if the actor is at rest when the trace ends, and so stays afterwards. A moving actor is removed
  /// instead, since the vehicles behind it could not stop as suddenly.
  static bool stands_at_the_end(const TraceSummary& summary, const TimedState& last) {
    constexpr double standing = 0.5;
    return summary.is_clearing_up(last.time) && length(last.state.velocity.xy()) < standing;
  }

  void select_actors(const TraceSummary& summary, const ReplayOptions& options) {
    for (const std::string& word : options.except) summary.find(word);
    for (std::size_t i = 0; i < summary.actors.size(); ++i) {
      const auto& [info, first, last, distance, top_speed] = summary.actors[i];
      const bool left_out =
          std::ranges::count(options.except, info.name) + std::ranges::count(options.except, info.role) > 0;
      if (left_out || !last || last->time < from_ - same_time) continue;
      actor_info_.push_back(with_bounding_box(info));
      if (info.half_size == Vec3{}) {
        const bool is_point = actor_info_.back().half_size == Vec3{};
        warnings_.push_back({{.file = options.file.string()},
                             fmt::format("the size of actor {} is not known, so it {}", info.name,
                                         is_point ? "is a point" : "gets a usual one")});
      }
      actors_.push_back({id_at<ActorId>(i), *last, stands_at_the_end(summary, *last)});
    }
  }

  /// Adds, moves or removes one actor. An actor that the scenario has destroyed returns only if it leaves the
  /// trace and appears there again.
  static void update_actor(World& world, const ActorInfo& info, std::optional<ActorId>& live,
                           const ActorState& state) {
    if (state.present && !live) live = world.add_kinematic(info, state);
    if (!live) return;
    const bool exists = world.frame().state(*live).present;
    if (exists && state.present) world.move(*live, state.pose, state.velocity);
    if (exists && !state.present) world.destroy(*live);
    if (!state.present) live.reset();
  }

  /// Holds each light in its recorded state. A light that is `off` from the start is missing from the file,
  /// and keeps its own cycle.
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
  ReplayedAppearance appearance_;
  std::vector<std::optional<LightState>> held_;
  double from_ = 0;
  double end_ = 0;
  std::vector<ActorInfo> actor_info_;
  std::vector<ReplayedActor> actors_;  ///< Parallel to `actor_info_`.
  std::vector<Diagnostic> warnings_;
};

TraceFollower::TraceFollower(const ReplayOptions& options, const Map& map)
    : playback_(std::make_unique<Playback>(options, map)) {}
TraceFollower::TraceFollower(const TraceFollower& other) = default;
TraceFollower& TraceFollower::operator=(const TraceFollower& other) = default;
TraceFollower::TraceFollower(TraceFollower&& other) noexcept = default;
TraceFollower& TraceFollower::operator=(TraceFollower&& other) noexcept = default;
TraceFollower::~TraceFollower() = default;

std::span<const ActorInfo> TraceFollower::actor_info() const { return playback_->actor_info(); }
std::span<const Diagnostic> TraceFollower::warnings() const { return playback_->warnings(); }

void TraceFollower::start(World& world) { playback_->start(world); }

void TraceFollower::step(World& world) {
  playback_->apply(world, static_cast<double>(world.frame().tick + 1) * world.options().step);
}

}  // namespace roadtest
