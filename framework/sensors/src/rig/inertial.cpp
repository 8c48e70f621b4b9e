#include "rig/inertial.hpp"

#include <algorithm>
#include <utility>

#include "roadtest/geometry/angle.hpp"

namespace roadtest::rig {

void MotionTracker::observe(const ActorState& state, double time) {
  if (latest_ && time == latest_->time) return;
  previous_ = latest_;
  latest_ = Sample{.pose = state.pose, .velocity = state.velocity, .yaw_rate = state.yaw_rate, .time = time};
  const Vec3 stated_before = std::exchange(stated_velocity_, state.velocity);
  if (!previous_) return;

  const double seconds = time - previous_->time;
  if (seconds > 0) correct_velocity(*previous_, stated_before, *latest_);
  const double reach =
      std::max(length(previous_->velocity), length(latest_->velocity)) * seconds + longest_slip;
  if (seconds > 0 && distance(previous_->pose.position, state.pose.position) <= reach) {
    latest_->pitch_rate = wrapped(state.pose.pitch - previous_->pose.pitch) / seconds;
  } else {
    previous_.reset();
    latest_->yaw_rate = 0;  // The state's rate is the teleport's change of heading.
  }
  // The step from the stated velocity to the measured one is no acceleration.
  if (previous_ && latest_->is_measured && !previous_->is_measured) previous_->velocity = latest_->velocity;
}

void MotionTracker::observe(const Mount& place, double time) {
  ActorState state{.pose = {.position = place.position, .yaw = place.yaw, .pitch = -place.pitch}};
  if (latest_ && time > latest_->time)
    state.yaw_rate = wrapped(place.yaw - latest_->pose.yaw) / (time - latest_->time);
  observe(state, time);
}

void MotionTracker::correct_velocity(const Sample& before, Vec3 stated_before, Sample& now) {
  constexpr double least_speed = 0.05;
  constexpr double share_of_speed = 0.25;  // Allows for slopes, for chords, and for noise in a log.
  const double seconds = now.time - before.time;
  const Vec3 mean = (now.pose.position - before.pose.position) / seconds;
  const double tolerance =
      least_speed + share_of_speed * length(now.velocity) + distance(stated_before, now.velocity);
  if (distance(mean, now.velocity) <= tolerance) return;

  now.unexplained = mean;
  if (!before.unexplained) return;
  const auto continues = [&](Vec3 velocity) { return distance(mean, velocity) * seconds <= longest_slip; };
  now.is_measured = continues(*before.unexplained) || continues(before.velocity);
  if (now.is_measured)
    now.velocity = mean;
  else if (before.is_measured)
    now.velocity = before.velocity;  // A jump in the course of such a motion.
}

RigidMotion MotionTracker::motion() const {
  if (!latest_) return {};
  const Sample& now = *latest_;
  const Transform axes = transform_of(now.pose);
  constexpr Vec3 vertical{0, 0, 1};
  const Vec3 yawing = vertical * now.yaw_rate;
  const Vec3 pitching = axes.right * now.pitch_rate.value_or(0);
  RigidMotion motion{.origin = now.pose.position,
                     .velocity = now.velocity,
                     .acceleration = cross(yawing, now.velocity),
                     .angular_velocity = yawing + pitching,
                     .angular_acceleration = cross(yawing, pitching)};
  if (!previous_) return motion;

  const Sample& before = *previous_;
  const double seconds = now.time - before.time;
  const Transform midway =
      transform_of(Pose{.yaw = now.pose.yaw - wrapped(now.pose.yaw - before.pose.yaw) / 2,
                        .pitch = now.pose.pitch - *now.pitch_rate * seconds / 2});
  motion.acceleration =
      axes.direction_to_parent(midway.direction_to_local(now.velocity - before.velocity)) / seconds;
  const double pitch_rate_change = *now.pitch_rate - before.pitch_rate.value_or(*now.pitch_rate);
  motion.angular_acceleration +=
      (vertical * (now.yaw_rate - before.yaw_rate) + axes.right * pitch_rate_change) / seconds;
  return motion;
}

ImuSample measure(const ImuOptions& options, const Transform& pose, const RigidMotion& motion,
                  Random random) {
  constexpr Vec3 against_gravity{0, 0, 9.81};
  const Vec3 specific_force = motion.acceleration_at(pose.position) + against_gravity;
  const double bearing = mount_of(pose).yaw + pi / 2;
  return {.accelerometer = pose.direction_to_local(specific_force) + noise_of(options.accel_stddev, random),
          .gyroscope = pose.direction_to_local(motion.angular_velocity) + options.gyro_bias +
                       noise_of(options.gyro_stddev, random),
          .compass = std::fmod(bearing + 2 * pi, 2 * pi)};
}

Vec3 noise_of(Vec3 stddev, Random& random) {
  return {stddev.x * random.normal(), stddev.y * random.normal(), stddev.z * random.normal()};
}

}  // namespace roadtest::rig
