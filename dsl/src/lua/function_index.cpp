#include "lua/function_index.hpp"

#include <iterator>
#include <optional>
#include <utility>

namespace roadtest::dsl {
namespace {

std::optional<Constant> constant_on_top(lua_State* lua) {
  switch (lua_type(lua, -1)) {
    case LUA_TNUMBER:
      return lua_tonumber(lua, -1);
    case LUA_TBOOLEAN:
      return lua_toboolean(lua, -1) != 0;
    case LUA_TSTRING: {
      constexpr lua_Unsigned longest = 100;  // The copy lies outside Lua's memory cap.
      if (lua_rawlen(lua, -1) > longest) return std::nullopt;
      return std::string(lua_tostring(lua, -1));
    }
    default:
      return std::nullopt;
  }
}

}  // namespace

FunctionIndex::FunctionIndex(std::span<const std::shared_ptr<const SyntaxTree>> files) {
  for (const std::shared_ptr<const SyntaxTree>& tree : files) {
    File file{.tree = tree};
    std::string code;
    std::string_view rest = tree->code();
    int breaks = 0;
    for (const Syntax* function : tree->functions()) {
      const auto length = static_cast<std::size_t>(function->text.data() - rest.data());
      code.append(rest.substr(0, length)).append(" \n");
      rest.remove_prefix(length);
      file.functions[tree->line_of(*function) + ++breaks] = function;
    }
    const std::shared_ptr<const Source> original = tree->origin_of(tree->root()).source;
    file.copy = std::make_shared<const Source>(original->name(), code.append(rest), original->folder());
    files_.emplace(original->name(), std::move(file));
  }
}

Definition FunctionIndex::definition_of(const Sandbox& sandbox, int reference) const {
  lua_State* lua = sandbox.lua();
  lua_rawgeti(lua, LUA_REGISTRYINDEX, reference);
  Definition definition;
  const std::optional<Origin> origin = sandbox.origin_of_function(-1);
  if (origin && files_.contains(origin->source->name())) {
    const File& file = files_.at(origin->source->name());
    // Lua may give the line of the parameters, which can follow that of `function`.
    definition = {file.tree, std::prev(file.functions.upper_bound(origin->line))->second};
    for (int i = 1; const char* name = lua_getupvalue(lua, -1, i); ++i) {
      definition.upvalues[name] = constant_on_top(lua);
      lua_pop(lua, 1);
    }
  }
  lua_pop(lua, 1);
  return definition;
}

}  // namespace roadtest::dsl
