#pragma once

#include <map>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include "roadtest/model/frame.hpp"
#include "roadtest/render/camera_recorder.hpp"
#include "roadtest/runner/evaluator.hpp"

namespace roadtest::html {

/// The part of an actor's state that a replay shows.
struct ActorSample {
  bool present = false;
  float speed = 0;
  float throttle = 0;
  float brake = 0;
  float steer = 0;
  float yaw = 0;
  Vec2 position;
};

/// The part of one Frame that a replay shows.
struct Sample {
  std::int64_t tick = 0;
  double time = 0;
  std::vector<ActorSample> actors;  ///< By ActorId. Ends before any actors that are spawned later.
  std::vector<double> plot_values;  ///< The value of each Plot; NaN where it is undefined.
};

/// The title and bounds of a plot of one expectation's value.
struct Plot {
  std::string kind;
  SourcePosition source;
  std::string text;
  std::optional<double> above;
  std::optional<double> below;
  DisplayUnit unit;
  bool failed = false;
};

struct LightChange {
  double time = 0;
  std::size_t signal = 0;
  LightState state = LightState::off;
};

struct TimedEvent {
  double time = 0;
  Event event;
};

/// From `time` on, this is what the sensor of `observer` makes of `actor`.
struct TimedVisibility {
  double time = 0;
  ActorId observer{};
  ActorId actor{};
  Visibility visibility = Visibility::out_of_view;
};

/// All that the page needs to replay one run.
struct ReplayData {
  std::string name;
  TraceChannels channels;
  std::map<std::string, std::string> counterparts;
  std::vector<ActorInfo> actor_info;
  std::vector<Plot> plots;
  std::vector<Sample> samples;
  std::vector<LightChange> light_changes;
  std::map<ActorId, SensorMounted> sensors;
  std::vector<TimedVisibility> visibility_changes;  ///< A very long run has only its first million.
  bool has_all_visibility_changes = true;
  std::vector<TimedEvent> events;  ///< The collisions of one sustained contact count as one event.
  CameraShots cameras;
  double offset = 0;  ///< Has been subtracted from all times but those of `cameras`.
};

/// Collects ReplayData in bounded memory: a very long run is decimated to every second Frame, then every
/// fourth, and so on. The last Frame is always kept.
class ReplayRecorder {
 public:
  /// `offset` is subtracted from each Frame's time.
  explicit ReplayRecorder(std::span<const Check> checks = {}, double offset = 0);

  void observe(const FrameContext& now);
  /// Keeps the cameras' shots of a moment, in the replay's time. With none, CameraRecorder's default serves.
  /// `town` may be null.
  void keep_shots(const std::optional<Moment>& moment, const TownView* town);
  /// `outcomes` are the run's, by which the plots of failed expectations are marked.
  ReplayData finish(std::span<const Outcome> outcomes = {});

 private:
  Sample sample_of(const FrameContext& now) const;
  void keep(Sample sample);
  void record_lights(const Frame& frame);
  void record_events(const Frame& frame);
  bool record_visibility(ActorId observer, const VisibilityChanged& change);
  bool continues_contact(const Event& event, double time);

  std::vector<Measure> measures_;  ///< This run's own state for each check's gauge.
  ReplayData data_;
  CameraRecorder cameras_;
  std::size_t frames_ = 0;
  std::size_t stride_ = 1;
  double last_time_ = 0;  ///< Of the previous Frame, less the offset.
  std::vector<LightState> lights_;
  std::set<std::pair<ActorId, ActorId>> in_sight_;  ///< Each observer, with an actor that it can see.
  std::map<std::pair<std::optional<ActorId>, std::optional<ActorId>>, double> last_contacts_;
};

}  // namespace roadtest::html
