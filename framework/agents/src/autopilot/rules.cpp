#include "autopilot/rules.hpp"

#include <cmath>

namespace roadtest::autopilot {
namespace {

void mind_shift(const Path& path, const Shift& shift, Pace& pace) {
  // A shift is at its sharpest only for a moment, and to brake in one would surprise the traffic behind.
  constexpr double tolerance = 2;
  if (path.station() >= shift.span.to) return;
  const double sharpest = 6 * shift.by / (shift.span.length() * shift.span.length());
  pace.slow_to(tolerance * bend_speed_squared(sharpest), shift.span.from - path.station());
}

/// Whether the line is for those who take the first of these steps, and then the others.
bool governs(const Line& line, std::span<const Step> steps) {
  constexpr std::size_t steps_to_a_way = 3;
  if (line.ways.empty() || steps.size() == 1) return true;
  return std::ranges::any_of(steps.first(std::min(steps.size(), steps_to_a_way)),
                             [&](const Step& step) { return std::ranges::count(line.ways, step.track) > 0; });
}

}  // namespace

void mind_bends(const Car& car, double horizon, Pace& pace) {
  const Path& path = car.path;
  const Chord& chord = path.chord();
  pace.slow_to(bend_speed_squared(chord.curvature), 0);
  pace.slow_to(chord.bend.speed_squared, path.step().start + chord.bend.at - path.station());
  for (const Step& step : path.ahead().subspan(1)) {
    if (step.start > horizon) break;
    pace.slow_to(step.track->first_bend.speed_squared,
                 step.start + step.track->first_bend.at - path.station());
  }
  mind_shift(path, path.way_out(), pace);
  mind_shift(path, path.way_back(), pace);
}

double Rules::cruise_speed(const World& world, const Car& car) {
  const std::optional<double>& wanted = car.options.speed;
  if (wanted && car.options.ignore_speed_limits) return *wanted;
  return std::min(wanted.value_or(infinity), car.options.share_of_limit * world.speed_limit(car.id));
}

void Rules::mind_limits(const World& world, const Car& car, double horizon, Pace& pace) {
  // A post may stand a little before its limit begins, and it binds until the world's own limit takes over.
  constexpr double overlap = 10;
  if (car.options.ignore_speed_limits) return;
  bool signs_only = passed_a_sign_ || world.options().quirks.limits_from_signs;
  for (const Step& step : car.path.steps()) {
    if (step.start > horizon) break;
    for (const Post& post : step.track->posts) {
      const double distance = step.start + post.at - car.front();
      if (distance < -overlap || (signs_only && !post.sign)) continue;
      const double limit = car.options.share_of_limit * post.limit;
      pace.slow_to(limit * limit, distance);
      signs_only = signs_only || post.sign;
      // Only the world knows whether the vehicle began before the sign or just after it.
      if (post.sign && distance < -car.nose && world.speed_limit(car.id) == post.limit) passed_a_sign_ = true;
    }
  }
}

double Rules::mind_signals(const World& world, const Car& car, double horizon, Pace& pace) {
  const auto steps = car.path.ahead();
  for (std::size_t i = 0; i < steps.size() && steps[i].start < horizon; ++i) {
    for (const Line& line : steps[i].track->lines) {
      const double station = steps[i].start + line.at;
      if (station < car.front() || station > horizon || !governs(line, steps.subspan(i))) continue;
      const bool stops = line.kind == SignalKind::light
                             ? stops_for_light(world, car, line.signal, station)
                             : line.kind == SignalKind::stop && stops_for_sign(car, station);
      if (!stops) continue;
      const double distance = station - car.front();
      // When it is late, the margin is the first thing to give up.
      const bool late = braking_distance(car.speed, car.hard_braking) > distance - line_margin;
      pace.stop_after(late && car.speed > 1 ? distance - line_margin / 2 : distance - line_margin);
      return stopping_at_ = station;
    }
  }
  return stopping_at_ = infinity;
}

bool Rules::stops_for_light(const World& world, const Car& car, SignalId light, double station) const {
  constexpr double firm_braking = 3.5;
  constexpr double usable_yellow = 2.5;  // Seconds, of CARLA's three.
  constexpr double same_line = 1;
  if (car.options.ignore_traffic_lights) return false;
  const LightState state = world.frame().light(light);
  if (state == LightState::red || state == LightState::off) return state == LightState::red;
  const double distance = station - car.front();
  const double braking = std::min(firm_braking, car.hard_braking);
  const bool was_stopping = std::abs(station - stopping_at_) < same_line;
  if (state == LightState::yellow) {
    const bool too_far = distance > car.speed * world.time_to_change(light);
    return was_stopping || too_far || braking_distance(car.speed, braking) < distance - line_margin / 2;
  }
  // At speed there is a stretch from which a car can neither stop nor pass on yellow, so it brakes earlier.
  const bool fast = braking_distance(car.speed, braking) > car.speed * usable_yellow;
  return fast && distance > car.speed * (world.time_to_change(light) + usable_yellow);
}

bool Rules::stops_for_sign(const Car& car, double station) {
  constexpr double reach = 6;
  constexpr double halt = 1;
  if (car.options.ignore_stop_signs || station < halted_until_) return false;
  if (car.stood >= halt && station - car.front() < reach) halted_until_ = car.front() + reach;
  return true;
}

}  // namespace roadtest::autopilot
