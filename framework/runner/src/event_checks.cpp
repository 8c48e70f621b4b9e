#include <fmt/core.h>

#include "roadtest/runner/scenario.hpp"

namespace roadtest {
namespace {

class EventFires final : public CopyableExpectation<EventFires> {
 public:
  EventFires(std::string name, std::string condition)
      : name_(std::move(name)), condition_(std::move(condition)) {}

  void observe(const FrameContext& now) override {
    const Frame& frame = now.frame;
    for (const Event& event : frame.events) {
      const auto* fired = std::get_if<Fired>(&event.what);
      fired_ = fired_ || (fired != nullptr && fired->name == name_);
    }
  }

  Verdict conclude(const FrameContext& end) override {
    const Frame& last = end.frame;
    if (fired_) return {.message = fmt::format("\"{}\" fired", name_)};
    return {.passed = false,
            .message = fmt::format("\"{}\" never fired: {} did not hold before the last tick, at {:.2f} s",
                                   name_, condition_, last.time),
            .moment = Moment{.tick = last.tick, .time = last.time},
            .untested = true};
  }

 private:
  std::string name_;
  std::string condition_;
  bool fired_ = false;
};

}  // namespace

std::vector<Check> checks_of(const std::vector<EventSpec>& events) {
  std::vector<Check> checks;
  for (const EventSpec& event : events) {
    if (event.optional) continue;
    const auto make = [name = event.name, condition = event.when.text](const OracleContext& /*context*/) {
      return std::make_unique<EventFires>(name, condition);
    };
    checks.push_back({.kind = "event", .make = make, .source = event.source, .reported_when_held = false});
  }
  return checks;
}

}  // namespace roadtest
