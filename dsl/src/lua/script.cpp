#include "lua/script.hpp"

#include <cmath>
#include <utility>

#include <fmt/core.h>

#include "lua/names.hpp"
#include "roadtest/base/overloaded.hpp"
#include "roadtest/base/text.hpp"
#include "vocabulary/declarations.hpp"

namespace roadtest::dsl {
namespace {

std::string text_of(const Node& node) {
  if (!node.is(Node::Kind::function)) return std::string(trimmed(node.text));
  return node.origin.line > 0 ? fmt::format("the function on line {}", node.origin.line) : "the function";
}

/// The context does not outlive the decoding, so this keeps what it needs of it.
std::function<bool(std::string_view)> actor_test(const Context& context) {
  return [any = context.any_actor, actors = context.actors](std::string_view name) {
    return any || actors.contains(name) || is_traffic(name);
  };
}

}  // namespace

Script::Script(const Context& context)
    : sandbox_(context.sandbox ? context.sandbox
                               : std::make_shared<Sandbox>(context.folder, context.options.files)),
      bindings_(*sandbox_, actor_test(context)) {
  if (context.town) use({.town = *context.town});
  for (const Parameter& parameter : context.info.parameters) define_parameter(parameter);
  for (const auto& [name, role] : context.actors) {
    if (is_identifier(name) && !is_built_in(name) && bindings_.push_actor(name))
      lua_setglobal(lua(), name.c_str());
  }
  for (const std::string& event : context.events) bindings_.add_event(event);
  sandbox_->set_fallback([this](std::string_view name) { return bindings_.push_actor(name); });
  sandbox_->define("fail", [this] { note_failure(); });
}

void Script::define_parameter(const Parameter& parameter) {
  const Overloaded push{
      [&](double number) {
        // As an integer it also serves as an id, and prints without a ".0".
        lua_Integer whole = 0;
        if (number == std::floor(number) && lua_numbertointeger(number, &whole)) {
          lua_pushinteger(lua(), whole);
        } else {
          lua_pushnumber(lua(), number);
        }
      },
      [&](bool flag) { lua_pushboolean(lua(), flag ? 1 : 0); },
      [&](const std::string& text) { lua_pushstring(lua(), text.c_str()); },
  };
  std::visit(push, parameter.value);
  lua_setglobal(lua(), parameter.name.c_str());
}

void Script::note_failure() {
  if (!in_hook_) throw InputError("only a hook can call fail");
  constexpr std::size_t longest = 2000;
  if (!failure_)
    failure_ = lua_isnoneornil(lua(), 1) ? "fail was called"
                                         : sandbox_->text_argument(1, "a message").substr(0, longest);
  lua_pushnil(lua());
}

Function Script::compile(const Node& node) {
  if (node.is(Node::Kind::function)) return {node.function, node.origin};
  if (!node.is(Node::Kind::scalar) || trimmed(node.text).empty()) {
    node.refuse("expected an expression, but found " + describe(node));
  }
  try {
    sandbox_->compile("return " + node.text, node.origin);
  } catch (const InputError& error) {
    node.refuse(error.diagnostic().message + syntax_hint(node.text));
  }
  Function function{luaL_ref(lua(), LUA_REGISTRYINDEX), node.origin};
  check_names(node);
  if (const std::string why = why_never_equal(node.text); !why.empty()) node.refuse(why);
  return function;
}

void Script::check_names(const Node& node) {
  with_source_location(node.origin.position(), [&] {
    for (const NameUse& use : names_in(node.text)) {
      sandbox_->push_global(use.name);
      const bool is_actor = lua_isuserdata(lua(), -1) != 0;
      lua_pop(lua(), 1);
      if (is_actor && !use.field.empty()) FrameBindings::require_field(use.field);
    }
  });
}

void Script::call(const Function& function, const Frame& frame, int arguments) {
  bindings_.show(frame);
  lua_rawgeti(lua(), LUA_REGISTRYINDEX, function.reference);
  lua_insert(lua(), -1 - arguments);
  sandbox_->call(arguments, function.origin);
}

std::optional<bool> Script::evaluate_condition(const Function& function, const Frame& frame) {
  call(function, frame, 0);
  const int type = lua_type(lua(), -1);
  const bool value = lua_toboolean(lua(), -1) != 0;
  lua_pop(lua(), 1);
  if (bindings_.missed_an_actor()) return std::nullopt;
  if (type != LUA_TBOOLEAN && type != LUA_TNIL) {
    function.origin.refuse(
        fmt::format("this gives a {}, but a condition must be true or false", lua_typename(lua(), type)));
  }
  return value;
}

std::optional<double> Script::evaluate_measure(const Function& function, const Frame& frame) {
  call(function, frame, 0);
  const int type = lua_type(lua(), -1);
  const double value = lua_tonumber(lua(), -1);
  lua_pop(lua(), 1);
  if (bindings_.missed_an_actor()) return std::nullopt;
  if (type != LUA_TNUMBER) {
    function.origin.refuse(
        fmt::format("this gives a {}, but a value with bounds must be a number", lua_typename(lua(), type)));
  }
  if (std::isnan(value) && bindings_.awaits_an_event()) return std::nullopt;
  if (std::isnan(value)) function.origin.refuse(fmt::format("this gives NaN at {:.2f} s", frame.time));
  return value;
}

Condition Script::condition(const Node& node) {
  return {text_of(node), [script = shared_from_this(), function = compile(node)](const FrameContext& now) {
            const Frame& frame = now.frame;
            return script->evaluate_condition(function, frame);
          }};
}

Measure Script::measure(const Node& node) {
  // A plot asks for the value too, and a function that keeps state must still run once a tick.
  struct Latest {
    std::optional<std::int64_t> tick;
    std::optional<double> value;
  };
  return {text_of(node), [script = shared_from_this(), function = compile(node),
                          latest = std::make_shared<Latest>()](const FrameContext& now) {
            const Frame& frame = now.frame;
            if (latest->tick != frame.tick) *latest = {frame.tick, script->evaluate_measure(function, frame)};
            return latest->value;
          }};
}

std::optional<std::string> Script::call_hook(const Function& function, const Frame& frame, int arguments) {
  in_hook_ = true;
  call(function, frame, arguments);
  in_hook_ = false;
  lua_pop(lua(), 1);
  if (bindings_.missed_an_actor() && !failure_) {
    function.origin.refuse(
        fmt::format("at {:.2f} s this needs an actor who is absent; ask present(actor) first", frame.time));
  }
  return std::exchange(failure_, std::nullopt);
}

Script& script_of(Context& context) {
  if (!context.script) context.script = std::make_shared<Script>(context);
  return *context.script;
}

}  // namespace roadtest::dsl
