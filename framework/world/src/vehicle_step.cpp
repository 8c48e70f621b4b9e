// The vehicle model's equations, for many vehicles at once. Each quantity is a column with a row for each
// vehicle, and each phase a loop with no branch, which the compiler turns into vector instructions. Those
// round as scalar ones do, so a vehicle moves alike in any company and on any processor.

#include <algorithm>
#include <array>
#include <cmath>
#include <utility>

#include "chassis.hpp"
#include "roadtest/geometry/units.hpp"
#include "roadtest/world/vehicle.hpp"

// The loader picks the widest version that the processor has.
#if defined(__x86_64__) && defined(__GLIBC__)
#define FOR_EACH_VECTOR_WIDTH __attribute__((target_clones("avx512f", "avx2", "default")))
#else
#define FOR_EACH_VECTOR_WIDTH
#endif

namespace roadtest {
namespace {

constexpr double longest_substep = 0.01;
/// Above this much brake, slow wheels lock.
constexpr double locking_brake = 0.9;
/// Sums of substeps fall just short of the round times that they should meet.
constexpr double rounding = 1e-9;

constexpr std::size_t batch_size = 32;
using Column = std::array<double, batch_size>;

/// These three take values where the standard library's take references, so they compile without branches.
double least(double a, double b) { return b < a ? b : a; }
double most(double a, double b) { return a < b ? b : a; }
double within(double value, double low, double high) { return least(most(value, low), high); }

/// For each vehicle, the straight piece of a curve that it is on.
struct Pieces {
  Column from, to, at_zero, slope;

  bool holds(std::size_t i, double x) const { return from[i] < x && x <= to[i]; }
  [[gnu::always_inline]] bool all_hold(std::size_t rows, const Column& signed_x) const {
    std::int64_t left = 0;
    for (std::size_t i = 0; i < rows; ++i) {
      const double x = std::abs(signed_x[i]);
      left += (from[i] < x ? 0 : 1) + (x <= to[i] ? 0 : 1);
    }
    return left == 0;
  }
  double at(std::size_t i, double x) const { return at_zero[i] + slope[i] * x; }

  void set(std::size_t i, const auto& piece) {
    from[i] = piece.from;
    to[i] = piece.to;
    at_zero[i] = piece.at_zero;
    slope[i] = piece.slope;
  }
};

}  // namespace

/// Up to `batch_size` vehicles during one step. The columns have the names of the fields that they copy.
class alignas(64) DriveBatch {  // NOLINT(*-member-init): only the rows in use are ever read.
 public:
  [[gnu::always_inline]] void step(std::span<Drive* const> drives, std::int64_t substeps, double seconds) {
    drives_ = drives.data();
    const std::size_t rows = drives.size();
    for (std::size_t i = 0; i < rows; ++i) load(i, seconds);
    for (; substeps > 0; --substeps) {
      follow_controls(rows, seconds);
      if (!torque_.all_hold(rows, engine_speed_)) change_gears(rows);
      accelerate(rows, seconds);
      if (!lock_.all_hold(rows, speed_)) find_steering_locks(rows);
      turn(rows, seconds);
      travel(rows, seconds);
    }
    for (std::size_t i = 0; i < rows; ++i) store(i);
  }

 private:
  [[gnu::always_inline]] void load(std::size_t i, double seconds) {
    const Drive& drive = *drives_[i];
    load_state(i, drive.state);
    load_model(i, *drive.model, seconds);
    wanted_throttle_[i] = drive.control.throttle;
    wanted_brake_[i] = drive.control.brake;
    wanted_steer_[i] = drive.control.steer;
    hand_brake_[i] = drive.control.hand_brake ? drive.model->hand_brake_deceleration_ : 0;
    uphill_[i] = drive.uphill;
    free_[i] = drive.speed_held ? 0 : 1;
    travel_x_[i] = travel_y_[i] = turn_[i] = heading_y_[i] = 0;
    heading_x_[i] = 1;
    // With no piece, the first substep looks up the gear and both curves.
    torque_.to[i] = lock_.to[i] = torque_.from[i] = lock_.from[i] = 0;
  }

  [[gnu::always_inline]] void load_state(std::size_t i, const DriveState& state) {
    speed_[i] = state.speed;
    engine_speed_[i] = state.engine_speed;
    throttle_[i] = state.throttle;
    brake_[i] = state.brake;
    steer_[i] = state.steer;
    yaw_rate_[i] = state.yaw_rate;
    slip_[i] = state.slip;
    since_shift_[i] = state.since_shift;
  }

  [[gnu::always_inline]] void load_model(std::size_t i, const VehicleModel& model, double seconds) {
    const VehiclePhysics& physics = model.physics_;
    const VehicleConstants& constants = model.constants_;
    pedal_rise_[i] = constants.pedal_rise * seconds;
    pedal_fall_[i] = constants.pedal_fall * seconds;
    steer_rise_[i] = constants.steer_rise * seconds;
    steer_fall_[i] = constants.steer_fall * seconds;
    engine_inertia_[i] = physics.engine_inertia;
    damping_full_throttle_[i] = physics.damping_full_throttle;
    max_engine_speed_[i] = model.max_engine_speed_;
    clutch_give_[i] = model.clutch_give_;
    slip_speed_[i] = constants.slip_speed;
    per_mass_[i] = model.per_mass_;
    rolling_drag_[i] = model.rolling_drag_;
    air_drag_[i] = model.air_drag_;
    turn_drag_[i] = constants.turn_drag;
    brake_deceleration_[i] = model.brake_deceleration_;
    lock_speed_[i] = physics.lock_speed;
    lock_deceleration_[i] = constants.lock_deceleration;
    max_acceleration_[i] = constants.max_acceleration;
    wheelbase_[i] = physics.wheelbase;
    track_[i] = physics.track;
    rear_axle_[i] = physics.rear_axle_behind_origin;
    grip_[i] = constants.grip;
    yaw_lag_[i] = constants.yaw_lag;
    side_slip_[i] = constants.side_slip;
  }

  [[gnu::always_inline]] void store(std::size_t i) const {
    DriveState& state = drives_[i]->state;
    state.speed = speed_[i];
    state.engine_speed = engine_speed_[i];
    state.throttle = throttle_[i];
    state.brake = brake_[i];
    state.steer = steer_[i];
    state.yaw_rate = yaw_rate_[i];
    state.slip = slip_[i];
    state.since_shift = since_shift_[i];
    drives_[i]->travel = {{travel_x_[i], travel_y_[i]}, turn_[i]};
  }

  [[gnu::always_inline]] void follow_controls(std::size_t rows, double seconds) {
    for (std::size_t i = 0; i < rows; ++i) {
      throttle_[i] =
          within(wanted_throttle_[i], throttle_[i] - pedal_fall_[i], throttle_[i] + pedal_rise_[i]);
      brake_[i] = within(wanted_brake_[i], brake_[i] - pedal_fall_[i], brake_[i] + pedal_rise_[i]);
      // The wheel comes back faster than it turns out, and changes pace at the centre.
      const double now = steer_[i];
      steer_[i] = within(wanted_steer_[i], least(now - steer_rise_[i], most(now - steer_fall_[i], 0)),
                         most(now + steer_rise_[i], least(now + steer_fall_[i], 0)));
      since_shift_[i] += seconds * free_[i];
    }
  }

  /// A piece of the torque curve is cut to the engine speeds at which the gearbox has nothing to do.
  [[gnu::always_inline]] void change_gears(std::size_t rows) {
    for (std::size_t i = 0; i < rows; ++i) {
      if (torque_.holds(i, engine_speed_[i])) continue;
      Drive& drive = *drives_[i];
      if (!drive.speed_held) change_gear(drive, engine_speed_[i], since_shift_[i]);
      const VehicleModel& model = *drive.model;
      const auto& gear = model.gearing(drive.state.gear);
      const bool neutral = drive.state.gear == 0;
      const bool shifting = drive.state.next_gear != 0;
      ratio_[i] = gear.ratio;
      tire_give_[i] = gear.tire_give;
      engaged_[i] = neutral ? 0 : 1;
      fuelled_[i] = shifting ? 0 : 1;
      idle_damping_[i] = neutral ? model.physics_.damping_in_neutral : model.physics_.damping_in_gear;
      torque_.set(i, model.torque_.piece_at(engine_speed_[i]));
      if (gear.shift_down > 0) torque_.from[i] = most(torque_.from[i], gear.shift_down);
      torque_.to[i] = shifting ? -infinity : least(torque_.to[i], gear.shift_up);
    }
  }

  [[gnu::always_inline]] static void change_gear(Drive& drive, double engine_speed, double& since_shift) {
    DriveState& state = drive.state;
    const VehiclePhysics& physics = drive.model->physics_;
    const auto& gear = drive.model->gearing(state.gear);
    const double elapsed = since_shift + rounding;
    if (drive.control.reverse != (state.gear < 0)) {
      state.gear = drive.control.reverse ? -1 : 1;
      state.next_gear = 0;
    } else if (state.next_gear != 0) {
      if (elapsed >= physics.shift_time) state.gear = std::exchange(state.next_gear, 0);
    } else if (elapsed >= physics.shift_hold &&
               (engine_speed > gear.shift_up || engine_speed < gear.shift_down)) {
      state.next_gear = std::exchange(state.gear, 0) + (engine_speed > gear.shift_up ? 1 : -1);
      since_shift = 0;
    }
  }

  /// Solves for the engine's and the vehicle's next speeds together, as the clutch between them is stiff.
  [[gnu::always_inline]] void accelerate(std::size_t rows, double seconds) {
    for (std::size_t i = 0; i < rows; ++i) {
      const double before = speed_[i];
      const double revs_before = engine_speed_[i];
      const double throttle = throttle_[i] * fuelled_[i];
      const double damping = idle_damping_[i] + throttle * (damping_full_throttle_[i] - idle_damping_[i]);
      const double inertia = engine_inertia_[i] + seconds * damping;
      const double momentum =
          engine_inertia_[i] * revs_before + seconds * throttle * torque_.at(i, revs_before);

      const double give = give_at(before, clutch_give_[i], tire_give_[i], slip_speed_[i]);
      const double grab = seconds * engaged_[i];
      const double share = 1 / (give * inertia + grab);
      const double coupling = share * ratio_[i] * seconds * per_mass_[i];
      const double drag = resistance_at(before, yaw_rate_[i], rolling_drag_[i], air_drag_[i], turn_drag_[i]);
      const double unbraked = before + coupling * momentum - seconds * (drag + gravity * uphill_[i]);
      const double speed =
          limited(i, braked(i, unbraked, seconds) / (1 + coupling * inertia * ratio_[i]), seconds);
      const double revs =
          within(share * (give * momentum + grab * ratio_[i] * speed), 0, max_engine_speed_[i]);

      speed_[i] = free_[i] != 0 ? settled(speed) : before;
      engine_speed_[i] = free_[i] != 0 ? settled(revs) : revs_before;
    }
  }

  /// Brakes are friction: they take speed away, and never turn it round.
  [[gnu::always_inline]] double braked(std::size_t i, double speed, double seconds) const {
    const double loss = seconds * (brake_[i] * brake_deceleration_[i] + hand_brake_[i]);
    return speed - within(speed, -loss, loss);
  }

  [[gnu::always_inline]] double limited(std::size_t i, double speed, double seconds) const {
    const double before = std::abs(speed_[i]);
    const double rolling = max_acceleration_[i];
    const double locked = -lock_deceleration_[i];
    const double under_full_brake = before < lock_speed_[i] ? locked : rolling;
    const double top = most(0, before + (brake_[i] > locking_brake ? under_full_brake : rolling) * seconds);
    return within(speed, -top, top);
  }

  /// Damping alone never quite stops anything, and would run into subnormal numbers, which are slow.
  static double settled(double speed) { return std::abs(speed) < 1e-6 ? 0 : speed; }

  [[gnu::always_inline]] void find_steering_locks(std::size_t rows) {
    for (std::size_t i = 0; i < rows; ++i) {
      const double pace = std::abs(speed_[i]);
      if (!lock_.holds(i, pace)) lock_.set(i, drives_[i]->model->steering_lock_.piece_at(pace));
    }
  }

  [[gnu::always_inline]] void turn(std::size_t rows, double seconds) {
    constexpr double straight = 1e-12;
    for (std::size_t i = 0; i < rows; ++i) {
      const double pace = std::abs(speed_[i]);
      const double steered =
          speed_[i] * curvature_at(steer_[i] * lock_.at(i, pace), wheelbase_[i], track_[i]);
      const double skidding = std::copysign(grip_[i] / pace, steered);
      const double steady = std::abs(steered) * pace > grip_[i] ? skidding : steered;

      const double share = seconds / (seconds + yaw_lag_[i] * pace);
      const double yaw_rate = yaw_rate_[i] + share * (steady - yaw_rate_[i]);
      const double slip = slip_[i] + share * (side_slip_[i] * pace * yaw_rate - slip_[i]);
      const bool turns = std::abs(yaw_rate) + std::abs(slip) >= straight;
      yaw_rate_[i] = turns ? yaw_rate : 0;
      slip_[i] = turns ? slip : 0;
    }
  }

  [[gnu::always_inline]] void travel(std::size_t rows, double seconds) {
    for (std::size_t i = 0; i < rows; ++i) {
      const double angle = yaw_rate_[i] * seconds;
      const double square = angle * angle;
      const Vec2 moved = Vec2{speed_[i], yaw_rate_[i] * rear_axle_[i] - speed_[i] * slip_[i]} * seconds;
      // A substep turns by a few hundredths of a radian at most, for which these series are enough.
      const Vec2 heading{heading_x_[i], heading_y_[i]};
      const Vec2 displacement = rotated(rotated(moved, {1 - square / 8, angle / 2}), heading);
      const Vec2 turned = rotated({1 - square / 2, angle * (1 - square * (1.0 / 6))}, heading);
      travel_x_[i] += displacement.x;
      travel_y_[i] += displacement.y;
      heading_x_[i] = turned.x;
      heading_y_[i] = turned.y;
      turn_[i] += angle;
    }
  }

  Column speed_, engine_speed_, throttle_, brake_, steer_, yaw_rate_, slip_, since_shift_;
  Column wanted_throttle_, wanted_brake_, wanted_steer_, hand_brake_, uphill_;
  Column free_;  ///< 0 while the speed is held, and else 1.
  Column travel_x_, travel_y_, turn_;
  Column heading_x_, heading_y_;  ///< The direction of the turn so far.

  Column ratio_, tire_give_, idle_damping_;
  Column engaged_, fuelled_;  ///< 0 in neutral and during a shift respectively, and else 1.
  Pieces torque_, lock_;

  Column pedal_rise_, pedal_fall_, steer_rise_, steer_fall_;  ///< For each substep.
  Column engine_inertia_, damping_full_throttle_, max_engine_speed_, clutch_give_, slip_speed_, per_mass_;
  Column rolling_drag_, air_drag_, turn_drag_;
  Column brake_deceleration_, lock_speed_, lock_deceleration_, max_acceleration_;
  Column wheelbase_, track_, rear_axle_, grip_, yaw_lag_, side_slip_;

  Drive* const* drives_;
};

namespace {

FOR_EACH_VECTOR_WIDTH void step_batch(std::span<Drive* const> drives, std::int64_t substeps, double seconds) {
  DriveBatch batch;
  batch.step(drives, substeps, seconds);
}

}  // namespace

void step(std::span<Drive* const> drives, double seconds) {
  if (!(seconds > 0)) {
    for (Drive* drive : drives) drive->travel = {};
    return;
  }
  const double substeps = std::max(1.0, std::ceil(seconds / longest_substep - rounding));
  for (std::size_t first = 0; first < drives.size(); first += batch_size) {
    step_batch(drives.subspan(first, std::min(batch_size, drives.size() - first)),
               static_cast<std::int64_t>(substeps), seconds / substeps);
  }
}

void step(Drive& drive, double seconds) { step(std::array{&drive}, seconds); }

}  // namespace roadtest
