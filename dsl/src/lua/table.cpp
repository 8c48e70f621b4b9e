#include "lua/table.hpp"

#include <algorithm>
#include <optional>
#include <utility>

#include <fmt/core.h>

#include "lua/checked_equality.hpp"
#include "lua/frame_bindings.hpp"
#include "lua/function_index.hpp"
#include "lua/mistakes.hpp"
#include "roadtest/base/text.hpp"

namespace roadtest::dsl {
namespace {

/// Copies Lua values into Nodes. It runs none of the file's code: metatables are not consulted.
class TableReader {
 public:
  explicit TableReader(Sandbox& sandbox) : sandbox_(sandbox), lua_(sandbox.lua()) {}

  /// Pops the value on top of the stack, and converts it. A function's Node holds its key in the Lua
  /// registry.
  Node read(const Origin& origin, std::size_t depth = 0) {
    Node node{.kind = Node::Kind::scalar, .origin = origin};
    switch (lua_type(lua_, -1)) {
      case LUA_TBOOLEAN:
        node.text = lua_toboolean(lua_, -1) != 0 ? "true" : "false";
        break;
      case LUA_TNUMBER:
      case LUA_TSTRING:
        node.text = text_at(-1, origin);
        node.quoted = lua_type(lua_, -1) == LUA_TSTRING;
        break;
      case LUA_TFUNCTION:
        node.kind = Node::Kind::function;
        node.origin = sandbox_.origin_of_function(-1).value_or(origin);
        lua_pushvalue(lua_, -1);
        node.function = luaL_ref(lua_, LUA_REGISTRYINDEX);
        break;
      case LUA_TTABLE:
        read_table(node, depth);
        break;
      default:
        origin.refuse(fmt::format("expected a value, but found {}", luaL_typename(lua_, -1)));
    }
    size_.count(origin, node.text.size() + origin.path.size(), depth);
    lua_pop(lua_, 1);
    return node;
  }

  /// Converts one item of the list on top of the stack. The list stays on the stack.
  Node read_item(const Origin& list, std::size_t index, std::size_t depth) {
    lua_rawgeti(lua_, -1, static_cast<lua_Integer>(index) + 1);
    return read({.source = list.source, .path = fmt::format("{}[{}]", list.path, index + 1)}, depth + 1);
  }

  /// The number of items in the table on top of the stack; 0 if the table is empty or is a mapping.
  std::size_t list_length(const Origin& origin) const {
    if (lua_rawgeti(lua_, -1, 1) == LUA_TNIL) {
      lua_pop(lua_, 1);
      return 0;
    }
    lua_pop(lua_, 1);
    std::size_t count = 0;
    for (lua_pushnil(lua_); lua_next(lua_, -2) != 0; lua_pop(lua_, 1)) {
      if (lua_isinteger(lua_, -2) == 0) origin.refuse("this table mixes list items with named keys");
      ++count;
    }
    return count;
  }

 private:
  std::string text_at(int index, const Origin& origin) const {
    if (lua_isinteger(lua_, index) != 0) return std::to_string(lua_tointeger(lua_, index));
    if (lua_type(lua_, index) == LUA_TNUMBER) return fmt::format("{}", lua_tonumber(lua_, index));
    if (lua_type(lua_, index) != LUA_TSTRING)
      origin.refuse(fmt::format("a {} cannot be a key", luaL_typename(lua_, index)));
    std::string text(sandbox_.text_argument(index, "text"));
    require_utf8(text, origin);
    return text;
  }

  void read_table(Node& node, std::size_t depth) {
    size_.count(node.origin, 0, depth);  // Checks the depth first: a table may contain itself.
    lua_checkstack(lua_, LUA_MINSTACK);
    const std::size_t length = list_length(node.origin);
    node.kind = length > 0 ? Node::Kind::list : Node::Kind::mapping;
    for (std::size_t i = 0; i < length; ++i) node.items.push_back(read_item(node.origin, i, depth));
    if (length > 0) return;

    for (lua_pushnil(lua_); lua_next(lua_, -2) != 0;) {
      const std::string key = text_at(-2, node.origin);
      const Origin origin{.source = node.origin.source,
                          .path = node.origin.path.empty() ? key : node.origin.path + "." + key};
      node.entries.push_back({key, origin, read(origin, depth + 1)});
    }
    std::ranges::sort(node.entries, {}, &Entry::key);
    const auto repeated = std::ranges::adjacent_find(node.entries, {}, &Entry::key);
    if (repeated != node.entries.end())
      repeated->origin.refuse("this key is repeated, as a number and as a string");
  }

  Sandbox& sandbox_;
  lua_State* lua_;
  SizeGuard size_;
};

/// Runs a Lua file. Returns the trees of all its scenarios, or only of the one at index `only`.
std::vector<Node> run_lua(Sandbox& sandbox, const std::shared_ptr<const Source>& source,
                          std::optional<std::size_t> only = std::nullopt) {
  const Origin file{source};
  define_units(sandbox);
  sandbox.run_file(source);
  if (!lua_istable(sandbox.lua(), -1))
    file.refuse("a Lua file must return a scenario's table, or a list of them");
  TableReader reader(sandbox);
  const std::size_t length = reader.list_length(file);
  if (length == 0) return {reader.read(file)};
  std::vector<Node> scenarios;
  for (std::size_t i = only.value_or(0); i < (only ? *only + 1 : length); ++i)
    scenarios.push_back(reader.read_item(file, i, 0));
  lua_pop(sandbox.lua(), 1);
  return scenarios;
}

/// Moves each function's registry key from the tree to `references`, and leaves its index there instead. The
/// keys follow Lua's hash order, which differs between states; the indices follow the tree's sorted order.
void number_functions(Node& node, std::vector<int>& references) {
  if (node.is(Node::Kind::function))
    references.push_back(std::exchange(node.function, static_cast<int>(references.size())));
  for (Node& item : node.items) number_functions(item, references);
  for (Entry& entry : node.entries) number_functions(entry.value, references);
}

void require_same_count(const LuaFile& file, std::size_t first, std::size_t again) {
  if (first != again) Origin{file.source}.refuse("this file returned different functions when it ran again");
}

/// Finds the source of each function in `file.functions`, by running the index's copy of the file.
void find_definitions(LuaFile& file, const FunctionIndex& index, const InputFiles& files) {
  Sandbox sandbox(file.source->folder(), files);
  sandbox.define("print", [&] { lua_pushnil(sandbox.lua()); });
  Sandbox::Modules modules = file.modules;
  for (auto& module : modules) module.second = index.copy_of(*module.second);
  sandbox.preload(std::move(modules));
  std::vector<Node> trees = run_lua(sandbox, index.copy_of(*file.source));
  require_same_count(file, file.functions.size(), trees.size());
  for (std::size_t scenario = 0; scenario < trees.size(); ++scenario) {
    std::vector<int> references;
    number_functions(trees[scenario], references);
    require_same_count(file, file.functions[scenario].size(), references.size());
    for (std::size_t i = 0; i < references.size(); ++i)
      file.functions[scenario][i] = index.definition_of(sandbox, references[i]);
  }
}

/// Parses the file and its modules, and refuses the mistakes that need no case to be found.
std::vector<std::shared_ptr<const SyntaxTree>> parse_code(LuaFile& file) {
  std::vector trees{SyntaxTree::of_file(file.source)};
  for (const auto& module : file.modules) trees.push_back(SyntaxTree::of_file(module.second));
  for (const auto& tree : trees) {
    for (std::string& name : tree->assigned_globals()) file.assigned_globals.push_back(std::move(name));
  }
  std::ranges::sort(file.assigned_globals);
  const Globals globals{.assigned = file.assigned_globals};
  for (const auto& tree : trees) {
    const Definition whole{tree, &tree->root()};
    const Scope scope(whole, globals);
    refuse_file_mistakes(scope);
    file.checked_code[tree->origin_of(tree->root()).source->name()] =
        with_checked_equalities(scope, tree->root());
  }
  return trees;
}

}  // namespace

bool is_lua(const Source& source) { return lower_case(source.name()).ends_with(".lua"); }

ScenarioTrees read_lua(const std::shared_ptr<const Source>& source, const InputFiles& files) {
  Sandbox sandbox(source->folder(), files);
  std::vector<Node> trees = run_lua(sandbox, source);
  LuaFile file{.source = source, .modules = sandbox.modules(), .globals = sandbox.globals()};
  for (Node& tree : trees) {
    std::vector<int> references;
    number_functions(tree, references);
    file.functions.emplace_back(references.size());
  }
  file.code = parse_code(file);
  if (!std::ranges::all_of(file.functions, [](const auto& functions) { return functions.empty(); }))
    find_definitions(file, FunctionIndex(file.code), files);
  return {std::move(trees), std::make_shared<const LuaFile>(std::move(file))};
}

std::vector<int> load_functions(Sandbox& sandbox, const LuaFile& file, std::size_t scenario) {
  sandbox.preload(file.modules);
  sandbox.use_rewrites(file.checked_code);
  std::vector<int> references;
  number_functions(run_lua(sandbox, file.source, scenario).front(), references);
  require_same_count(file, file.functions[scenario].size(), references.size());
  return references;
}

}  // namespace roadtest::dsl
