#include "lua/hook.hpp"

#include <utility>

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
      [](const auto& /*plain*/) {},
  };
  std::visit(set_details, event.what);
}

class HookJudge final : public Expectation {
 public:
  HookJudge(Hook hook, std::shared_ptr<Script> script) : hook_(std::move(hook)), script_(std::move(script)) {}

  void observe(const FrameContext& now) override {
    const Frame& frame = now.frame;
    script_->note(frame);
    if (!std::exchange(started_, true) && wants(hook_.on_start)) call(*hook_.on_start, frame, 0);
    for (const Event& event : frame.events) {
      if (!wants(hook_.on_event)) break;
      push_event(script_->lua(), frame, event);
      call(*hook_.on_event, frame, 1, event.actor);
    }
    if (!wants(hook_.on_tick)) return;
    lua_pushnumber(script_->lua(), frame.time);
    call(*hook_.on_tick, frame, 1);
  }

  Verdict conclude(const FrameContext& end) override {
    const Frame& last = end.frame;
    if (wants(hook_.on_end)) call(*hook_.on_end, last, 0);
    return verdict_;
  }

  std::unique_ptr<Expectation> clone() const override { throw InputError("a Lua hook cannot be copied"); }

 private:
  bool wants(const std::optional<Function>& function) const { return function && verdict_.passed; }

  void call(const Function& function, const Frame& frame, int arguments, std::optional<ActorId> about = {}) {
    std::optional<std::string> failure = script_->call_hook(function, frame, arguments);
    if (!failure) return;
    Moment moment{.tick = frame.tick, .time = frame.time};
    if (about) {
      moment.actor = frame.info(*about).name;
      moment.position = frame.state(*about).pose.position;
    }
    verdict_ = {.passed = false, .message = std::move(*failure), .moment = std::move(moment)};
  }

  Hook hook_;
  std::shared_ptr<Script> script_;
  bool started_ = false;
  Verdict verdict_{.message = "the hook did not call fail"};
};

}  // namespace

std::unique_ptr<Expectation> watch(Hook hook, std::shared_ptr<Script> script) {
  return std::make_unique<HookJudge>(std::move(hook), std::move(script));
}

}  // namespace roadtest::dsl
