#include <algorithm>
#include <array>
#include <cmath>

#include "chassis.hpp"
#include "roadtest/world/vehicle.hpp"

namespace roadtest {
namespace {

constexpr double longest_substep = 0.01;
/// Above this much brake, slow wheels lock.
constexpr double locking_brake = 0.9;

/// `std::clamp` by value, which compiles without branches.
double within(double value, double low, double high) { return std::min(std::max(value, low), high); }

}  // namespace

/// One piece of one vehicle's step.
class Substep {
 public:
  Substep(Drive& drive, double seconds)
      : drive_(drive),
        state_(drive.state),
        model_(*drive.model),
        physics_(model_.physics_),
        constants_(model_.constants_),
        seconds_(seconds) {}

  /// `heading` is the direction of the turn so far in this step.
  void run(Vec2& heading) {
    follow_control();
    if (!drive_.speed_held) {
      change_gear();
      accelerate();
    }
    turn();
    travel(heading);
  }

 private:
  void follow_control() {
    const auto pedal = [&](double now, double wanted) {
      return within(wanted, now - constants_.pedal_fall * seconds_, now + constants_.pedal_rise * seconds_);
    };
    state_.throttle = pedal(state_.throttle, drive_.control.throttle);
    state_.brake = pedal(state_.brake, drive_.control.brake);

    // The wheel comes back faster than it turns out, and changes pace at the centre.
    const double out = constants_.steer_rise * seconds_;
    const double back = constants_.steer_fall * seconds_;
    const double now = state_.steer;
    state_.steer = within(drive_.control.steer, std::min(now - out, std::max(now - back, 0.0)),
                          std::max(now + out, std::min(now + back, 0.0)));
  }

  void change_gear() {
    // Sums of substeps fall just short of the round times that they should meet.
    constexpr double rounding = 1e-9;
    state_.since_shift += seconds_;
    const double elapsed = state_.since_shift + rounding;

    if (drive_.control.reverse != (state_.gear < 0)) {
      engage(drive_.control.reverse ? -1 : 1);
    } else if (state_.next_gear != 0) {
      if (elapsed >= physics_.shift_time) engage(state_.next_gear);
    } else if (elapsed >= physics_.shift_hold) {
      const auto& gear = model_.gearing(state_.gear);
      if (state_.engine_speed > gear.shift_up) {
        begin_shift(state_.gear + 1);
      } else if (state_.engine_speed < gear.shift_down) {
        begin_shift(state_.gear - 1);
      }
    }
  }

  void begin_shift(int gear) {
    state_.gear = 0;
    state_.next_gear = gear;
    state_.since_shift = 0;
  }

  void engage(int gear) {
    state_.gear = gear;
    state_.next_gear = 0;
  }

  /// Solves for the engine's and the vehicle's next speeds together, as the clutch between them is stiff.
  void accelerate() {
    const auto& gear = model_.gearing(state_.gear);
    const double throttle = state_.next_gear != 0 ? 0 : state_.throttle;
    const double idle_damping = state_.gear == 0 ? physics_.damping_in_neutral : physics_.damping_in_gear;
    const double damping = idle_damping + throttle * (physics_.damping_full_throttle - idle_damping);
    const double inertia = physics_.engine_inertia + seconds_ * damping;
    const double momentum = physics_.engine_inertia * state_.engine_speed +
                            seconds_ * throttle * model_.torque_(state_.engine_speed);

    const double give = model_.give(gear, state_.speed);
    const double grab = state_.gear == 0 ? 0 : seconds_;
    const double share = 1 / (give * inertia + grab);
    const double coupling = share * gear.ratio * seconds_ * model_.per_mass_;
    const double unbraked =
        state_.speed + coupling * momentum - seconds_ * (model_.resistance(state_) + gravity * drive_.uphill);
    state_.speed = limited(braked(unbraked) / (1 + coupling * inertia * gear.ratio));
    state_.engine_speed =
        within(share * (give * momentum + grab * gear.ratio * state_.speed), 0, model_.max_engine_speed_);
    settle();
  }

  /// Brakes are friction: they take speed away, and never turn it round.
  double braked(double speed) const {
    const double hand_brake = drive_.control.hand_brake ? model_.hand_brake_deceleration_ : 0;
    const double loss = seconds_ * (state_.brake * model_.brake_deceleration_ + hand_brake);
    return speed - within(speed, -loss, loss);
  }

  double limited(double speed) const {
    const double before = std::abs(state_.speed);
    const bool locked = state_.brake > locking_brake && before < physics_.lock_speed;
    const double gain = locked ? -constants_.lock_deceleration : constants_.max_acceleration;
    const double most = std::max(0.0, before + gain * seconds_);
    return within(speed, -most, most);
  }

  /// Damping alone never quite stops anything, and would run into subnormal numbers, which are slow.
  void settle() {
    constexpr double still = 1e-6;
    if (std::abs(state_.speed) < still) state_.speed = 0;
    if (state_.engine_speed < still) state_.engine_speed = 0;
  }

  void turn() {
    constexpr double straight = 1e-12;
    const double speed = state_.speed;
    const double pace = std::abs(speed);
    double settled = speed * curvature_at(state_.steer * model_.steering_lock_(pace), physics_);
    if (std::abs(settled) * pace > constants_.grip) settled = std::copysign(constants_.grip / pace, settled);

    const double share = seconds_ / (seconds_ + constants_.yaw_lag * pace);
    state_.yaw_rate += share * (settled - state_.yaw_rate);
    state_.slip += share * (constants_.side_slip * pace * state_.yaw_rate - state_.slip);
    if (std::abs(state_.yaw_rate) + std::abs(state_.slip) < straight) state_.yaw_rate = state_.slip = 0;
  }

  void travel(Vec2& heading) {
    const double angle = state_.yaw_rate * seconds_;
    const double square = angle * angle;
    const Vec2 moved = Vec2{state_.speed, model_.sideways_speed(state_)} * seconds_;
    // A substep turns by a few hundredths of a radian at most, for which these series are enough.
    drive_.travel.displacement += rotated(rotated(moved, {1 - square / 8, angle / 2}), heading);
    heading = rotated({1 - square / 2, angle * (1 - square * (1.0 / 6))}, heading);
    drive_.travel.turn += angle;
  }

  Drive& drive_;
  DriveState& state_;
  const VehicleModel& model_;
  const VehiclePhysics& physics_;
  const VehicleConstants& constants_;
  double seconds_;
};

void step(std::span<Drive* const> drives, double seconds) {
  for (Drive* drive : drives) drive->travel = {};
  if (!(seconds > 0)) return;
  constexpr double rounding = 1e-9;
  const double pieces = std::max(1.0, std::ceil(seconds / longest_substep - rounding));
  const double piece = seconds / pieces;

  // One vehicle's substeps wait for each other. Taking several in turn lets the processor overlap them.
  constexpr std::size_t batch_size = 8;
  for (std::size_t first = 0; first < drives.size(); first += batch_size) {
    const auto batch = drives.subspan(first, std::min(batch_size, drives.size() - first));
    std::array<Vec2, batch_size> headings;
    headings.fill({1, 0});
    for (auto left = static_cast<std::int64_t>(pieces); left > 0; --left) {
      for (std::size_t i = 0; i < batch.size(); ++i) Substep(*batch[i], piece).run(headings[i]);
    }
  }
}

void step(Drive& drive, double seconds) { step(std::array{&drive}, seconds); }

}  // namespace roadtest
