#pragma once

#include <tuple>

#include "bindings.hpp"
#include "roadtest/carla/controls.hpp"
#include "roadtest/carla/physics_control.hpp"
#include "roadtest/geometry/units.hpp"

/// The records of CARLA's API cross to Python as tuples of their fields, which an agent's process can pickle.
namespace roadtest::python {

inline auto fields_of(Vec2& vector) { return std::tie(vector.x, vector.y); }
inline auto fields_of(Vec3& vector) { return std::tie(vector.x, vector.y, vector.z); }

inline auto fields_of(carla::VehicleControl& control) {
  return std::tie(control.throttle, control.steer, control.brake, control.hand_brake, control.reverse,
                  control.manual_gear_shift, control.gear);
}

inline auto fields_of(carla::WalkerControl& control) {
  return std::tie(control.direction, control.speed, control.jump);
}

inline auto fields_of(carla::AckermannControl& control) {
  return std::tie(control.steer, control.steer_speed, control.speed, control.acceleration, control.jerk);
}

inline auto fields_of(carla::AckermannSettings& gains) {
  return std::tie(gains.speed_kp, gains.speed_ki, gains.speed_kd, gains.accel_kp, gains.accel_ki,
                  gains.accel_kd);
}

inline auto fields_of(carla::GearPhysics& gear) {
  return std::tie(gear.ratio, gear.down_ratio, gear.up_ratio);
}

inline auto fields_of(carla::WheelPhysics& wheel) {
  return std::tie(wheel.tire_friction, wheel.damping_rate, wheel.max_steer_angle, wheel.radius,
                  wheel.max_brake_torque, wheel.max_handbrake_torque, wheel.lat_stiff_max_load,
                  wheel.lat_stiff_value, wheel.long_stiff_value, wheel.position);
}

inline auto fields_of(carla::PhysicsControl& car) {
  return std::tie(car.torque_curve, car.max_rpm, car.moi, car.damping_rate_full_throttle,
                  car.damping_rate_zero_throttle_clutch_engaged,
                  car.damping_rate_zero_throttle_clutch_disengaged, car.use_gear_autobox,
                  car.gear_switch_time, car.clutch_strength, car.final_ratio, car.forward_gears, car.mass,
                  car.drag_coefficient, car.center_of_mass, car.steering_curve, car.wheels,
                  car.use_sweep_wheel_collision);
}

template <class Record>
concept HasFields = requires(Record& record) { roadtest::python::fields_of(record); };

using MountRow = std::array<double, 6>;  ///< x, y, z, and pitch, yaw and roll in degrees.

inline MountRow mount_row(const Mount& mount) {
  const auto& [at, pitch, yaw, roll] = mount;
  return {at.x, at.y, at.z, to_degrees(pitch), to_degrees(yaw), to_degrees(roll)};
}

}  // namespace roadtest::python

namespace pybind11::detail {

template <class Record>
struct type_caster<Record, std::enable_if_t<roadtest::python::HasFields<Record>>> {
  PYBIND11_TYPE_CASTER(Record, const_name("tuple"));

  bool load(handle source, bool convert) {
    const auto copy = [](const auto&... field) { return std::tuple(field...); };
    using Row = decltype(std::apply(copy, roadtest::python::fields_of(value)));
    make_caster<Row> row;
    if (!row.load(source, convert)) return false;
    roadtest::python::fields_of(value) = cast_op<Row>(std::move(row));
    return true;
  }

  static handle cast(Record record, return_value_policy /*policy*/, handle /*parent*/) {
    return std::apply([](const auto&... field) { return pybind11::make_tuple(field...).release(); },
                      roadtest::python::fields_of(record));
  }
};

template <>
struct type_caster<roadtest::Mount> {
  PYBIND11_TYPE_CASTER(roadtest::Mount, const_name("tuple"));

  bool load(handle source, bool convert) {
    using roadtest::from_degrees;
    make_caster<roadtest::python::MountRow> row;
    if (!row.load(source, convert)) return false;
    const auto [x, y, z, pitch, yaw, roll] = cast_op<roadtest::python::MountRow>(row);
    value = {{x, y, z}, from_degrees(pitch), from_degrees(yaw), from_degrees(roll)};
    return true;
  }

  static handle cast(const roadtest::Mount& mount, return_value_policy /*policy*/, handle /*parent*/) {
    return pybind11::cast(roadtest::python::mount_row(mount)).release();
  }
};

}  // namespace pybind11::detail
