// The vehicle model's equations, for a batch of vehicles in structure-of-arrays layout. Each phase is a
// branch-free loop that the compiler vectorises. Vector and scalar instructions round alike, so a vehicle's
// result depends neither on its batch nor on the processor.

#include <algorithm>
#include <array>
#include <cmath>
#include <utility>

#include "roadtest/geometry/units.hpp"
#include "roadtest/world/vehicle.hpp"
#include "vehicle_equations.hpp"

// Function multiversioning: the dynamic loader picks the widest vector version that the processor supports.
#if defined(__x86_64__) && defined(__GLIBC__)
#define FOR_EACH_VECTOR_WIDTH __attribute__((target_clones("avx512f", "avx2", "default")))
#else
#define FOR_EACH_VECTOR_WIDTH
#endif

namespace roadtest {
namespace {

constexpr double longest_substep = 0.01;
/// Above this brake value, the wheels lock at low speed.
constexpr double locking_brake = 0.9;
/// The time constant, in seconds, with which a skid dies away if there is grip to spare.
constexpr double skid_recovery = 0.1;
/// A tolerance for comparing a sum of substeps with an exact time.
constexpr double rounding = 1e-9;

constexpr std::size_t batch_size = 32;
using Column = std::array<double, batch_size>;

/// Branch-free min, max and clamp. They take values, whereas the standard versions take references.
double min_of(double a, double b) { return b < a ? b : a; }
double max_of(double a, double b) { return a < b ? b : a; }
double clamp_to(double value, double low, double high) { return min_of(max_of(value, low), high); }

/// Caches each vehicle's current segment of a piecewise linear curve.
struct Pieces {
  Column from, to, at_zero, slope;

  bool contains(std::size_t i, double x) const { return from[i] < x && x <= to[i]; }
  [[gnu::always_inline]] bool all_contain(std::size_t rows, const Column& signed_x) const {
    std::int64_t outside = 0;
    for (std::size_t i = 0; i < rows; ++i) {
      const double x = std::abs(signed_x[i]);
      outside += (from[i] < x ? 0 : 1) + (x <= to[i] ? 0 : 1);
    }
    return outside == 0;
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

/// Steps up to `batch_size` vehicles together. Each column is named after the field that it copies.
class alignas(64) DriveBatch {  // NOLINT(*-member-init): only the rows in use are ever read.
 public:
  [[gnu::always_inline]] void step(std::span<Drive* const> drives, std::int64_t substeps, double seconds) {
    drives_ = drives.data();
    has_brake_delay_ = has_friction_ = false;
    const std::size_t rows = drives.size();
    for (std::size_t i = 0; i < rows; ++i) load(i, seconds);
    for (; substeps > 0; --substeps) {
      if (has_brake_delay_) delay_brakes(rows, seconds);
      follow_controls(rows, seconds);
      if (!torque_.all_contain(rows, engine_speed_)) change_gears(rows);
      accelerate(rows, seconds);
      if (!lock_.all_contain(rows, speed_)) find_steering_locks(rows);
      turn(rows, seconds);
      if (has_friction_ && any_lacks_grip(rows, seconds)) limit_to_grip(rows, seconds);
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
    dry_friction_[i] = (drive.control.hand_brake ? drive.model->hand_brake_deceleration_ : 0) +
                       drive.model->rolling_deceleration_;
    uphill_[i] = drive.uphill;
    unheld_[i] = drive.speed_held ? 0 : 1;
    target_speed_[i] = drive.target_speed.value_or(drive.state.speed);
    last_sideways_[i] = drive.model->sideways_speed(drive.state);
    traction_[i] = drive.uphill == 0 ? grip_[i] : grip_[i] * std::sqrt(1 - drive.uphill * drive.uphill);
    travel_x_[i] = travel_y_[i] = turn_[i] = heading_y_[i] = 0;
    heading_x_[i] = 1;
    // Empty segments force the first substep to look up the gear and both curves.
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
    skid_[i] = state.skid;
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
    clutch_compliance_[i] = model.clutch_compliance_;
    slip_speed_[i] = constants.slip_speed;
    inverse_mass_[i] = model.inverse_mass_;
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
    max_cornering_[i] = constants.max_cornering;
    max_braking_[i] = physics.max_braking;
    grip_[i] = model.grip();
    yaw_lag_[i] = constants.yaw_lag;
    side_slip_[i] = constants.side_slip;
    has_brake_delay_ |= physics.brake_delay > 0;
    has_friction_ |= min_of(grip_[i], max_braking_[i]) < infinity;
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
    state.skid = skid_[i];
    state.since_shift = since_shift_[i];
    drives_[i]->travel = {{travel_x_[i], travel_y_[i]}, turn_[i]};
  }

  void delay_brakes(std::size_t rows, double seconds) {
    for (std::size_t i = 0; i < rows; ++i) {
      Drive& drive = *drives_[i];
      const auto substeps =
          static_cast<std::size_t>(std::lround(drive.model->physics_.brake_delay / seconds));
      wanted_brake_[i] = drive.brake_line.pass(drive.control.brake, substeps, brake_[i]);
    }
  }

  [[gnu::always_inline]] void follow_controls(std::size_t rows, double seconds) {
    for (std::size_t i = 0; i < rows; ++i) {
      throttle_[i] =
          clamp_to(wanted_throttle_[i], throttle_[i] - pedal_fall_[i], throttle_[i] + pedal_rise_[i]);
      brake_[i] = clamp_to(wanted_brake_[i], brake_[i] - pedal_fall_[i], brake_[i] + pedal_rise_[i]);
      // The steering returns to the centre faster than it moves away from it.
      const double now = steer_[i];
      steer_[i] = clamp_to(wanted_steer_[i], min_of(now - steer_rise_[i], max_of(now - steer_fall_[i], 0)),
                           max_of(now + steer_rise_[i], min_of(now + steer_fall_[i], 0)));
      since_shift_[i] += seconds * unheld_[i];
    }
  }

  /// Shifts gears and updates the cached torque segments. Each segment is clipped to the engine speeds that
  /// need no shift, so one range check covers both the curve and the gearbox.
  [[gnu::always_inline]] void change_gears(std::size_t rows) {
    for (std::size_t i = 0; i < rows; ++i) {
      if (torque_.contains(i, engine_speed_[i])) continue;
      Drive& drive = *drives_[i];
      if (!drive.speed_held) change_gear(drive, engine_speed_[i], since_shift_[i]);
      const VehicleModel& model = *drive.model;
      const auto& gear = model.gear_parameters(drive.state.gear);
      const bool neutral = drive.state.gear == 0;
      const bool shifting = drive.state.next_gear != 0;
      ratio_[i] = gear.ratio;
      tire_compliance_[i] = gear.tire_compliance;
      engaged_[i] = neutral ? 0 : 1;
      fuelled_[i] = shifting ? 0 : 1;
      idle_damping_[i] = neutral ? model.physics_.damping_in_neutral : model.physics_.damping_in_gear;
      torque_.set(i, model.torque_in(drive.state.gear).piece_at(engine_speed_[i]));
      if (gear.shift_down > 0) torque_.from[i] = max_of(torque_.from[i], gear.shift_down);
      torque_.to[i] = shifting ? -infinity : min_of(torque_.to[i], gear.shift_up);
    }
  }

  [[gnu::always_inline]] static void change_gear(Drive& drive, double engine_speed, double& since_shift) {
    DriveState& state = drive.state;
    const VehiclePhysics& physics = drive.model->physics_;
    const auto& gear = drive.model->gear_parameters(state.gear);
    const double elapsed = since_shift + rounding;
    if (drive.manual_gear) {
      state.gear = *drive.manual_gear;
      state.next_gear = 0;
    } else if (drive.control.reverse != (state.gear < 0)) {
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

  /// Integrates the engine speed and the vehicle speed together by implicit Euler, because the clutch between
  /// them is stiff.
  [[gnu::always_inline]] void accelerate(std::size_t rows, double seconds) {
    for (std::size_t i = 0; i < rows; ++i) {
      const double before = speed_[i];
      const double engine_speed_before = engine_speed_[i];
      const double throttle = throttle_[i] * fuelled_[i];
      const double damping = idle_damping_[i] + throttle * (damping_full_throttle_[i] - idle_damping_[i]);
      const double inertia = engine_inertia_[i] + seconds * damping;
      const double momentum =
          engine_inertia_[i] * engine_speed_before + seconds * throttle * torque_.at(i, engine_speed_before);

      const double compliance =
          compliance_at(before, clutch_compliance_[i], tire_compliance_[i], slip_speed_[i]);
      const double engagement = seconds * engaged_[i];
      const double inverse_denominator = 1 / (compliance * inertia + engagement);
      const double coupling = inverse_denominator * ratio_[i] * seconds * inverse_mass_[i];
      const double drag = resistance_at(before, yaw_rate_[i], rolling_drag_[i], air_drag_[i], turn_drag_[i]);
      const double unbraked = before + coupling * momentum - seconds * (drag + gravity * uphill_[i]);
      const double speed =
          limited(i, braked(i, unbraked, seconds) / (1 + coupling * inertia * ratio_[i]), seconds);
      const double engine_speed =
          clamp_to(inverse_denominator * (compliance * momentum + engagement * ratio_[i] * speed), 0,
                   max_engine_speed_[i]);

      const double max_change = grip_[i] * seconds;
      const double held = clamp_to(target_speed_[i], before - max_change, before + max_change);
      last_speed_[i] = before;
      speed_[i] = unheld_[i] != 0 ? flushed_to_zero(speed) : held;
      engine_speed_[i] = unheld_[i] != 0 ? flushed_to_zero(engine_speed) : engine_speed_before;
    }
  }

  /// Applies the brakes and the rolling resistance as friction: they reduce the speed, but never reverse it.
  [[gnu::always_inline]] double braked(std::size_t i, double speed, double seconds) const {
    const double loss = seconds * (brake_[i] * brake_deceleration_[i] + dry_friction_[i]);
    return speed - clamp_to(speed, -loss, loss);
  }

  /// Clamps the new speed so that it rises by at most `max_acceleration` or, with locked wheels, falls by at
  /// least `lock_deceleration`.
  [[gnu::always_inline]] double limited(std::size_t i, double speed, double seconds) const {
    const double before = std::abs(speed_[i]);
    const double rolling = max_acceleration_[i];
    const double locked = -lock_deceleration_[i];
    const double under_full_brake = before < lock_speed_[i] ? locked : rolling;
    const double top = max_of(0, before + (brake_[i] > locking_brake ? under_full_brake : rolling) * seconds);
    return clamp_to(speed, -top, top);
  }

  /// Flushes a tiny speed to 0. Damping alone never reaches 0, and subnormal numbers are slow.
  static double flushed_to_zero(double speed) { return std::abs(speed) < 1e-6 ? 0 : speed; }

  [[gnu::always_inline]] void find_steering_locks(std::size_t rows) {
    for (std::size_t i = 0; i < rows; ++i) {
      const double abs_speed = std::abs(speed_[i]);
      if (!lock_.contains(i, abs_speed)) lock_.set(i, drives_[i]->model->steering_lock_.piece_at(abs_speed));
    }
  }

  [[gnu::always_inline]] void turn(std::size_t rows, double seconds) {
    for (std::size_t i = 0; i < rows; ++i) {
      const double abs_speed = std::abs(speed_[i]);
      const double steered =
          speed_[i] * curvature_at(steer_[i] * lock_.at(i, abs_speed), wheelbase_[i], track_[i]);
      const double greatest = std::copysign(max_cornering_[i] / abs_speed, steered);
      steady_yaw_rate_[i] = std::abs(steered) * abs_speed > max_cornering_[i] ? greatest : steered;
      last_yaw_rate_[i] = yaw_rate_[i];
      last_slip_[i] = slip_[i];
      lag_yaw(i, seconds);
    }
  }

  /// Moves the yaw rate and the slip angle from their last values toward their steady ones.
  [[gnu::always_inline]] void lag_yaw(std::size_t i, double seconds) {
    constexpr double straight = 1e-12;
    const double abs_speed = std::abs(speed_[i]);
    const double blend = seconds / (seconds + yaw_lag_[i] * abs_speed);
    const double yaw_rate = last_yaw_rate_[i] + blend * (steady_yaw_rate_[i] - last_yaw_rate_[i]);
    const double slip = last_slip_[i] + blend * (side_slip_[i] * abs_speed * yaw_rate - last_slip_[i]);
    const bool turning = std::abs(yaw_rate) + std::abs(slip) >= straight;
    yaw_rate_[i] = turning ? yaw_rate : 0;
    slip_[i] = turning ? slip : 0;
  }

  /// The origin's velocity, in the vehicle's frame.
  [[gnu::always_inline]] Vec2 velocity(std::size_t i) const {
    return {speed_[i], yaw_rate_[i] * rear_axle_[i] - speed_[i] * slip_[i] - skid_[i]};
  }

  /// The substep's change of heading, as a unit vector. A substep turns by at most a few hundredths of a
  /// radian, so short Taylor series replace sine and cosine.
  [[gnu::always_inline]] Vec2 rotation(std::size_t i, double seconds) const {
    const double angle = yaw_rate_[i] * seconds;
    const double square = angle * angle;
    return {1 - square / 2, angle * (1 - square * (1.0 / 6))};
  }

  /// The origin's velocity after this substep if only the slope acted on it.
  [[gnu::always_inline]] Vec2 free_velocity(std::size_t i, double seconds) const {
    return {last_speed_[i] - gravity * uphill_[i] * seconds, last_sideways_[i]};
  }

  /// The tires' share in the substep's change of velocity, in the frame that the vehicle had before it.
  [[gnu::always_inline]] Vec2 velocity_change(std::size_t i, double seconds) const {
    return rotated(velocity(i), rotation(i, seconds)) - free_velocity(i, seconds);
  }

  /// The change of speed in this substep that is not due to the slope.
  [[gnu::always_inline]] double speed_demand(std::size_t i, double seconds) const {
    return speed_[i] - last_speed_[i] + gravity * uphill_[i] * seconds;
  }

  /// False if `share_grip` and `slide` would change nothing, as in all ordinary driving.
  [[gnu::always_inline]] bool lacks_grip(std::size_t i, double seconds) const {
    const double along = speed_demand(i, seconds);
    const Vec2 across = velocity(i) * (steady_yaw_rate_[i] * seconds);
    const Vec2 change = velocity_change(i, seconds);
    const double limit = min_of(traction_[i], max_braking_[i]) * seconds;
    const double demand = max_of(along * along + dot(across, across), dot(change, change));
    return max_of(demand - limit * limit, std::abs(skid_[i])) > 0;
  }

  [[gnu::always_inline]] bool any_lacks_grip(std::size_t rows, double seconds) const {
    std::int64_t count = 0;
    for (std::size_t i = 0; i < rows; ++i) count += lacks_grip(i, seconds) ? 1 : 0;
    return count != 0;
  }

  void limit_to_grip(std::size_t rows, double seconds) {
    for (std::size_t i = 0; i < rows; ++i) {
      if (!lacks_grip(i, seconds)) continue;
      share_grip(i, seconds);
      slide(i, seconds);
    }
  }

  /// The friction circle: scales back what the pedals and the steering ask of the tires, both in one ratio.
  void share_grip(std::size_t i, double seconds) {
    const double traction = traction_[i] * seconds;
    const double along = speed_demand(i, seconds);
    const double across = std::abs(steady_yaw_rate_[i]) * length(velocity(i)) * seconds;
    const double limit = along * last_speed_[i] < 0 ? min_of(traction, max_braking_[i] * seconds) : traction;
    Vec2 granted{clamp_to(along, -limit, limit), min_of(across, traction)};
    if (length(granted) > traction) granted = granted * (traction / length(granted));
    speed_[i] += granted.x - along;
    if (across > granted.y) steady_yaw_rate_[i] *= granted.y / across;
    lag_yaw(i, seconds);
  }

  /// Keeps the origin's acceleration within the grip while the yaw rate changes, too. What the tires cannot
  /// supply sideways first slows that change, and the rest becomes a skid.
  void slide(std::size_t i, double seconds) {
    skid_[i] = flushed_to_zero(skid_[i] * skid_recovery / (skid_recovery + seconds));
    const Vec2 wanted = velocity_change(i, seconds);
    const double limit = traction_[i] * seconds;
    if (length(wanted) <= limit) return;
    const Vec2 change = wanted * (limit / length(wanted));
    const double low = min_of(last_yaw_rate_[i], yaw_rate_[i]);
    const double high = max_of(last_yaw_rate_[i], yaw_rate_[i]);
    if (rear_axle_[i] > 0)
      yaw_rate_[i] = clamp_to(yaw_rate_[i] - (wanted.y - change.y) / rear_axle_[i], low, high);

    const Vec2 turned = rotation(i, seconds);
    const Vec2 reached = rotated(free_velocity(i, seconds) + change, {turned.x, -turned.y});
    speed_[i] = reached.x;
    skid_[i] += velocity(i).y - reached.y;
  }

  [[gnu::always_inline]] void travel(std::size_t rows, double seconds) {
    for (std::size_t i = 0; i < rows; ++i) {
      const double angle = yaw_rate_[i] * seconds;
      const Vec2 half_rotation{1 - angle * angle / 8, angle / 2};
      const Vec2 heading{heading_x_[i], heading_y_[i]};
      const Vec2 displacement = rotated(rotated(velocity(i) * seconds, half_rotation), heading);
      const Vec2 turned = rotated(rotation(i, seconds), heading);
      last_sideways_[i] = velocity(i).y;
      travel_x_[i] += displacement.x;
      travel_y_[i] += displacement.y;
      heading_x_[i] = turned.x;
      heading_y_[i] = turned.y;
      turn_[i] += angle;
    }
  }

  Column speed_, engine_speed_, throttle_, brake_, steer_, yaw_rate_, slip_, skid_, since_shift_;
  Column last_speed_, last_sideways_, last_yaw_rate_, last_slip_;  ///< As they were before this substep.
  Column wanted_throttle_, wanted_brake_, wanted_steer_, target_speed_, uphill_;
  Column steady_yaw_rate_;
  Column dry_friction_;  ///< The deceleration from the hand brake and the rolling resistance.
  Column traction_;      ///< The grip that is left on the slope.
  Column unheld_;        ///< 0 while the speed is held, and 1 otherwise.
  Column travel_x_, travel_y_, turn_;
  Column heading_x_, heading_y_;  ///< The heading as a unit vector, relative to the start of the step.

  Column ratio_, tire_compliance_, idle_damping_;
  Column engaged_;  ///< 0 in neutral, and 1 otherwise.
  Column fuelled_;  ///< 0 during a shift, which cuts the throttle, and 1 otherwise.
  Pieces torque_, lock_;

  Column pedal_rise_, pedal_fall_, steer_rise_, steer_fall_;  ///< Rate limits, per substep.
  Column engine_inertia_, damping_full_throttle_, max_engine_speed_, clutch_compliance_, slip_speed_,
      inverse_mass_;
  Column rolling_drag_, air_drag_, turn_drag_;
  Column brake_deceleration_, lock_speed_, lock_deceleration_, max_acceleration_;
  Column wheelbase_, track_, rear_axle_, max_cornering_, yaw_lag_, side_slip_;
  Column grip_, max_braking_;

  Drive* const* drives_;
  bool has_brake_delay_, has_friction_;  ///< True if any row has.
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
