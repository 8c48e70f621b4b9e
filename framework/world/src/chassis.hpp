#pragma once

#include <algorithm>
#include <cmath>

#include "roadtest/world/vehicle.hpp"

/// The parts of VehicleModel that every substep needs, here so that they are inlined.
namespace roadtest {

inline constexpr double gravity = 9.81;

/// The gearbox leaves neutral above this share of the engine's top speed.
inline constexpr double engaging_share = 0.15;

/// Of the rear axle's path, with the inner front wheel at this angle.
inline double curvature_at(double wheel_angle, const VehiclePhysics& physics) {
  // The tangent as the ratio of two polynomials (Padé, 7 over 6): good to 1e-10 at 70 degrees.
  const double square = wheel_angle * wheel_angle;
  const double rise = wheel_angle * (135135 + square * (-17325 + square * (378 - square)));
  const double run = 135135 + square * (-62370 + square * (3150 - 28 * square));
  return rise / (physics.wheelbase * run + std::abs(rise) * physics.track / 2);
}

inline double VehicleModel::Curve::operator()(double x) const {
  const Piece* piece = pieces_.data();
  while (x > piece->end) ++piece;
  return piece->at_zero + piece->slope * x;
}

inline double VehicleModel::give(const Gearing& gearing, double speed) const {
  return clutch_give_ + gearing.tire_give * std::max(std::abs(speed), constants_.slip_speed);
}

inline double VehicleModel::resistance(const DriveState& state) const {
  const double per_speed_squared = air_drag_ + constants_.turn_drag * state.yaw_rate * state.yaw_rate;
  return state.speed * (rolling_drag_ + per_speed_squared * std::abs(state.speed));
}

}  // namespace roadtest
