#pragma once

#include <optional>
#include <string>
#include <vector>

#include "roadtest/model/frame.hpp"
#include "roadtest/trace/sampler.hpp"

namespace roadtest::render {

/// True for `ego`, `hero` and `ego_vehicle`, by name or by role, in any case.
bool is_ego(const ActorInfo& actor);

/// The times from a sensor's first Frame up to the Frame that detaches it.
struct Attachment {
  double since = 0;
  double until = infinity;

  bool holds(double time) const { return time >= since - same_time && time < until - same_time; }
};

struct CarriedSensor {
  SensorAttached event;
  std::vector<Attachment> attachments{};  ///< In order of time, and never empty.
};

/// What a source's Frames say of one actor.
struct ActorHistory {
  ActorInfo info;
  std::optional<double> first{};  ///< When it is first present. Empty if it never is.
  double last = 0;
  std::optional<double> collision{};     ///< The time of its first.
  std::vector<CarriedSensor> sensors{};  ///< The first of each name, in the order of their events.

  /// The time to show when none is asked for: the first collision, or else the middle of the attachment.
  double default_time(const Attachment& attachment) const;
};

/// What must be known of all the Frames to choose a sensor and a time.
struct SourceSummary {
  std::size_t frames = 0;
  double start = 0;
  double end = 0;
  double step = 0.05;                ///< Between the first two Frames, within a scenario's limits.
  std::vector<ActorHistory> actors;  ///< By ActorId.
  std::string agent_failure;         ///< When and why an agent failed, if one did.
  bool is_partial = false;           ///< True if the run was stopped at the last time that was asked for.

  void observe(const Frame& frame);
};

}  // namespace roadtest::render
