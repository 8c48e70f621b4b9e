#pragma once

#include <optional>

#include "roadtest/base/random.hpp"
#include "roadtest/model/actor.hpp"
#include "roadtest/sensors/reading.hpp"

namespace roadtest::rig {

/// How a rigid body moves, in the world's axes. The default is at rest.
struct RigidMotion {
  Vec3 origin;
  Vec3 velocity;
  Vec3 acceleration;
  Vec3 angular_velocity;
  Vec3 angular_acceleration;

  Vec3 velocity_at(Vec3 point) const { return velocity + cross(angular_velocity, point - origin); }
  Vec3 acceleration_at(Vec3 point) const {
    const Vec3 arm = point - origin;
    return acceleration + cross(angular_acceleration, arm) +
           cross(angular_velocity, cross(angular_velocity, arm));
  }
};

/// Derives an actor's motion from its states in successive Frames. An actor that is put in a new place on
/// each tick states no true velocity, so from the second such tick on its displacement gives that.
class MotionTracker {
 public:
  void observe(const ActorState& state, double time);
  /// For a sensor that stands free, and so has only its poses. A change of roll is not followed.
  void observe(const Mount& place, double time);
  /// Accelerations are the means over the last tick, in axes that turn with the actor. Where there is no such
  /// tick, at first and after a teleport, they are those of a steady turn.
  RigidMotion motion() const;

 private:
  /// The metres that an actor may move in a tick beyond what its speed explains. More is a teleport.
  static constexpr double longest_slip = 1;

  struct Sample {
    Pose pose;
    Vec3 velocity;
    double yaw_rate = 0;
    std::optional<double> pitch_rate{};  ///< Known from the second sample on.
    double time = 0;
    std::optional<Vec3> unexplained{};  ///< The last tick's mean velocity, if the stated one is far from it.
    bool is_measured = false;           ///< `velocity` is that mean.
  };

  static void correct_velocity(const Sample& before, Vec3 stated_before, Sample& now);

  Vec3 stated_velocity_;  ///< In the latest state.
  std::optional<Sample> previous_;
  std::optional<Sample> latest_;
};

/// What an IMU at `pose` on that body reads.
ImuSample measure(const ImuOptions& options, const Transform& pose, const RigidMotion& motion, Random random);

/// A normal draw for each component.
Vec3 noise_of(Vec3 stddev, Random& random);

}  // namespace roadtest::rig
