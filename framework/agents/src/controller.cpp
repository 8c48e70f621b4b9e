#include "roadtest/agents/controller.hpp"

#include <algorithm>
#include <numeric>

#include "roadtest/geometry/angle.hpp"
#include "roadtest/geometry/units.hpp"

namespace roadtest {

double Pid::run_step(double error) {
  const double last = errors_[(steps_ + errors_.size() - 1) % errors_.size()];
  errors_[steps_ % errors_.size()] = error;
  double output = gains_.k_p * error;
  if (++steps_ > 1) {
    output += gains_.k_d * (error - last) / gains_.dt;
    output += gains_.k_i * std::accumulate(errors_.begin(), errors_.end(), 0.0) * gains_.dt;
  }
  return std::clamp(output, -1.0, 1.0);
}

double heading_error(const ActorState& vehicle, const Pose& target, double offset) {
  Vec2 aim = target.position.xy();
  if (offset != 0) aim += right_of(direction(target.yaw)) * offset;
  const Vec2 toward = aim - vehicle.pose.position.xy();
  if (toward == Vec2{}) return 1;
  // Adding 0 drops the sign of a zero, so that a target dead behind is to the right, as CARLA has it.
  return angle_of({dot(vehicle.forward, toward), cross(vehicle.forward, toward) + 0.0});
}

VehicleController::VehicleController(const ControllerOptions& options, double steer)
    : options_(options), lateral_(options.lateral), longitudinal_(options.longitudinal), steer_(steer) {}

Control VehicleController::run_step(const ActorState& vehicle, double target_speed, const Pose& target) {
  constexpr double max_steer_change = 0.1;
  const double pedal = longitudinal_.run_step(to_kmh(target_speed) - to_kmh(vehicle.speed()));
  const double wanted = lateral_.run_step(heading_error(vehicle, target, options_.offset));

  const double eased = std::clamp(wanted, steer_ - max_steer_change, steer_ + max_steer_change);
  steer_ = eased >= 0 ? std::min(eased, options_.max_steering) : std::max(eased, -options_.max_steering);
  if (pedal >= 0) return {.throttle = std::min(pedal, options_.max_throttle), .steer = steer_};
  return {.brake = std::min(-pedal, options_.max_brake), .steer = steer_};
}

}  // namespace roadtest
