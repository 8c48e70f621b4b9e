#pragma once

#include <memory>
#include <optional>
#include <string>

#include "lua/frame_bindings.hpp"
#include "roadtest/model/expression.hpp"
#include "vocabulary/context.hpp"

namespace roadtest::dsl {

/// A function in a Script's state.
struct Function {
  int reference = 0;
  Origin origin;
};

/// The Lua state of one case, with its parameters and actors as globals. Its expressions keep it alive.
class Script : public std::enable_shared_from_this<Script> {
 public:
  explicit Script(const Context& context);

  /// From the text of an expression, or from a function. They refuse a name that is not known.
  Condition condition(const Node& node);
  Measure measure(const Node& node);

  void use(const OracleContext& oracle_context) { bindings_.use(oracle_context); }

  /// An expectation calls it with every Frame, since it may not evaluate its expressions on each.
  void note(const Frame& frame) { bindings_.note(frame); }

  lua_State* lua() const { return sandbox_->lua(); }
  /// Calls a hook's function with the `arguments` values on the stack. Gives what it passed to `fail`.
  std::optional<std::string> call_hook(const Function& function, const Frame& frame, int arguments);

 private:
  Function compile(const Node& node);
  void check_names(const Node& node);
  void define_parameter(const Parameter& parameter);
  void note_failure();
  /// Leaves its result on the stack.
  void call(const Function& function, const Frame& frame, int arguments);
  std::optional<bool> evaluate_condition(const Function& function, const Frame& frame);
  std::optional<double> evaluate_measure(const Function& function, const Frame& frame);

  std::shared_ptr<Sandbox> sandbox_;
  FrameBindings bindings_;
  bool in_hook_ = false;
  std::optional<std::string> failure_;
};

/// The case's own, made on first use.
Script& script_of(Context& context);

}  // namespace roadtest::dsl
