#pragma once

#include <map>
#include <string>
#include <utility>
#include <vector>

#include "roadtest/model/frame.hpp"
#include "roadtest/runner/evaluator.hpp"

namespace roadtest::html {

/// An actor in one Frame.
struct Snapshot {
  bool present = false;
  float speed = 0;
  float throttle = 0;
  float brake = 0;
  float steer = 0;
  float yaw = 0;
  Vec2 position;
};

/// What is kept of one Frame.
struct Still {
  std::int64_t tick = 0;
  double time = 0;
  std::vector<Snapshot> actors;  ///< By ActorId, as far as the cast went by then.
  std::vector<double> readings;  ///< By dial; not a number where there was none.
};

/// The gauge of one of the run's checks, without its expression.
struct Dial {
  std::size_t check = 0;
  std::string text;
  std::optional<double> above;
  std::optional<double> below;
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

/// One run, as far as a replay shows it.
struct Footage {
  std::string name;
  TraceChannels channels;
  std::map<std::string, std::string> counterparts;
  std::vector<ActorInfo> actor_info;
  std::vector<Dial> dials;
  std::vector<Still> stills;
  std::vector<LightChange> light_changes;
  std::vector<TimedEvent> events;  ///< A lasting contact is one event.
};

/// Makes Footage in bounded memory: of a very long run it keeps every second Frame, or every fourth, and so
/// on, and always the last.
class Camera {
 public:
  /// `offset` is taken from each Frame's time.
  explicit Camera(std::span<const Check> checks = {}, double offset = 0);

  void observe(const FrameContext& now);
  Footage take() { return std::move(footage_); }

 private:
  Still still_of(const FrameContext& now) const;
  void keep(Still still);
  void note_lights(const Frame& frame);
  void note_events(const Frame& frame);
  bool is_lasting_contact(const Event& event, double time);

  std::vector<Measure> measures_;  ///< This run's own state for each check's gauge.
  double offset_;
  Footage footage_;
  std::size_t frames_ = 0;
  std::size_t stride_ = 1;
  std::vector<LightState> lights_;
  std::map<std::pair<std::optional<ActorId>, std::optional<ActorId>>, double> last_contacts_;
};

}  // namespace roadtest::html
