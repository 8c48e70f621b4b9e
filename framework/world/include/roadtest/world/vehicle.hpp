#pragma once

#include <algorithm>
#include <cstddef>
#include <optional>
#include <span>
#include <vector>

#include "roadtest/geometry/units.hpp"
#include "roadtest/model/actor.hpp"

/// The vehicle model: an engine, a clutch, a gearbox and brakes on a steered two-axle chassis. It does not
/// depend on World, so recorded controls can drive it too. docs/architecture.md has its equations.
/// The default constants give CARLA's car; vehicle_class.hpp has those of the plausible vehicles.
namespace roadtest {

inline constexpr double gravity = 9.81;  ///< In m/s².

struct Gear {
  double ratio = 1;
  double shift_down = 0.23;  ///< Both shift points are fractions of `max_rpm`.
  double shift_up = 0.46;
};

/// One vehicle's parameters, most of which CARLA's recorder stores. The defaults are CARLA 0.9.13's Lincoln
/// MKZ.
struct VehiclePhysics {
  double mass = 1696;
  double drag_coefficient = 0.3;
  double body_damping = 0;  ///< Linear damping, in 1/s. Early CARLA servers use 0.01.

  double max_rpm = 6500;
  /// Engine torque in N m (y) by rpm (x). Curves are piecewise linear, and constant beyond their ends.
  std::vector<Vec2> torque_curve{{1000, 347}, {1500, 523}, {2000, 606}, {3000, 695},
                                 {4000, 677}, {5300, 607}, {6500, 466}};
  std::vector<Vec2> reverse_torque_curve{};  ///< Replaces `torque_curve` in reverse, unless it is empty.
  double top_speed = infinity;  ///< The speed in m/s to which `torque_curve` is governed, if it is.
  double engine_inertia = 1;
  double damping_full_throttle = 0.05;
  double damping_in_gear = 2;        ///< The engine's damping at zero throttle, in N m s.
  double damping_in_neutral = 0.35;  ///< The damping in neutral, at zero throttle.

  double clutch_strength = 10;
  double final_ratio = 3.21;
  std::vector<Gear> gears{{4.584, 0.23, 0.54}, {2.964, 0.23, 0.5}, {1.912}, {1.446}, {1}, {0.746}};
  double reverse_ratio = 4;
  double engagement = 0.15;  ///< The gearbox leaves neutral above this fraction of `max_rpm`.
  double shift_time = 0.1;   ///< Seconds in neutral between two gears.
  double shift_hold = 0.4;   ///< The minimum seconds from the start of one shift to the start of the next.

  double wheelbase = 2.8711;
  double track = 1.5697;
  double rear_axle_behind_origin = 1.3936;
  /// The inner front wheel's greatest angle, in radians (70 degrees).
  double max_steer = 1.2217304763960306;
  /// The available fraction of `max_steer` (y) by speed in km/h (x).
  std::vector<Vec2> steering_curve{{0, 1}, {20, 0.9}, {60, 0.8}, {120, 0.7}};

  double wheel_radius = 0.355;
  double wheel_damping = 0.25;
  double longitudinal_stiffness = 3000;
  double brake_torque = 800;        ///< N m on each of the four wheels.
  double hand_brake_torque = 1600;  ///< N m on each rear wheel.
  /// In m/s. Below this speed, a full brake locks the wheels. It is higher for stiffer tires.
  double lock_speed = 5.3;
  /// The greatest deceleration on the level, drag included, in m/s². Without such a limit, a full brake uses
  /// all of the tires' grip.
  double max_braking = infinity;
  double brake_delay = 0;  ///< The dead time between the Control and the brakes, in seconds.
};

/// The model's other constants. The defaults are fitted to recordings of CARLA.
struct VehicleConstants {
  double pedal_rise = 5.6;  ///< This and the next three are rate limits, in full travel per second.
  double pedal_fall = 8.67;
  double steer_rise = 1.99;  ///< Applies when steering away from the centre.
  double steer_fall = 5.52;
  double wheel_mass = 40;           ///< The wheels' total mass in kg, which the recorded mass leaves out.
  double air_drag = 1.575;          ///< Half the air's density times the frontal area.
  double tire_slip = 3.39;          ///< Scales the longitudinal stiffness.
  double slip_speed = 0;            ///< In m/s. Tire slip is computed with at least this speed.
  double turn_drag = 0.0129;        ///< Cornering drag, in m/s² for each (m/s²)² of lateral acceleration.
  double lock_deceleration = 42.5;  ///< With locked wheels, in m/s².
  double yaw_lag = 0.00749;         ///< The yaw rate's time constant, in seconds for each m/s of speed.
  double side_slip = 0.00452;       ///< The slip angle, in radians for each m/s² of lateral acceleration.
  double max_acceleration = 10;
  double max_cornering = 24;      ///< The greatest lateral acceleration, in m/s².
  double rolling_resistance = 0;  ///< As a share of the weight.
  double friction = infinity;     ///< The coefficient between tires and road. CARLA's car has no such limit.
};

/// The vehicle model's state between steps.
struct DriveState {
  double speed = 0;         ///< Longitudinal speed in m/s; negative in reverse.
  double engine_speed = 0;  ///< In rad/s.
  double throttle = 0;      ///< Throttle, brake and steer follow the Control at a limited rate.
  double brake = 0;
  double steer = 0;
  double yaw_rate = 0;
  double slip = 0;         ///< The rear axle's slip angle, in radians.
  double skid = 0;         ///< The speed in m/s at which the vehicle slides to the left, for lack of grip.
  int gear = 0;            ///< 0 is neutral and -1 reverse.
  int next_gear = 0;       ///< The target gear during a shift, and 0 otherwise.
  double since_shift = 9;  ///< Seconds since the last shift began.

  bool operator==(const DriveState&) const = default;
};

/// The motion of the vehicle's origin in one step, in the vehicle's frame at the start of the step.
struct Travel {
  Vec2 displacement;
  double turn = 0;  ///< The change of yaw, in radians.
};

/// A dead time: each value comes out a fixed number of calls after it went in.
class DelayLine {
 public:
  /// Puts in `value`, and returns that of `length` calls ago. A new length restarts the line, full of
  /// `initial`.
  double pass(double value, std::size_t length, double initial);

 private:
  std::vector<double> values_;
  std::size_t oldest_ = 0;
};

class VehicleModel;

/// One vehicle's model, state, inputs and output.
struct Drive {
  const VehicleModel* model = nullptr;
  DriveState state;
  Control control;
  double uphill = 0;        ///< The sine of the road's slope along the vehicle's heading.
  bool speed_held = false;  ///< If true, the speed stays constant and the pedals have no effect.
  /// A held speed moves to this one, as fast as the grip and `max_braking` allow.
  std::optional<double> target_speed{};
  std::optional<int> manual_gear{};  ///< Replaces the automatic gearbox, and the Control's `reverse`.
  DelayLine brake_line{};            ///< The brake values that are still within `brake_delay`.
  Travel travel;                     ///< The output of the last step.
};

/// Advances each vehicle by `seconds`, in equal substeps of at most 10 ms. A batch is faster than single
/// calls.
void step(std::span<Drive* const> drives, double seconds);
void step(Drive& drive, double seconds);

/// A vehicle's physics, validated and with derived constants precomputed. It is immutable.
class VehicleModel {
 public:
  /// Throws InputError for impossible physics, such as zero mass or no gears.
  explicit VehicleModel(VehiclePhysics physics = {}, const VehicleConstants& constants = {});

  const VehiclePhysics& physics() const { return physics_; }
  const VehicleConstants& constants() const { return constants_; }

  /// The steady state for driving straight and level at `speed`, in a stable gear. At speed 0 the gear is
  /// neutral.
  DriveState cruising(double speed) const;

  /// The steady-state curvature of the rear axle's path, in 1/m and positive to the right.
  double curvature(double steer, double speed) const;
  /// The inverse of `curvature`, clamped to full lock.
  double steer_for_curvature(double curvature, double speed) const;
  /// The lateral speed of the vehicle's origin, positive to the right.
  double sideways_speed(const DriveState& state) const {
    return state.yaw_rate * physics_.rear_axle_behind_origin - state.speed * state.slip - state.skid;
  }

  /// Inverse dynamics: the throttle or brake that gives this steady forward acceleration in the current gear,
  /// clamped to the pedals' travel.
  Control pedals_for(double acceleration, const DriveState& state, double uphill = 0) const;
  /// The deceleration from a full brake, in m/s². CARLA's car adds drag and engine braking to it.
  double brake_deceleration() const { return std::min(brake_deceleration_, grip()); }
  /// The acceleration from a full throttle at this steady speed on the level, in m/s², if the grip allows it.
  double full_throttle_acceleration(double speed) const;
  /// The radius of the friction circle, in m/s²: what braking, driving and cornering share.
  double grip() const { return constants_.friction * gravity; }

  /// The same vehicle on a road with this coefficient of friction.
  VehicleModel with_friction(double friction) const;

 private:
  friend class DriveBatch;

  /// A piecewise linear function.
  class Curve {
   public:
    struct Piece {
      double from;
      double to;
      double at_zero;
      double slope;
    };

    Curve(std::span<const Vec2> points, Vec2 scale);
    const Piece& piece_at(double x) const;
    double operator()(double x) const;

   private:
    std::vector<Piece> pieces_;
  };

  /// Derived constants for one gear, for neutral or for reverse.
  struct GearParameters {
    double ratio = 0;            ///< Engine rad/s for each m/s.
    double tire_compliance = 0;  ///< Tire slip in engine rad/s, for each N m of torque and m/s of speed.
    double shift_down = 0;       ///< Both shift points are engine speeds in rad/s.
    double shift_up = 0;
  };

  const GearParameters& gear_parameters(int gear) const { return gear_parameters_[gear + 1]; }
  const Curve& torque_in(int gear) const { return gear < 0 ? reverse_torque_ : torque_; }
  /// The drivetrain's slip (clutch plus tires), in engine rad/s for each N m of torque.
  double compliance(const GearParameters& gear, double speed) const;
  /// The deceleration from the drags that grow with the speed. It has the sign of the speed.
  double resistance(const DriveState& state) const;

  VehiclePhysics physics_;
  VehicleConstants constants_;
  Curve torque_;  ///< Engine torque by engine speed in rad/s.
  Curve reverse_torque_;
  Curve steering_lock_;                          ///< The greatest wheel angle in radians, by speed in m/s.
  std::vector<GearParameters> gear_parameters_;  ///< Reverse, neutral, and then the forward gears.
  double inverse_mass_;
  double max_engine_speed_;
  double clutch_compliance_;
  double rolling_drag_;
  double air_drag_;
  double brake_deceleration_;
  double hand_brake_deceleration_;
  double rolling_deceleration_;
};

}  // namespace roadtest
