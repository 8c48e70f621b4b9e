#pragma once

#include <cstdint>
#include <string>

#include "roadtest/geometry/box.hpp"
#include "roadtest/geometry/pose.hpp"

namespace roadtest {

/// An index into a Frame's `actor_info` and `actors`. Ids are never reused within a run.
enum class ActorId : std::uint32_t {};

enum class ActorKind : std::uint8_t { vehicle, walker, prop };

/// An actor's constant properties.
struct ActorInfo {
  std::string name;  ///< The scenario's name for it, or CARLA's id.
  std::string role;  ///< A recording's role name, such as `hero`.
  std::string blueprint;
  ActorKind kind = ActorKind::vehicle;
  Vec3 half_size;  ///< Half the bounding box's extents: forward, right, up.
  /// The bounding box's centre, in the actor's own axes. A vehicle's origin is on the ground, and a walker's
  /// is at its centre.
  Vec3 box_centre;

  bool operator==(const ActorInfo&) const = default;
};

struct Control {
  double throttle = 0;  ///< From 0 to 1.
  double brake = 0;     ///< From 0 to 1.
  double steer = 0;     ///< From -1 to 1; positive turns right.
  bool hand_brake = false;
  bool reverse = false;

  bool operator==(const Control&) const = default;
};

/// An actor's observable state at one tick.
struct ActorState {
  Pose pose;
  Vec2 forward{1, 0};  ///< `direction(pose.yaw)`, cached.
  Vec3 velocity;
  double yaw_rate = 0;   ///< In rad/s.
  Control control;       ///< The control that was applied in the step before this tick.
  int gear = 0;          ///< 0 is neutral and -1 reverse.
  bool present = false;  ///< False once destroyed; the other fields then keep their last values.

  double speed() const { return length(velocity); }
  bool operator==(const ActorState&) const = default;
};

/// The actor's bounding box, in world coordinates.
inline Box body(const ActorInfo& info, const ActorState& state) {
  return {
      .centre = state.pose.position + with_z(rotated(info.box_centre.xy(), state.forward), info.box_centre.z),
      .forward = state.forward,
      .half_size = info.half_size};
}

}  // namespace roadtest
