#include "lua/compiler.hpp"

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
    check_expression(node);
    program_->functions.push_back({.origin = node.origin, .expression = node.text});
  }
  return {program_.get(), program_->functions.size() - 1};
}

void Compiler::check_expression(const Node& node) {
  if (!node.is(Node::Kind::scalar) || trimmed(node.text).empty()) {
    node.refuse("expected an expression, but found " + describe(node));
  }
  lua_State* lua = sandbox_.lua();
  try {
    sandbox_.compile(node.text, node.origin);
    lua_pop(lua, 1);
  } catch (const InputError& error) {
    node.refuse(error.diagnostic().message + syntax_hint(node.text));
  }
  with_source_location(node.origin.position(), [&] {
    for (const NameUse& use : names_in(node.text)) {
      sandbox_.push_global(use.name);
      const bool is_actor = lua_isuserdata(lua, -1) != 0;
      lua_pop(lua, 1);
      if (is_actor && !use.field.empty()) FrameBindings::require_field(use.field);
    }
  });
  if (const std::string why = why_never_equal(node.text); !why.empty()) node.refuse(why);
}

Condition Compiler::condition(const Node& node) { return as_condition(add(node), label_of(node)); }

Compiler::CompiledMeasure Compiler::measure(const Node& node) {
  const FunctionId id = add(node);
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
