#include <algorithm>
#include <cmath>
#include <string_view>
#include <utility>

#include <fmt/core.h>

#include "roadtest/base/diagnostic.hpp"
#include "roadtest/geometry/angle.hpp"
#include "roadtest/geometry/units.hpp"
#include "roadtest/world/vehicle.hpp"
#include "vehicle_equations.hpp"

namespace roadtest {
namespace {

constexpr double radians_per_second_per_rpm = pi / 30;

void require_positive(double value, std::string_view what) {
  if (!(value > 0 && std::isfinite(value)))
    throw InputError(fmt::format("a vehicle's {} must be above 0, but is {}", what, value));
}

void require_not_negative(double value, std::string_view what) {
  if (!(value >= 0 && std::isfinite(value)))
    throw InputError(fmt::format("a vehicle's {} must be 0 or more, but is {}", what, value));
}

void require_curve(std::span<const Vec2> points, std::string_view what) {
  if (points.empty()) throw InputError(fmt::format("a vehicle's {} has no points", what));
  for (const Vec2 point : points) {
    require_not_negative(point.x, what);
    require_not_negative(point.y, what);
  }
  if (!std::ranges::is_sorted(points, {}, &Vec2::x))
    throw InputError(fmt::format("the points of a vehicle's {} are out of order", what));
}

VehiclePhysics checked(VehiclePhysics physics) {
  require_positive(physics.mass, "mass");
  require_positive(physics.max_rpm, "top engine speed");
  require_not_negative(physics.engine_inertia, "engine inertia");
  // An engine with neither inertia nor damping would have no definite speed in neutral.
  if (std::min(physics.damping_full_throttle, physics.damping_in_neutral) <= 0)
    require_positive(physics.engine_inertia, "engine inertia");
  require_positive(physics.clutch_strength, "clutch strength");
  require_positive(physics.final_ratio, "final ratio");
  require_positive(physics.reverse_ratio, "reverse ratio");
  require_positive(physics.wheelbase, "wheelbase");
  require_positive(physics.wheel_radius, "wheel radius");
  require_positive(physics.longitudinal_stiffness, "longitudinal stiffness");
  require_not_negative(physics.drag_coefficient, "drag coefficient");
  require_not_negative(physics.damping_full_throttle, "engine damping");
  require_not_negative(physics.damping_in_gear, "engine damping");
  require_not_negative(physics.damping_in_neutral, "engine damping");
  require_not_negative(physics.body_damping, "body damping");
  require_not_negative(physics.track, "track");
  require_not_negative(physics.max_steer, "steering lock");
  require_not_negative(physics.wheel_damping, "wheel damping");
  require_not_negative(physics.brake_torque, "brake torque");
  require_not_negative(physics.hand_brake_torque, "hand brake torque");
  require_not_negative(physics.shift_time, "gear switch time");
  require_not_negative(physics.brake_delay, "brake delay");
  if (physics.max_braking != infinity) require_positive(physics.max_braking, "greatest braking");
  require_curve(physics.torque_curve, "torque curve");
  if (!physics.reverse_torque_curve.empty()) require_curve(physics.reverse_torque_curve, "torque curve");
  require_curve(physics.steering_curve, "steering curve");
  if (physics.gears.empty()) throw InputError("a vehicle needs at least one gear");
  for (const Gear& gear : physics.gears) require_positive(gear.ratio, "gear ratio");
  for (const Vec2 point : physics.steering_curve) {
    if (point.y * physics.max_steer > pi / 2)
      throw InputError("a vehicle's wheels cannot steer by more than 90 degrees");
  }
  return physics;
}

}  // namespace

double DelayLine::pass(double value, std::size_t length, double initial) {
  if (length == 0) return value;
  if (values_.size() != length) values_.assign(length, initial);
  oldest_ = (oldest_ + 1) % length;
  return std::exchange(values_[oldest_], value);
}

VehicleModel::Curve::Curve(std::span<const Vec2> points, Vec2 scale) {
  const auto scaled = [&](Vec2 point) { return Vec2{point.x * scale.x, point.y * scale.y}; };
  const auto add = [&](double to, double at_zero, double slope) {
    pieces_.push_back({pieces_.empty() ? -infinity : pieces_.back().to, to, at_zero, slope});
  };
  Vec2 from = scaled(points.front());
  if (from.x > 0) add(from.x, from.y, 0);
  for (const Vec2 point : points.subspan(1)) {
    const Vec2 to = scaled(point);
    if (to.x > from.x) {
      const double slope = (to.y - from.y) / (to.x - from.x);
      add(to.x, from.y - slope * from.x, slope);
    }
    from = to;
  }
  add(infinity, from.y, 0);
}

VehicleModel::VehicleModel(VehiclePhysics physics, const VehicleConstants& constants)
    : physics_(checked(std::move(physics))),
      constants_(constants),
      torque_(physics_.torque_curve, {radians_per_second_per_rpm, 1}),
      reverse_torque_(
          physics_.reverse_torque_curve.empty() ? physics_.torque_curve : physics_.reverse_torque_curve,
          {radians_per_second_per_rpm, 1}),
      steering_lock_(physics_.steering_curve, {from_kmh(1), physics_.max_steer}),
      inverse_mass_(1 / (physics_.mass + constants.wheel_mass)),
      max_engine_speed_(physics_.max_rpm * radians_per_second_per_rpm),
      clutch_compliance_(1 / physics_.clutch_strength),
      rolling_drag_(4 * physics_.wheel_damping / (physics_.wheel_radius * physics_.wheel_radius) *
                        inverse_mass_ +
                    physics_.body_damping),
      air_drag_(constants.air_drag * physics_.drag_coefficient * inverse_mass_),
      brake_deceleration_(4 * physics_.brake_torque / physics_.wheel_radius * inverse_mass_),
      hand_brake_deceleration_(2 * physics_.hand_brake_torque / physics_.wheel_radius * inverse_mass_),
      rolling_deceleration_(constants.rolling_resistance * gravity) {
  if (constants.friction != infinity) {
    require_positive(constants.friction, "friction");
    if (physics_.max_braking == infinity) brake_deceleration_ = std::max(brake_deceleration_, grip());
  }
  const auto add_gear = [&](const Gear& gear) {
    const double ratio = gear.ratio * physics_.final_ratio / physics_.wheel_radius;
    gear_parameters_.push_back(
        {.ratio = ratio,
         .tire_compliance = ratio * ratio / (gravity * constants.tire_slip * physics_.longitudinal_stiffness),
         .shift_down = gear.shift_down * max_engine_speed_,
         .shift_up = gear.shift_up * max_engine_speed_});
  };
  add_gear({.ratio = -physics_.reverse_ratio, .shift_down = 0, .shift_up = infinity});
  add_gear({.ratio = 0, .shift_down = 0, .shift_up = physics_.engagement});
  for (const Gear& gear : physics_.gears) add_gear(gear);
  gear_parameters_[2].shift_down = 0;  // First gear never drops back to neutral.
  gear_parameters_.back().shift_up = infinity;
}

VehicleModel VehicleModel::with_friction(double friction) const {
  VehicleConstants constants = constants_;
  constants.friction = friction;
  return VehicleModel(physics_, constants);
}

DriveState VehicleModel::cruising(double speed) const {
  // Drivetrain slip raises the engine speed a little, so stay below this fraction of the upshift speed.
  constexpr double shift_margin = 0.95;
  if (speed == 0) return {};
  DriveState state{.speed = speed, .gear = speed < 0 ? -1 : 1};
  while (gear_parameters(state.gear).ratio * speed > shift_margin * gear_parameters(state.gear).shift_up)
    ++state.gear;

  const GearParameters& gear = gear_parameters(state.gear);
  const double torque = resistance(state) / (gear.ratio * inverse_mass_);
  state.engine_speed = std::min(max_engine_speed_, gear.ratio * speed + compliance(gear, speed) * torque);
  state.throttle = pedals_for(0, state).throttle;
  return state;
}

double VehicleModel::full_throttle_acceleration(double speed) const {
  const DriveState state = cruising(speed);
  const double ratio = gear_parameters(state.gear == 0 ? 1 : state.gear).ratio;
  const double torque =
      torque_in(state.gear)(state.engine_speed) - physics_.damping_full_throttle * state.engine_speed;
  const double inertia = 1 + physics_.engine_inertia * ratio * ratio * inverse_mass_;
  const double drag = std::abs(resistance(state)) + rolling_deceleration_;
  return std::min((std::abs(ratio) * torque * inverse_mass_ - drag) / inertia, constants_.max_acceleration);
}

double VehicleModel::steer_for_curvature(double curvature, double speed) const {
  const double size = std::abs(curvature);
  const double angle = angle_of({1 - size * physics_.track / 2, size * physics_.wheelbase});
  const double lock = steering_lock_(std::abs(speed));
  return std::copysign(angle < lock ? angle / lock : 1, curvature);
}

double VehicleModel::curvature(double steer, double speed) const {
  return curvature_at(steer * steering_lock_(std::abs(speed)), physics_.wheelbase, physics_.track);
}

Control VehicleModel::pedals_for(double acceleration, const DriveState& state, double uphill) const {
  // The throttle that revs the engine enough to engage first gear within about a second.
  constexpr double engaging_throttle = 0.4;

  const int gear_number = state.next_gear != 0 ? state.next_gear : state.gear;
  const bool reverse = gear_number < 0;
  const bool moving_off = reverse ? acceleration < 0 : acceleration > 0;
  const double rolling = std::copysign(rolling_deceleration_, state.speed != 0 ? state.speed : acceleration);
  const double load =
      acceleration + resistance(state) + gravity * uphill + (state.speed != 0 || moving_off ? rolling : 0);
  const auto braking = [&](double deceleration) {
    const double brake = deceleration > 0 ? std::min(1.0, deceleration / brake_deceleration_) : 0;
    return Control{.brake = brake, .reverse = reverse};
  };
  if (gear_number == 0 && load <= 0) return braking(-load);

  const GearParameters& gear = gear_parameters(gear_number == 0 ? 1 : gear_number);
  const double slip_per_torque = compliance(gear, state.speed);
  const double clutch_torque = load / (gear.ratio * inverse_mass_);
  const double spin_up = physics_.engine_inertia * gear.ratio * acceleration;
  const double engine_speed = gear.ratio * state.speed + slip_per_torque * clutch_torque;
  const double wanted = clutch_torque + spin_up + physics_.damping_in_gear * engine_speed;
  if (wanted < 0)
    return braking(-wanted / (1 + physics_.damping_in_gear * slip_per_torque) * std::abs(gear.ratio) *
                   inverse_mass_);

  const double available = torque_in(gear_number)(engine_speed) +
                           (physics_.damping_in_gear - physics_.damping_full_throttle) * engine_speed;
  const double throttle = wanted < available ? wanted / available : 1;
  const bool must_rev = gear_number == 0 && moving_off && physics_.engagement > 0;
  return {.throttle = must_rev ? std::max(throttle, engaging_throttle) : throttle, .reverse = reverse};
}

}  // namespace roadtest
