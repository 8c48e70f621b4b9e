#include "verdicts.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include <fmt/format.h>

#include "roadtest/base/diagnostic.hpp"
#include "roadtest/geometry/units.hpp"

namespace roadtest {
namespace {

std::optional<double> clamped(std::optional<double> margin, double low, double high) {
  if (!margin || !std::isfinite(*margin)) return std::nullopt;
  return std::clamp(*margin, low, high);
}

std::string_view describe(bool TraceChannels::* channels) {
  if (channels == &TraceChannels::lights) return "the states of the lights";
  if (channels == &TraceChannels::bodies) return "the actors' sizes";
  if (channels == &TraceChannels::controls) return "the vehicles' controls";
  return "the actors' goals and plans";
}

}  // namespace

Moment moment_of(const Frame& frame) {
  return {.tick = frame.tick, .time = frame.time, .actor = {}, .position = {}};
}

Moment moment_of(const Frame& frame, ActorId actor) {
  return {.tick = frame.tick,
          .time = frame.time,
          .actor = frame.info(actor).name,
          .position = frame.state(actor).pose.position};
}

Verdict passed(std::string message, std::optional<double> margin) {
  return {
      .passed = true, .message = std::move(message), .moment = {}, .margin = clamped(margin, 0, infinity)};
}

Verdict failed(Moment moment, std::string message, std::optional<double> margin) {
  return {.passed = false,
          .message = std::move(message),
          .moment = std::move(moment),
          .margin = clamped(margin, -infinity, 0)};
}

Verdict untested(const Frame& last, std::string message) {
  Verdict verdict = failed(moment_of(last), std::move(message));
  verdict.untested = true;
  return verdict;
}

Verdict not_exercised(std::string message) { return {.message = std::move(message), .exercised = false}; }

void require(const OracleContext& context, bool TraceChannels::* channels, std::string_view expectation) {
  if (context.channels.*channels) return;
  throw InputError(
      fmt::format("{} needs {}, which this trace does not hold", expectation, describe(channels)));
}

}  // namespace roadtest
