#pragma once

#include <span>
#include <vector>

#include "roadtest/model/actor.hpp"

/// The geared vehicle model: an engine, a clutch, a gearbox and brakes on a steered two-axle chassis.
/// It needs no World, so a recording can drive it too. docs/world.md has its equations.
namespace roadtest {

struct Gear {
  double ratio = 1;
  double shift_down = 0.23;  ///< Shares of the engine's top speed.
  double shift_up = 0.46;
};

/// What CARLA's recorder stores of one vehicle. The defaults are the Lincoln MKZ of CARLA 0.9.13.
struct VehiclePhysics {
  double mass = 1696;
  double drag_coefficient = 0.3;
  double body_damping = 0;  ///< The share of its speed that it loses in a second: 0.01 on early servers.

  double max_rpm = 6500;
  /// From rpm (x) to N m (y). Curves are straight between their points, and level beyond them.
  std::vector<Vec2> torque_curve{{1000, 347}, {1500, 523}, {2000, 606}, {3000, 695},
                                 {4000, 677}, {5300, 607}, {6500, 466}};
  double engine_inertia = 1;
  double damping_full_throttle = 0.05;
  double damping_in_gear = 2;  ///< With no throttle, as is the next.
  double damping_in_neutral = 0.35;

  double clutch_strength = 10;
  double final_ratio = 3.21;
  std::vector<Gear> gears{{4.584, 0.23, 0.54}, {2.964, 0.23, 0.5}, {1.912}, {1.446}, {1}, {0.746}};
  double reverse_ratio = 4;
  double shift_time = 0.1;  ///< Seconds in neutral between two gears.
  double shift_hold = 0.4;  ///< The least time from the start of one shift to the next.

  double wheelbase = 2.8711;
  double track = 1.5697;
  double rear_axle_behind_origin = 1.3936;
  double max_steer = 1.2217304763960306;  ///< Of the inner front wheel: 70 degrees.
  /// From km/h (x) to a share of `max_steer` (y).
  std::vector<Vec2> steering_curve{{0, 1}, {20, 0.9}, {60, 0.8}, {120, 0.7}};

  double wheel_radius = 0.355;
  double wheel_damping = 0.25;
  double longitudinal_stiffness = 3000;
  double brake_torque = 800;        ///< On each of four wheels.
  double hand_brake_torque = 1600;  ///< On each of the rear two.
  double lock_speed = 5.3;          ///< Below it, a full brake locks the wheels. It grows with the stiffness.
};

/// What all vehicles share, as fitted to recordings of CARLA.
struct VehicleConstants {
  double pedal_rise = 5.6;  ///< Per second, as are the next three.
  double pedal_fall = 8.67;
  double steer_rise = 1.99;  ///< Away from the centre.
  double steer_fall = 5.52;
  double wheel_mass = 40;   ///< Of all the wheels, which a recording's mass leaves out.
  double air_drag = 1.575;  ///< Half the air's density times the frontal area.
  double tire_slip = 3.39;  ///< Scales the longitudinal stiffness.
  double slip_speed = 0;    ///< Below it, tires slip as they do at it.
  double turn_drag = 0.0129;
  double lock_deceleration = 42.5;
  double yaw_lag = 0.00749;  ///< Seconds per m/s.
  double side_slip = 0.00452;
  double max_acceleration = 10;
  double grip = 24;  ///< The greatest sideways acceleration.
};

/// All that the model remembers between steps.
struct DriveState {
  double speed = 0;         ///< Along the road; negative backward.
  double engine_speed = 0;  ///< In rad/s.
  double throttle = 0;      ///< These three lag behind the Control.
  double brake = 0;
  double steer = 0;
  double yaw_rate = 0;
  double slip = 0;         ///< The angle by which the rear axle drifts out of a turn.
  int gear = 0;            ///< 0 is neutral and -1 reverse.
  int next_gear = 0;       ///< Where the shift under way leads; 0 when there is none.
  double since_shift = 9;  ///< Seconds since the last shift began.

  bool operator==(const DriveState&) const = default;
};

/// How far one step took the origin, in the vehicle's axes at its start.
struct Travel {
  Vec2 displacement;
  double turn = 0;
};

class VehicleModel;

/// One vehicle with all that acts on it.
struct Drive {
  const VehicleModel* model = nullptr;
  DriveState state;
  Control control;
  double uphill = 0;        ///< The sine of the slope ahead.
  bool speed_held = false;  ///< Whether the speed stays as it is, whatever the pedals do.
  Travel travel;            ///< Of the last step.
};

/// Advances each by `seconds`, in equal pieces of at most 10 ms. Many at once cost less than each alone.
void step(std::span<Drive* const> drives, double seconds);
void step(Drive& drive, double seconds);

/// A vehicle's physics, made ready for stepping. It never changes.
class VehicleModel {
 public:
  /// Throws InputError for physics that no vehicle can have, such as no mass or no gears.
  explicit VehicleModel(VehiclePhysics physics = {}, const VehicleConstants& constants = {});

  const VehiclePhysics& physics() const { return physics_; }
  const VehicleConstants& constants() const { return constants_; }

  /// Driving straight and level at this speed, in a gear that the gearbox keeps. At 0 it is in neutral.
  DriveState cruising(double speed) const;

  /// Of the rear axle's path once the turn has settled, in 1/m and positive to the right.
  double curvature(double steer, double speed) const;
  /// The inverse, as far as full lock allows.
  double steer_for_curvature(double curvature, double speed) const;
  /// The origin's speed to the right.
  double sideways_speed(const DriveState& state) const {
    return state.yaw_rate * physics_.rear_axle_behind_origin - state.speed * state.slip;
  }

  /// The throttle or the brake that gives this forward acceleration in the present gear, once pedals and
  /// engine have settled, as far as their travel allows.
  Control pedals_for(double acceleration, const DriveState& state, double uphill = 0) const;
  /// What the full brake alone gives, in m/s². The engine adds to it.
  double brake_deceleration() const { return brake_deceleration_; }

 private:
  friend class DriveBatch;

  /// A function made of straight pieces.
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

  /// One position of the gear lever.
  struct Gearing {
    double ratio = 0;       ///< Engine rad/s for each m/s.
    double tire_give = 0;   ///< The tires' slip in rad/s, for each N m and m/s.
    double shift_down = 0;  ///< In rad/s.
    double shift_up = 0;
  };

  const Gearing& gearing(int gear) const { return gearings_[gear + 1]; }
  /// How far the engine runs ahead of the wheels, in rad/s for each N m.
  double give(const Gearing& gearing, double speed) const;
  /// The deceleration from air, bearings and cornering, with the sign of the speed.
  double resistance(const DriveState& state) const;

  VehiclePhysics physics_;
  VehicleConstants constants_;
  Curve torque_;                   ///< By rad/s.
  Curve steering_lock_;            ///< In radians, by m/s.
  std::vector<Gearing> gearings_;  ///< Reverse, neutral, first and on.
  double per_mass_;
  double max_engine_speed_;
  double clutch_give_;
  double rolling_drag_;
  double air_drag_;
  double brake_deceleration_;
  double hand_brake_deceleration_;
};

}  // namespace roadtest
