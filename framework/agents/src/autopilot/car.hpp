#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "autopilot/path.hpp"
#include "roadtest/agents/agent_options.hpp"
#include "roadtest/model/frame.hpp"

namespace roadtest::autopilot {

/// Anything slower stands still, in m/s.
inline constexpr double standstill = 0.2;

/// A stretch of another track that a vehicle wants kept free.
struct LaneRequest {
  const LaneChain* chain = nullptr;
  Span span;
  bool granted = false;  ///< Or else it only asks to be let in.
};

/// A vehicle under an autopilot: what its driver knows of it, and shows to the other drivers.
struct Car {
  ActorId id{};
  std::int64_t tick = -1;  ///< When it was last observed.
  std::int64_t driven_at = 0;
  double speed = 0;
  Path path;

  double front_length = 0;  ///< Metres from the origin to the front, and to the rear.
  double rear_length = 0;
  Vec3 half_size;
  double hard_braking = 0;  ///< What it can count on, in m/s².
  double cruise_speed = 0;  ///< The speed that it wants on an open road.
  AutopilotOptions options;

  /// A gate is a run of guarded track with no room to wait in it. These are in stations.
  std::vector<Span> reservations;  ///< The gates that it may pass.
  std::optional<Span> next_zone;   ///< The next that it may not.
  bool ready = false;              ///< Whether only cross traffic keeps it from claiming that.
  double waited = 0;               ///< Seconds for which it has stood ready.
  std::optional<LaneRequest> request;

  /// Whether it is, or will be, off the ground that its tracks allow for. It then watches everyone by their
  /// outlines, and they watch it so.
  bool off_path = false;
  bool parked = false;
  double stopped_for = 0;  ///< Seconds since it last moved.

  double front() const { return path.station() + front_length; }
  double rear() const { return path.station() - rear_length; }
  double length() const { return front_length + rear_length; }
  /// The room that it takes in a queue.
  double queue_length() const { return length() + options.min_gap; }

  void observe(const Frame& frame) {
    if (tick == frame.tick) return;
    tick = frame.tick;
    const ActorState& state = frame.state(id);
    speed = std::max(0.0, dot(state.velocity.xy(), state.forward));
    path.follow(state.pose.position.xy());
  }
};

}  // namespace roadtest::autopilot
