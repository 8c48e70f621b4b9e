#include "lua/sandbox.hpp"

#include <algorithm>
#include <array>
#include <cstdlib>
#include <ctime>
#include <utility>

#include <fmt/core.h>

#include "limits.hpp"
#include "lua/prelude.hpp"
#include "roadtest/base/log_text.hpp"
#include "roadtest/base/text.hpp"

namespace roadtest::dsl {
namespace {

constexpr int instructions_per_count = 500;

/// Standard globals that the sandbox leaves out. They read as nil, while any other unset global is an error.
constexpr std::array<std::string_view, 9> absent_libraries{
    "collectgarbage", "coroutine", "debug", "dofile", "io", "load", "loadfile", "os", "package"};

double thread_seconds() {
  timespec now{};
  clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
  return static_cast<double>(now.tv_sec) + static_cast<double>(now.tv_nsec) * 1e-9;
}

/// The prelude, compiled once for the process: parsing it would be most of the cost of a new Lua state.
const std::string& prelude_bytecode() {
  static const std::string bytecode = [] {
    const std::unique_ptr<lua_State, decltype(&lua_close)> lua(luaL_newstate(), lua_close);
    if (!lua ||
        luaL_loadbufferx(lua.get(), lua_prelude.data(), lua_prelude.size(), "=prelude", "t") != LUA_OK)
      throw std::bad_alloc();
    const lua_Writer append = [](lua_State* /*lua*/, const void* block, std::size_t size, void* bytes) {
      static_cast<std::string*>(bytes)->append(static_cast<const char*>(block), size);
      return 0;
    };
    std::string bytes;
    lua_dump(lua.get(), append, &bytes, /*strip=*/0);
    return bytes;
  }();
  return bytecode;
}

struct LuaMessage {
  int line = 0;
  std::string text;
};

/// Pops a Lua error message, and splits off its `chunk:line:` prefix.
LuaMessage pop_message(lua_State* lua) {
  const std::string whole =
      lua_isstring(lua, -1) != 0 ? lua_tostring(lua, -1) : "an error that is not a string";
  lua_pop(lua, 1);
  const std::size_t end = whole.find(": ");
  const std::size_t start =
      end == std::string::npos || end == 0 ? std::string::npos : whole.rfind(':', end - 1);
  if (start == std::string::npos) return {.text = whole};
  const std::optional<double> line = parse_number(whole.substr(start + 1, end - start - 1));
  if (!line || std::abs(*line) > limits::magnitude) return {.text = whole};
  return {.line = static_cast<int>(*line), .text = whole.substr(end + 2)};
}

}  // namespace

Sandbox::Sandbox(std::filesystem::path folder, InputFiles files)
    : folder_(std::move(folder)), files_(std::move(files)), lua_(lua_newstate(allocate, this)) {
  if (lua_ == nullptr) throw std::bad_alloc();
  *static_cast<Sandbox**>(lua_getextraspace(lua_)) = this;
  open_libraries();
  find_random_state();
}

Sandbox::~Sandbox() { lua_close(lua_); }

void Sandbox::open_libraries() {
  for (const luaL_Reg library :
       {luaL_Reg{LUA_GNAME, luaopen_base}, luaL_Reg{LUA_MATHLIBNAME, luaopen_math},
        luaL_Reg{LUA_STRLIBNAME, luaopen_string}, luaL_Reg{LUA_TABLIBNAME, luaopen_table},
        luaL_Reg{LUA_UTF8LIBNAME, luaopen_utf8}}) {
    luaL_requiref(lua_, library.name, library.func, 1);
    lua_pop(lua_, 1);
  }
  define("print", [this] {  // Writes to standard error, because standard output holds the results.
    std::string line;
    for (int i = 1; i <= lua_gettop(lua_); ++i) {
      const char* other =
          lua_isboolean(lua_, i) ? (lua_toboolean(lua_, i) != 0 ? "true" : "false") : luaL_typename(lua_, i);
      line +=
          fmt::format("{}{}", i > 1 ? "\t" : "", lua_isstring(lua_, i) != 0 ? lua_tostring(lua_, i) : other);
    }
    fmt::print(stderr, "{}\n", for_log(line));
    lua_pushnil(lua_);
  });
  luaL_loadbufferx(lua_, prelude_bytecode().data(), prelude_bytecode().size(), "=prelude", "b");
  push([this] { load_module(); });
  push([this] { push_unset_global(text_argument(2, "a name")); });
  lua_call(lua_, 2, 0);
}

void Sandbox::find_random_state() {
  // Lua 5.4 keeps the generator, as plain data, in a userdata that is the only upvalue of `math.random`.
  lua_getglobal(lua_, LUA_MATHLIBNAME);
  lua_getfield(lua_, -1, "random");
  lua_getupvalue(lua_, -1, 1);
  random_state_ = {static_cast<std::byte*>(lua_touserdata(lua_, -1)),
                   static_cast<std::size_t>(lua_rawlen(lua_, -1))};
  luaL_ref(lua_, LUA_REGISTRYINDEX);  // Keeps the userdata alive even if Lua code replaces `math`.
  lua_pop(lua_, 2);
}

void Sandbox::copy_random_state(const Sandbox& other) {
  std::ranges::copy(other.random_state_, random_state_.begin());
}

void* Sandbox::allocate(void* self, void* block, std::size_t old_size, std::size_t new_size) {
  auto& sandbox = *static_cast<Sandbox*>(self);
  if (block == nullptr) old_size = 0;  // For a new block, Lua passes the object's type as `old_size`.
  if (new_size == 0) {
    sandbox.bytes_ -= old_size;
    std::free(block);
    return nullptr;
  }
  if (sandbox.capped_ && new_size > old_size && sandbox.bytes_ + (new_size - old_size) > limits::lua_bytes)
    return nullptr;
  void* moved = std::realloc(block, new_size);
  if (moved != nullptr) sandbox.bytes_ += new_size - old_size;
  return moved;
}

void Sandbox::count_instructions(lua_State* lua, lua_Debug* /*activation*/) {
  Sandbox& sandbox = of(lua);
  sandbox.instructions_ += instructions_per_count;
  const double now = thread_seconds();
  if (!sandbox.started_) sandbox.started_ = now;
  sandbox.out_of_time_ = now - *sandbox.started_ > limits::lua_call_seconds;
  if (sandbox.is_within_limits()) return;
  // From now on every instruction raises the error, so Lua code cannot continue by catching it with `pcall`.
  lua_sethook(lua, count_instructions, LUA_MASKCOUNT, 1);
  lua_pushnil(lua);
  lua_error(lua);
}

std::string Sandbox::exceeded_limit() const {
  if (out_of_time_)
    return fmt::format("Lua ran past its limit of {:g} s; is there an endless loop?",
                       limits::lua_call_seconds);
  return fmt::format("Lua ran past its limit of {} million instructions; is there an endless loop?",
                     instruction_budget_ / 1'000'000);
}

void Sandbox::push(Native function) {
  lua_pushinteger(lua_, static_cast<lua_Integer>(natives_.size()));
  lua_pushcclosure(lua_, call_native, 1);
  natives_.push_back(std::move(function));
}

void Sandbox::define(const char* name, Native function) {
  push(std::move(function));
  lua_setglobal(lua_, name);
}

void Sandbox::declare(const std::string& name) {
  lua_pushglobaltable(lua_);
  lua_pushstring(lua_, name.c_str());
  const bool is_set = lua_rawget(lua_, -2) != LUA_TNIL;
  lua_pop(lua_, 2);
  if (is_set) return;
  lua_pushboolean(lua_, 1);
  lua_setglobal(lua_, name.c_str());
}

int Sandbox::call_native(lua_State* lua) {
  Sandbox& sandbox = of(lua);
  const auto index = static_cast<std::size_t>(lua_tointeger(lua, lua_upvalueindex(1)));
  return sandbox.invoke(sandbox.natives_[index]) ? 1 : lua_error(lua);
}

bool Sandbox::invoke(const Native& function) noexcept {
  const bool was_capped = std::exchange(capped_, false);
  bool succeeded = true;
  try {
    function();
  } catch (const std::exception& error) {
    lua_pushstring(lua_, error.what());
    succeeded = false;
  }
  capped_ = was_capped;
  return succeeded;
}

std::string_view Sandbox::text_argument(int index, std::string_view what) const {
  if (lua_isstring(lua_, index) == 0) {
    throw InputError(fmt::format("expected {}, but got {}", what, luaL_typename(lua_, index)));
  }
  std::size_t size = 0;
  const char* text = lua_tolstring(lua_, index, &size);
  return {text, size};
}

void Sandbox::push_global(std::string_view name) {
  lua_pushglobaltable(lua_);
  lua_pushlstring(lua_, std::to_address(name.begin()), name.size());
  const bool is_set = lua_rawget(lua_, -2) != LUA_TNIL;
  lua_remove(lua_, -2);
  if (is_set) return;
  lua_pop(lua_, 1);
  push_unset_global(name);
}

void Sandbox::push_unset_global(std::string_view name) {
  if (fallback_ && fallback_(name)) return;
  if (std::ranges::find(absent_libraries, name) == absent_libraries.end()) {
    throw InputError(fmt::format("unknown name \"{}\"{}", name, near_suggestion(name, globals())));
  }
  lua_pushnil(lua_);
}

std::vector<std::string> Sandbox::globals() const {
  std::vector<std::string> names;
  lua_pushglobaltable(lua_);
  for (lua_pushnil(lua_); lua_next(lua_, -2) != 0; lua_pop(lua_, 1)) {
    if (lua_type(lua_, -2) == LUA_TSTRING) names.emplace_back(lua_tostring(lua_, -2));
  }
  lua_pop(lua_, 1);
  std::ranges::sort(names);
  return names;
}

void Sandbox::load(const std::shared_ptr<const Source>& source) {
  const bool is_rewritten = rewrites_ != nullptr && rewrites_->contains(source->name());
  const std::string_view code = is_rewritten ? rewrites_->at(source->name()) : source->text();
  if (code.find('\0') != std::string_view::npos)
    Origin{source}.refuse("this is not UTF-8 text; save the file as UTF-8");
  const std::string chunk = "@" + source->name();
  sources_[chunk] = source;
  if (luaL_loadbufferx(lua_, code.data(), code.size(), chunk.c_str(), "t") == LUA_OK) return;
  const LuaMessage message = pop_message(lua_);
  Origin{source, message.line}.refuse("not valid Lua: " + message.text);
}

void Sandbox::load_module() {
  std::string name(text_argument(1, "a module's name"));
  std::ranges::replace(name, '.', '/');
  if (name.empty() || name.starts_with('/')) {
    throw InputError(
        "a module must lie in the scenario's folder or below it; name it like \"helpers\" or "
        "\"lib.helpers\"");
  }
  const std::filesystem::path file = folder_ / (name + ".lua");
  if (const auto known = modules_.find(file); known != modules_.end()) {
    load(known->second);
    return;
  }
  const std::filesystem::path stored = files_.locate(file);
  if (!std::filesystem::is_regular_file(stored))
    throw InputError(fmt::format("there is no module {}", file.string()));
  try {
    const std::shared_ptr<const Source> source = Source::of_file(file, stored);
    load(source);
    modules_.emplace(file, source);
  } catch (const InputError& error) {
    module_error_ = error.diagnostic();
    throw;
  }
}

void Sandbox::run_file(const std::shared_ptr<const Source>& source) {
  load(source);
  call_with_budget(0, {source}, limits::lua_load_instructions);
}

void Sandbox::compile(const std::string& expression, const Origin& origin) {
  const std::string code = "return " + expression;
  if (luaL_loadbufferx(lua_, code.data(), code.size(), "=expression", "t") == LUA_OK) return;
  origin.refuse("not a valid expression: " + pop_message(lua_).text);
}

void Sandbox::call(int arguments, const Origin& origin) {
  call_with_budget(arguments, origin, limits::lua_call_instructions);
}

bool Sandbox::try_call(const Origin& origin) {
  const int status = protected_call(0, limits::lua_call_instructions);
  if (status == LUA_ERRMEM || !is_within_limits()) refuse_call(status, origin);
  if (status == LUA_OK) return true;
  lua_pop(lua_, 1);
  error_origin_.reset();
  module_error_.reset();
  return false;
}

void Sandbox::call_with_budget(int arguments, const Origin& origin, std::int64_t instructions) {
  const int status = protected_call(arguments, instructions);
  if (status != LUA_OK || !is_within_limits()) refuse_call(status, origin);
}

int Sandbox::protected_call(int arguments, std::int64_t instructions) {
  const int handler = lua_gettop(lua_) - arguments;
  lua_pushcfunction(lua_, record_error_line);
  lua_insert(lua_, handler);
  instruction_budget_ = instructions;
  instructions_ = 0;
  started_.reset();
  out_of_time_ = false;
  lua_sethook(lua_, count_instructions, LUA_MASKCOUNT, instructions_per_count);

  capped_ = true;
  const int status = lua_pcall(lua_, arguments, 1, handler);
  capped_ = false;
  lua_remove(lua_, handler);
  return status;
}

void Sandbox::refuse_call(int status, const Origin& origin) {
  const std::string message = pop_message(lua_).text;
  const Origin place = std::exchange(error_origin_, std::nullopt).value_or(origin);
  if (!is_within_limits()) place.refuse(exceeded_limit());
  if (status == LUA_ERRMEM)
    place.refuse(fmt::format("Lua ran past its memory limit of {} MB", limits::lua_bytes / 1'000'000));
  if (module_error_) throw InputError(*std::exchange(module_error_, std::nullopt));
  place.refuse(message);
}

int Sandbox::record_error_line(lua_State* lua) {
  Sandbox& sandbox = of(lua);
  lua_Debug activation{};
  for (int level = 1; !sandbox.error_origin_ && lua_getstack(lua, level, &activation) != 0; ++level) {
    lua_getinfo(lua, "Sl", &activation);
    sandbox.error_origin_ = sandbox.origin_of(activation, activation.currentline);
  }
  return 1;
}

std::optional<Origin> Sandbox::origin_of_function(int index) const {
  lua_Debug activation{};
  lua_pushvalue(lua_, index);
  lua_getinfo(lua_, ">S", &activation);
  return origin_of(activation, activation.linedefined);
}

std::optional<Origin> Sandbox::origin_of(const lua_Debug& activation, int line) const {
  const auto source = sources_.find(activation.source);
  if (source == sources_.end()) return std::nullopt;
  return Origin{source->second, line};
}

}  // namespace roadtest::dsl
