#include "roadtest/carla/ackermann_controller.hpp"

#include <algorithm>
#include <cmath>

namespace roadtest::carla {

double AckermannController::Pid::update(Vec3 gains, double wanted, double measured, double seconds) {
  const auto [kp, ki, kd] = gains;
  const double error = wanted - measured;
  const double rate = (measured - last_measured) / seconds;
  last_measured = measured;
  integral = std::clamp(integral + ki * error * seconds, -1.0, 1.0);
  return std::clamp(kp * error + integral - kd * rate, -1.0, 1.0);
}

void AckermannController::update_steering(double max_steer, double seconds) {
  if (max_steer == 0) return;
  const double wanted = std::clamp(target_.steer / max_steer, -1.0, 1.0);
  const double reach = std::abs(target_.steer_speed) * seconds / max_steer;
  steer_ = reach == 0 ? wanted : std::clamp(wanted, steer_ - reach, steer_ + reach);
}

VehicleControl AckermannController::update(const AckermannSettings& gains, double speed, double max_steer,
                                           double seconds) {
  constexpr double standstill = 0.1;
  constexpr double smoothing = 0.2;
  constexpr double default_acceleration = 3;
  constexpr double default_deceleration = 8;
  acceleration_ += smoothing * ((speed - speed_) / seconds - acceleration_);
  speed_ = speed;
  update_steering(max_steer, seconds);

  const bool stands = std::abs(speed) < standstill;
  if (stands && std::abs(target_.speed) < standstill)
    return {.steer = steer_, .brake = 1, .reverse = reverse_};
  if (stands) reverse_ = target_.speed < 0;
  const double wanted_speed = !stands && speed * target_.speed < 0 ? 0 : target_.speed;

  const double limit = std::abs(target_.acceleration);
  wanted_acceleration_ +=
      speed_loop_.update({gains.speed_kp, gains.speed_ki, gains.speed_kd}, wanted_speed, speed, seconds);
  wanted_acceleration_ = std::clamp(wanted_acceleration_, limit > 0 ? -limit : -default_deceleration,
                                    limit > 0 ? limit : default_acceleration);
  pedal_ += acceleration_loop_.update({gains.accel_kp, gains.accel_ki, gains.accel_kd}, wanted_acceleration_,
                                      acceleration_, seconds);
  pedal_ = std::clamp(pedal_, -1.0, 1.0);

  const double drive = reverse_ ? -pedal_ : pedal_;
  return {
      .throttle = std::max(drive, 0.0), .steer = steer_, .brake = std::max(-drive, 0.0), .reverse = reverse_};
}

}  // namespace roadtest::carla
