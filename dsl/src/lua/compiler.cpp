#include "lua/compiler.hpp"

#include <algorithm>
#include <utility>

#include <fmt/core.h>

#include "lua/names.hpp"
#include "roadtest/base/text.hpp"
#include "vocabulary/declarations.hpp"

namespace roadtest::dsl {
namespace {

/// How messages quote an expression, or refer to a function.
std::string label_of(const Node& node) {
  if (!node.is(Node::Kind::function)) return std::string(trimmed(node.text));
  return node.origin.line > 0 ? fmt::format("the function on line {}", node.origin.line) : "the function";
}

Program program_without_functions(const Context& context) {
  Program program{.folder = context.folder,
                  .files = context.options.files,
                  .file = context.lua_file,
                  .scenario_in_file = context.scenario_in_file,
                  .parameters = context.info.parameters,
                  .is_actor_name =
                      [any = context.any_actor, actors = context.actors](std::string_view name) {
                        return any || actors.contains(name) || is_traffic(name);
                      },
                  .event_names = context.events};
  for (const auto& [name, actor] : context.actors) {
    if (is_identifier(name) && !is_built_in(name)) program.actor_globals.push_back(name);
  }
  return program;
}

}  // namespace

Compiler::Compiler(const Context& context)
    : program_(std::make_shared<Program>(program_without_functions(context))),
      sandbox_(program_->folder, program_->files),
      bindings_(sandbox_, program_->is_actor_name) {
  define_globals(*program_, sandbox_, bindings_);
  sandbox_.declare("fail");
  if (!program_->file) return;
  for (const std::string& name : program_->file->globals) sandbox_.declare(name);
}

FunctionId Compiler::add(const Node& node) {
  if (node.is(Node::Kind::function)) {
    program_->functions.push_back(
        {.origin = node.origin, .index_in_file = static_cast<std::size_t>(node.function)});
  } else {
    program_->functions.push_back(
        {.origin = node.origin, .expression = node.text, .code = compile_expression(node)});
  }
  return {program_.get(), program_->functions.size() - 1};
}

std::string Compiler::compile_expression(const Node& node) {
  if (!node.is(Node::Kind::scalar) || trimmed(node.text).empty()) {
    node.refuse("expected an expression, but found " + describe(node));
  }
  lua_State* lua = sandbox_.lua();
  if (const std::string error = sandbox_.syntax_error(node.text); !error.empty())
    node.refuse("not a valid expression: " + error + syntax_hint(node.text));
  const std::vector<NameUse> uses = names_in(node.text);
  with_source_location(node.origin.position(), [&] {
    for (const NameUse& use : uses) {
      sandbox_.push_global(use.name);
      const bool is_actor = lua_isuserdata(lua, -1) != 0;
      lua_pop(lua, 1);
      if (is_actor && !use.field.empty()) FrameBindings::require_field(use.field);
    }
  });
  const GlobalTypes types = [&](std::string_view name) { return type_of_global(name, uses); };
  std::string code = instrument_expression(node.text, node.origin, uses.empty() ? GlobalTypes() : types);
  sandbox_.compile(code, node.origin);
  lua_pop(lua, 1);
  return code;
}

ValueType Compiler::type_of_global(std::string_view name, std::span<const NameUse> uses) const {
  if (name == "time") return ValueType::number;
  const auto parameter = std::ranges::find(program_->parameters, name, &Parameter::name);
  if (parameter == program_->parameters.end()) {
    const bool is_actor = std::ranges::find(program_->actor_globals, name) != program_->actor_globals.end();
    return is_actor ? ValueType::actor : ValueType::unknown;
  }
  // A parameter may have another type in another case, and one use may guard the next, as in
  // `lane == "any" or ego.lane == lane`.
  if (std::ranges::count(uses, name, &NameUse::name) > 1) return ValueType::unknown;
  if (std::holds_alternative<double>(parameter->value)) return ValueType::number;
  return std::holds_alternative<bool>(parameter->value) ? ValueType::boolean : ValueType::text;
}

FunctionId Compiler::add_with_result(const Node& node) {
  if (node.is(Node::Kind::function) &&
      program_->file
          ->never_returns_value[program_->scenario_in_file][static_cast<std::size_t>(node.function)]) {
    node.refuse("this function never returns a value; is a `return` missing?");
  }
  return add(node);
}

Condition Compiler::condition(const Node& node) {
  return as_condition(add_with_result(node), label_of(node));
}

Compiler::CompiledMeasure Compiler::measure(const Node& node) {
  const FunctionId id = add_with_result(node);
  return {as_measure(id, label_of(node)), as_measured(id, label_of(node))};
}

InterpreterFactory Compiler::interpreter_factory() const {
  return [program = program_](const OracleContext& context) -> std::unique_ptr<Interpreter> {
    return std::make_unique<LuaInterpreter>(program, context);
  };
}

Compiler& compiler_of(Context& context) {
  if (!context.compiler) context.compiler = std::make_shared<Compiler>(context);
  return *context.compiler;
}

}  // namespace roadtest::dsl
