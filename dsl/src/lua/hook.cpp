#include "lua/hook.hpp"

#include <utility>

#include <fmt/core.h>

#include "roadtest/base/overloaded.hpp"

namespace roadtest::dsl {
namespace {

void push_event(lua_State* lua, const Frame& frame, const Event& event) {
  const auto set = [&](const char* field, std::string_view text) {
    lua_pushlstring(lua, std::to_address(text.begin()), text.size());
    lua_setfield(lua, -2, field);
  };
  lua_newtable(lua);
  lua_pushnumber(lua, frame.time);
  lua_setfield(lua, -2, "time");
  set("kind", kind_name(event));
  if (event.actor) set("actor", frame.info(*event.actor).name);
  const Overloaded set_details{
      [&](const Collision& collision) {
        if (collision.other) set("other", frame.info(*collision.other).name);
      },
      [&](const LaneInvasion& invasion) { set("name", name(invasion.mark)); },
      [&](const Fired& fired) { set("name", fired.name); },
      [&](const ActionFailed& failed) { set("name", failed.event); },
      [&](const Route& route) { set("status", name(route.report.status)); },
      [&](const Walk& walk) { set("status", name(walk.report.status)); },
      [&](const VisibilityChanged& change) {
        set("other", frame.info(change.other).name);
        set("status", name(change.visibility));
      },
      [&](const ActionPending& action) {
        set("name", action.event);
        set("status", action.pending ? "pending" : "decided");
      },
      [&](const StoryTransition& change) {
        set("name", change.name);
        set("status", name(change.transition));
      },
      [&](const LampSet& lamp) {
        set("name", lamp.lamp);
        set("status", name(lamp.mode));
      },
      [&](const SensorDetached& sensor) { set("name", sensor.name); },
      [&](const SensorAttached& sensor) {
        set("name", sensor.spec.name);
        set("status", type_name(sensor.spec.options));
      },
      [](const auto& /*plain*/) {},
  };
  std::visit(set_details, event.what);
}

class HookExpectation final : public Expectation {
 public:
  explicit HookExpectation(const Hook& hook) : hook_(hook) {}

  void observe(const FrameContext& now) override {
    const Frame& frame = now.frame;
    if (!std::exchange(started_, true) && should_call(hook_.on_start)) start(*hook_.on_start, now);
    for (const Event& event : frame.events) {
      if (!should_call(hook_.on_event)) break;
      push_event(LuaInterpreter::of(now, *hook_.on_event).lua(), frame, event);
      call(*hook_.on_event, now, 1, event.actor);
    }
    if (!should_call(hook_.on_tick)) return;
    lua_pushnumber(LuaInterpreter::of(now, *hook_.on_tick).lua(), frame.time);
    call(*hook_.on_tick, now, 1);
  }

  Verdict conclude(const FrameContext& end) override {
    if (should_call(hook_.on_end)) call(*hook_.on_end, end, 0);
    for (const std::optional<FunctionId>& function :
         {hook_.on_start, hook_.on_tick, hook_.on_event, hook_.on_end}) {
      if (!should_call(function)) continue;
      LuaInterpreter::of(end, *function).closure(*function, end.frame).require_meaningful();
    }
    return verdict_;
  }

  std::unique_ptr<Expectation> clone() const override { return std::make_unique<HookExpectation>(*this); }

 private:
  bool should_call(const std::optional<FunctionId>& function) const { return function && verdict_.passed; }

  /// `on_start` is called only once, so an event that it asks about cannot fire in time.
  void start(FunctionId function, const FrameContext& now) {
    call(function, now, 0);
    const std::optional<std::string> event =
        LuaInterpreter::of(now, function).closure(function, now.frame).awaited_event();
    if (!event) return;
    verdict_ = {.passed = false,
                .message = fmt::format(R"(the hook read since("{0}"), which never had a value; if that is )"
                                       R"(meant to pass, check fired("{0}") first)",
                                       *event),
                .moment = Moment{.tick = now.frame.tick, .time = now.frame.time},
                .untested = true};
  }

  void call(FunctionId function, const FrameContext& now, int arguments, std::optional<ActorId> actor = {}) {
    const Frame& frame = now.frame;
    std::optional<std::string> failure =
        LuaInterpreter::of(now, function).call_hook(function, frame, arguments);
    if (!failure) return;
    Moment moment{.tick = frame.tick, .time = frame.time};
    if (actor) {
      moment.actor = frame.info(*actor).name;
      moment.position = frame.state(*actor).pose.position;
    }
    verdict_ = {.passed = false, .message = std::move(*failure), .moment = std::move(moment)};
  }

  Hook hook_;
  bool started_ = false;
  Verdict verdict_{.message = "the hook did not call fail"};
};

}  // namespace

std::unique_ptr<Expectation> expect_hook(const Hook& hook) { return std::make_unique<HookExpectation>(hook); }

}  // namespace roadtest::dsl
