#pragma once

#include <cmath>

#include "roadtest/world/vehicle.hpp"

/// The parts of VehicleModel that every substep needs, here so that they are inlined.
namespace roadtest {

inline constexpr double gravity = 9.81;

/// The gearbox leaves neutral above this share of the engine's top speed.
inline constexpr double engaging_share = 0.15;

/// Of the rear axle's path, with the inner front wheel at this angle.
inline double curvature_at(double wheel_angle, double wheelbase, double track) {
  // The tangent as the ratio of two polynomials (Padé, 7 over 6): good to 1e-10 at 70 degrees.
  const double square = wheel_angle * wheel_angle;
  const double rise = wheel_angle * (135135 + square * (-17325 + square * (378 - square)));
  const double run = 135135 + square * (-62370 + square * (3150 - 28 * square));
  return rise / (wheelbase * run + std::abs(rise) * track / 2);
}

inline double give_at(double speed, double clutch_give, double tire_give, double slip_speed) {
  const double pace = std::abs(speed);
  return clutch_give + tire_give * (pace < slip_speed ? slip_speed : pace);
}

inline double resistance_at(double speed, double yaw_rate, double rolling_drag, double air_drag,
                            double turn_drag) {
  return speed * (rolling_drag + (air_drag + turn_drag * yaw_rate * yaw_rate) * std::abs(speed));
}

inline const VehicleModel::Curve::Piece& VehicleModel::Curve::piece_at(double x) const {
  const Piece* piece = pieces_.data();
  while (x > piece->to) ++piece;
  return *piece;
}

inline double VehicleModel::Curve::operator()(double x) const {
  const Piece& piece = piece_at(x);
  return piece.at_zero + piece.slope * x;
}

inline double VehicleModel::give(const Gearing& gearing, double speed) const {
  return give_at(speed, clutch_give_, gearing.tire_give, constants_.slip_speed);
}

inline double VehicleModel::resistance(const DriveState& state) const {
  return resistance_at(state.speed, state.yaw_rate, rolling_drag_, air_drag_, constants_.turn_drag);
}

}  // namespace roadtest
