#pragma once

#include <concepts>
#include <optional>
#include <string>
#include <tuple>
#include <type_traits>
#include <vector>

#include "roadtest/carla/controls.hpp"
#include "roadtest/carla/physics_control.hpp"
#include "roadtest/carla/ray_queries.hpp"
#include "roadtest/geometry/angle.hpp"
#include "roadtest/model/weather.hpp"

/// The structures of CARLA's RPCs. Each is an array of what `fields` gives for it.
namespace roadtest::server {

/// msgpack's `bin`.
struct Binary {
  std::string bytes;
};

/// A value that is msgpack already.
struct Encoded {
  std::string bytes;
};

struct WireTransform {
  Vec3 location;
  Vec3 rotation{};  ///< Pitch, yaw and roll, in degrees.

  static WireTransform of(const Mount& mount) {
    return {mount.position, {to_degrees(mount.pitch), to_degrees(mount.yaw), to_degrees(mount.roll)}};
  }
  Mount mount() const {
    return {location, from_degrees(rotation.x), from_degrees(rotation.y), from_degrees(rotation.z)};
  }
};

struct WireBox {
  Vec3 location;
  Vec3 extent;
  Vec3 rotation{};
  std::uint32_t actor = 0;  ///< 0.9.15 leaves it unread.
};

struct WireAttribute {
  std::string id;
  int type = 0;
  std::string value;
};

struct WireDescription {
  std::uint32_t uid = 0;
  std::string id;
  std::vector<WireAttribute> attributes{};
};

/// Of these, only the first three have an effect.
struct Settings {
  bool synchronous_mode = false;
  bool no_rendering_mode = false;
  std::optional<double> fixed_delta_seconds{};
  bool substepping = true;
  double max_substep_delta_time = 0.01;
  int max_substeps = 10;
  double max_culling_distance = 0;
  bool deterministic_ragdolls = false;
  double tile_stream_distance = 3000;
  double actor_active_distance = 2000;
  bool spectator_as_ego = true;
};

/// `T`, const or not.
template <class Given, class T>
concept A = std::same_as<std::remove_const_t<Given>, T>;

auto fields(A<Vec2> auto& v) { return std::tie(v.x, v.y); }
auto fields(A<Vec3> auto& v) { return std::tie(v.x, v.y, v.z); }
auto fields(A<WireTransform> auto& t) { return std::tie(t.location, t.rotation); }
auto fields(A<WireBox> auto& b) { return std::tie(b.location, b.extent, b.rotation, b.actor); }
auto fields(A<WireAttribute> auto& a) { return std::tie(a.id, a.type, a.value); }
auto fields(A<WireDescription> auto& d) { return std::tie(d.uid, d.id, d.attributes); }
auto fields(A<carla::LabelledPoint> auto& p) { return std::tie(p.location, p.label); }
auto fields(A<carla::WalkerControl> auto& c) { return std::tie(c.direction, c.speed, c.jump); }
auto fields(A<carla::GearPhysics> auto& g) { return std::tie(g.ratio, g.down_ratio, g.up_ratio); }

auto fields(A<Settings> auto& s) {
  return std::tie(s.synchronous_mode, s.no_rendering_mode, s.fixed_delta_seconds, s.substepping,
                  s.max_substep_delta_time, s.max_substeps, s.max_culling_distance, s.deterministic_ragdolls,
                  s.tile_stream_distance, s.actor_active_distance, s.spectator_as_ego);
}

auto fields(A<Weather> auto& w) {
  return std::tie(w.cloudiness, w.precipitation, w.precipitation_deposits, w.wind_intensity,
                  w.sun_azimuth_angle, w.sun_altitude_angle, w.fog_density, w.fog_distance, w.fog_falloff,
                  w.wetness, w.scattering_intensity, w.mie_scattering_scale, w.rayleigh_scattering_scale,
                  w.dust_storm);
}

auto fields(A<carla::VehicleControl> auto& c) {
  return std::tie(c.throttle, c.steer, c.brake, c.hand_brake, c.reverse, c.manual_gear_shift, c.gear);
}

auto fields(A<carla::AckermannControl> auto& c) {
  return std::tie(c.steer, c.steer_speed, c.speed, c.acceleration, c.jerk);
}

auto fields(A<carla::AckermannSettings> auto& s) {
  return std::tie(s.speed_kp, s.speed_ki, s.speed_kd, s.accel_kp, s.accel_ki, s.accel_kd);
}

auto fields(A<carla::WheelPhysics> auto& w) {
  return std::tie(w.tire_friction, w.damping_rate, w.max_steer_angle, w.radius, w.max_brake_torque,
                  w.max_handbrake_torque, w.lat_stiff_max_load, w.lat_stiff_value, w.long_stiff_value,
                  w.position);
}

auto fields(A<carla::PhysicsControl> auto& p) {
  return std::tie(p.torque_curve, p.max_rpm, p.moi, p.damping_rate_full_throttle,
                  p.damping_rate_zero_throttle_clutch_engaged, p.damping_rate_zero_throttle_clutch_disengaged,
                  p.use_gear_autobox, p.gear_switch_time, p.clutch_strength, p.final_ratio, p.forward_gears,
                  p.mass, p.drag_coefficient, p.center_of_mass, p.steering_curve, p.wheels,
                  p.use_sweep_wheel_collision);
}

}  // namespace roadtest::server
