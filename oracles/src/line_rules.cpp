#include "line_rules.hpp"

#include <algorithm>
#include <utility>

#include <fmt/format.h>

#include "verdicts.hpp"
#include "wording.hpp"

namespace roadtest {
namespace {

/// A red light that is further away than this gives no margin.
constexpr double red_light_range = 60;

}  // namespace

LineRule::LineRule(const Map& map, SignalKind kind, std::string actor, double range, Probe probe)
    : map_(&map),
      subjects_(std::move(actor), {ActorKind::vehicle}),
      watch_(map, kind, probe),
      range_(range),
      offences_(map) {}

void LineRule::observe(const FrameContext& now) {
  const Frame& frame = now.frame;
  offences_.observe(frame);
  if (stops_at_first_ && !offences().empty()) return;
  const std::span<const ActorId> vehicles = subjects_.update(frame);
  if (!watch_.has_lines()) return;
  watch_.begin(frame);
  for (const ActorId vehicle : vehicles) {
    const std::span<const Encounter> encounters = watch_.look(frame, vehicle, range_);
    if (!encounters.empty()) judge(frame, vehicle, encounters);
  }
}

Verdict LineRule::conclude(const FrameContext& end) {
  const Frame& last = end.frame;
  offences_.conclude(last);
  if (!offences().empty()) return offences().front().verdict;
  if (subjects_.empty()) return subjects_.never_appeared(last);
  return without_offence(last, subjects_.who(last));
}

void LineRule::charge(ActorId vehicle, std::span<const SignalLine* const> lines, Verdict failure) {
  offences_.charge(vehicle, lines, std::move(failure));
}

LightRule::LightRule(const ObeysLights& options, const Map& map, Probe probe)
    : CopyableExpectation(map, SignalKind::light, options.actor, red_light_range, probe) {}

void LightRule::judge(const Frame& frame, ActorId vehicle, std::span<const Encounter> encounters) {
  std::vector<const SignalLine*> run;
  bool has_passed = false;
  bool was_lit = false;
  for (const Encounter& encounter : encounters) {
    const LightState state = shown(frame, encounter.line->signal);
    // A line just behind counts too: the vehicle that barely beat the red is as near to failing.
    if (state == LightState::red && encounter.in_lane && encounter.distance < nearest_red_) {
      nearest_red_ = encounter.distance;
      narrow_range(std::min(range(), nearest_red_));
    }
    if (!encounter.passed) continue;
    has_passed = true;
    was_lit = was_lit || state != LightState::off;
    if (watch().stayed_red(frame, encounter.line->signal)) run.push_back(encounter.line);
  }
  passages_ += has_passed ? 1 : 0;
  dark_passages_ += has_passed && !was_lit ? 1 : 0;
  if (run.empty()) return;
  const double speed = ground_speed(frame.state(vehicle));
  charge(vehicle, run,
         failed(moment_of(frame, vehicle),
                fmt::format("{} passed {} on red at {}; expected it to wait before the line",
                            called(frame, vehicle), described(map(), *run.front()), kmh(speed)),
                -speed));
}

Verdict LightRule::without_offence(const Frame& last, const std::string& who) const {
  if (!watch().has_lines()) return passed(fmt::format("{} ran no red light: the map has no lights", who));
  if (dark_passages_ > 0 && dark_passages_ == passages_ && nearest_red_ == infinity) {
    return untested(last, fmt::format("{} passed {}, but nothing tells what any of them showed", who,
                                      counted(passages_, "light")));
  }
  const std::string dark = dark_passages_ > 0 ? fmt::format(" ({} off or unknown)", dark_passages_) : "";
  return passed(fmt::format("{} passed {}{} and ran no red", who, counted(passages_, "light"), dark),
                nearest_red_);
}

StopSignRule::StopSignRule(const ObeysStopSigns& options, const Map& map)
    : CopyableExpectation(map, SignalKind::stop, options.actor, options.reach),
      rest_speed_(options.rest_speed) {}

void StopSignRule::judge(const Frame& frame, ActorId vehicle, std::span<const Encounter> encounters) {
  const double speed = ground_speed(frame.state(vehicle));
  std::vector<Approach>& approaches = approaches_[vehicle];
  std::vector<const SignalLine*> run;
  double lowest_speed = infinity;
  for (const Encounter& encounter : encounters) {
    if (encounter.ahead < 0 && !encounter.passed) continue;
    auto approach = std::ranges::find(approaches, encounter.line, &Approach::line);
    if (approach == approaches.end()) approach = approaches.insert(approach, {.line = encounter.line});
    if (approach->last_tick + 1 < frame.tick) approach->lowest_speed = infinity;
    approach->last_tick = frame.tick;
    if (!encounter.passed) {
      approach->lowest_speed = std::min(approach->lowest_speed, speed);
      continue;
    }
    // A halt beyond the line is none, so this Frame's speed counts only for want of another.
    const double lowest = approach->lowest_speed < infinity ? approach->lowest_speed : speed;
    lowest_speed = std::min(lowest_speed, lowest);
    if (lowest >= rest_speed_) run.push_back(encounter.line);
  }
  std::erase_if(approaches, [&](const Approach& approach) { return approach.last_tick != frame.tick; });

  if (lowest_speed < rest_speed_) {
    ++halts_;
    margin_ = std::min(margin_, rest_speed_ - lowest_speed);
  } else if (!run.empty()) {
    charge(
        vehicle, run,
        failed(moment_of(frame, vehicle),
               fmt::format("{} passed {} and was never slower than {}; expected a halt within {} of the line",
                           called(frame, vehicle), described(map(), *run.front()), kmh(lowest_speed),
                           metres(range())),
               rest_speed_ - lowest_speed));
  }
}

Verdict StopSignRule::without_offence(const Frame& /*last*/, const std::string& who) const {
  if (halts_ == 0) return passed(fmt::format("{} passed no stop sign", who));
  return passed(fmt::format("{} passed {}, after a halt at each", who, counted(halts_, "stop sign")),
                margin_);
}

std::unique_ptr<Expectation> expect(const ObeysLights& options, const OracleContext& context) {
  const Map& map = context.town.map();
  require(context, &TraceChannels::lights, "obeys_lights");
  require(context, &TraceChannels::bodies, "obeys_lights");
  return std::make_unique<LightRule>(options, map);
}

std::unique_ptr<Expectation> expect(const ObeysStopSigns& options, const OracleContext& context) {
  require(context, &TraceChannels::bodies, "obeys_stop_signs");
  return std::make_unique<StopSignRule>(options, context.town.map());
}

}  // namespace roadtest
