// Converts the records of CARLA's recorder to Frames.

#include "roadtest/trace/recording.hpp"

#include <algorithm>
#include <unordered_map>
#include <utility>

#include <fmt/core.h>

#include "formats.hpp"
#include "motion.hpp"
#include "recorder_boxes.hpp"
#include "recorder_scan.hpp"
#include "roadtest/base/text.hpp"

namespace roadtest {
namespace {

using Kind = RecordedActor::Kind;

/// An actor this many metres below both the origin and the lowest signal counts as absent, since scenarios
/// park unused actors far below the map.
constexpr double parking_depth = 40;
/// A prop less than this many metres tall, such as dirt, is driven over and so left out of Frames.
constexpr double min_prop_height = 0.2;
/// The greatest distance, in metres, between a recorded light and the map's signal that it is matched to.
constexpr double max_light_distance = 5;
/// The same for a stop sign, which a map may place at the road's edge or at its line.
constexpr double max_stop_sign_distance = 10;

/// The actor's kind in Frames. Nothing for actors that Frames omit: sensors, signals, triggers, the spectator
/// and scenery.
std::optional<ActorKind> kind_in_frames(const RecordedActor& actor) {
  if (actor.kind == Kind::vehicle) return ActorKind::vehicle;
  if (actor.kind == Kind::walker) return ActorKind::walker;
  const bool spawned_prop = actor.blueprint.starts_with("static.") &&
                            !actor.blueprint.starts_with("static.trigger.") && !actor.role.empty();
  return spawned_prop ? std::optional(ActorKind::prop) : std::nullopt;
}

double lowest_road(const RecordingFacts& facts) {
  double lowest = 0;
  for (const RecordedActor& actor : facts.actors) {
    if (actor.blueprint.starts_with("traffic.")) lowest = std::min(lowest, actor.pose.position.z);
  }
  return lowest - parking_depth;
}

const RecordedActor* light_at(const RecordingFacts& facts, Vec2 post) {
  const RecordedActor* nearest = nullptr;
  double least = max_light_distance;
  for (const RecordedActor& actor : facts.actors) {
    if (actor.kind != Kind::light || distance(actor.pose.position.xy(), post) >= least) continue;
    nearest = &actor;
    least = distance(actor.pose.position.xy(), post);
  }
  return nearest;
}

class RecordingReader final : public Recording {
 public:
  RecordingReader(ByteFile bytes, const ExtentCatalogue& catalogue)
      : file_(std::move(bytes)), scan_(recorder::scan(file_)), lowest_road_(lowest_road(scan_.facts)) {
    // Some servers record the map's whole asset path; keep only its last part.
    header_.map = facts().map.substr(facts().map.find_last_of('/') + 1);
    header_.channels = {.lights = false, .bodies = true, .controls = scan_.controls, .plans = false};
    select_actors(catalogue);
  }

  const RecordingFacts& facts() const override { return scan_.facts; }
  const TraceHeader& header() const override { return header_; }
  std::span<const Diagnostic> warnings() const override { return scan_.warnings; }

  void use_map(const Map& map) override {
    match_lights(map);
    warn_of_unmapped_stop_signs(map);
  }

  const Frame* next() override {
    return motion_.next([this](RawFrame& raw) { return read(raw); });
  }

 private:
  struct TrackedActor {
    ActorInfo info;
    std::optional<ActorId> id;  ///< The id in Frames, assigned when the recording spawns the actor.
    bool exists = false;
  };

  void warn(std::string message) { scan_.warnings.push_back({{.file = file_.name()}, std::move(message)}); }

  void match_lights(const Map& map) {
    header_.signals = signal_ids(map);
    signals_of_light_.clear();
    std::vector<std::string> missing;
    for (std::size_t i = 0; i < map.signals().size(); ++i) {
      const Signal& signal = map.signals()[i];
      if (signal.kind != SignalKind::light) continue;
      if (const RecordedActor* light = light_at(facts(), signal.pose.position.xy())) {
        signals_of_light_[light->id].push_back(id_at<SignalId>(i));
      } else {
        missing.push_back(signal.id);
      }
    }
    const bool has_lights = std::ranges::count(facts().actors, Kind::light, &RecordedActor::kind) > 0;
    header_.channels.lights = missing.empty() && (!signals_of_light_.empty() || !has_lights);
    if (header_.channels.lights || !has_lights) return;
    warn(missing.empty() ? fmt::format("the recording has lights, and the map {} has none", map.name())
                         : fmt::format("no recorded light stands within {} m of the signals {} of the map {}",
                                       max_light_distance, listed(missing, "and"), map.name()));
  }

  /// CARLA's towns have stop signs that their OpenDRIVE files lack, and the rules see only the map's.
  void warn_of_unmapped_stop_signs(const Map& map) {
    std::vector<std::string> places;
    for (const RecordedActor& actor : facts().actors) {
      if (actor.blueprint != "traffic.stop") continue;
      const Vec2 post = actor.pose.position.xy();
      const auto is_this_sign = [&](const Signal& signal) {
        return signal.kind == SignalKind::stop &&
               distance(signal.pose.position.xy(), post) < max_stop_sign_distance;
      };
      if (std::ranges::none_of(map.signals(), is_this_sign))
        places.push_back(fmt::format("({:.0f}, {:.0f})", post.x, post.y));
    }
    if (places.empty()) return;
    warn(fmt::format("the map {} lacks the recording's stop sign{} at {}, so no rule judges a stop there",
                     map.name(), places.size() == 1 ? "" : "s", listed(places, "and")));
  }

  void select_actors(const ExtentCatalogue& catalogue) {
    recorder::BoxFinder boxes(catalogue, facts().series());
    for (const RecordedActor& actor : facts().actors) {
      const std::optional<ActorKind> kind = kind_in_frames(actor);
      if (!kind) continue;
      const std::optional<Extent> extent = boxes.find(actor);
      if (kind == ActorKind::prop && extent && 2 * extent->half_size.z < min_prop_height) continue;
      header_.channels.bodies &= extent || kind == ActorKind::prop;
      tracked_[actor.id].info = {.name = std::to_string(actor.id),
                                 .role = actor.role,
                                 .blueprint = actor.blueprint,
                                 .kind = *kind,
                                 .half_size = extent.value_or(Extent{}).half_size,
                                 .box_centre = extent.value_or(Extent{}).centre};
    }
    for (std::string& message : boxes.warnings()) warn(std::move(message));
  }

  bool read(RawFrame& raw) {
    if (!file_.read(records_)) return false;
    advance_clock(raw);
    add_and_remove(raw);
    move_actors(raw);
    switch_lights(raw.frame);
    report_collisions(raw.frame);
    return true;
  }

  void advance_clock(RawFrame& raw) {
    const double step = ticks_ == 0 ? 0 : records_.time - raw.frame.time;
    raw.vehicle_step = facts().late_poses ? raw.step : step;
    raw.step = step;
    raw.frame.tick = ticks_++;
    raw.frame.time = records_.time;
  }

  /// The actor with this CARLA id. Null if Frames omit the actor, or it has not been spawned yet.
  TrackedActor* find_actor(std::uint32_t id) {
    const auto found = tracked_.find(id);
    return found != tracked_.end() && found->second.id ? &found->second : nullptr;
  }

  void place(Frame& frame, const TrackedActor& actor, const Pose& pose) const {
    ActorState& state = frame.actors[index_of(*actor.id)];
    state.pose = pose;
    state.present = actor.exists && pose.position.z > lowest_road_;
  }

  void add_and_remove(RawFrame& raw) {
    Frame& frame = raw.frame;
    for (const RecordedActor& added : records_.added) {
      const auto found = tracked_.find(added.id);
      if (found == tracked_.end()) continue;
      TrackedActor& actor = found->second;
      if (!actor.id) {
        actor.id = id_at<ActorId>(frame.actor_info.size());
        frame.actor_info.push_back(actor.info);
        frame.actors.emplace_back();
      }
      actor.exists = true;
      place(frame, actor, added.pose);
    }
    for (const std::uint32_t id : records_.removed) {
      if (TrackedActor* actor = find_actor(id))
        actor->exists = frame.actors[index_of(*actor->id)].present = false;
    }
  }

  void move_actors(RawFrame& raw) {
    raw.known.assign(raw.frame.actor_info.size(), {});
    for (const auto& [id, pose] : records_.poses) {
      if (const TrackedActor* actor = find_actor(id)) place(raw.frame, *actor, pose);
    }
    for (const auto& [id, velocity] : records_.velocities) {
      const TrackedActor* actor = find_actor(id);
      if (actor == nullptr) continue;
      ActorState& state = raw.frame.actors[index_of(*actor->id)];
      state.velocity = velocity.linear;
      state.yaw_rate = velocity.yaw_rate;
      raw.known[index_of(*actor->id)].velocity = true;
    }
    for (const auto& [id, record] : records_.controls) {
      const TrackedActor* actor = find_actor(id);
      if (actor == nullptr) continue;
      ActorState& state = raw.frame.actors[index_of(*actor->id)];
      state.control = record.control;
      state.gear = record.gear;
    }
  }

  void switch_lights(Frame& frame) const {
    frame.lights.resize(header_.signals.size(), LightState::off);
    for (const auto& [id, state] : records_.lights) {
      const auto found = signals_of_light_.find(id);
      if (found == signals_of_light_.end()) continue;
      for (const SignalId signal : found->second) frame.lights[index_of(signal)] = state;
    }
  }

  /// Adds one Collision event for each pair. The recording has two if both actors have a collision sensor.
  void report_collisions(Frame& frame) {
    pairs_.clear();
    for (const auto& [first, second] : records_.collisions) {
      const TrackedActor* a = find_actor(first);
      const TrackedActor* b = find_actor(second);
      if (a == nullptr || (b != nullptr && b->id < a->id)) std::swap(a, b);
      if (a != nullptr && a != b) pairs_.emplace_back(*a->id, b != nullptr ? b->id : std::nullopt);
    }
    std::ranges::sort(pairs_);
    pairs_.erase(std::ranges::unique(pairs_).begin(), pairs_.end());
    frame.events.clear();
    for (const auto& [actor, other] : pairs_) frame.events.push_back({actor, Collision{.other = other}});
  }

  recorder::File file_;
  recorder::ScanResult scan_;
  double lowest_road_;
  TraceHeader header_;
  std::unordered_map<std::uint32_t, TrackedActor> tracked_;
  std::unordered_map<std::uint32_t, std::vector<SignalId>> signals_of_light_;

  recorder::FrameRecords records_;
  std::vector<std::pair<ActorId, std::optional<ActorId>>> pairs_;
  std::int64_t ticks_ = 0;
  MotionEstimator motion_;
};

}  // namespace

std::unique_ptr<TraceReader> read_recording(ByteFile file, const ExtentCatalogue& catalogue) {
  return std::make_unique<RecordingReader>(std::move(file), catalogue);
}

}  // namespace roadtest
