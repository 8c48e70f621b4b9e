#pragma once

#include <cstdint>
#include <deque>
#include <filesystem>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include <lua.hpp>

#include "document/node.hpp"
#include "roadtest/dsl/options.hpp"

namespace roadtest::dsl {

/// A Lua state with no files, processes or network, with capped instructions and memory, and with a fixed
/// order for `pairs`. Reading a global that was never set is an error.
///
/// Lua reports errors by `longjmp`, which runs no destructors. So the memory cap applies only while Lua's own
/// code runs, and our functions are added through `define`, which turns exceptions into Lua errors.
class Sandbox {
 public:
  /// `require` looks for modules in `folder`.
  Sandbox(std::filesystem::path folder, InputFiles files);
  ~Sandbox();
  Sandbox(const Sandbox&) = delete;
  Sandbox& operator=(const Sandbox&) = delete;

  lua_State* lua() const { return lua_; }

  /// Runs a Lua file, and leaves its return value on the stack.
  void run_file(const std::shared_ptr<const Source>& source);

  /// Pushes a function that returns the value of `expression`. A syntax error is reported at `origin`.
  void compile(const std::string& expression, const Origin& origin);

  /// Calls the function that lies below the top `arguments` values of the stack, and leaves one result. A Lua
  /// error becomes an InputError at the line that raised it, or else at `origin`.
  void call(int arguments, const Origin& origin);

  /// Calls the function on top of the stack. After a Lua error it leaves no result, and returns false. To
  /// exceed a limit is still an InputError.
  bool try_call(const Origin& origin);

  /// A C++ function that takes its arguments from the stack, pushes one result, and may throw.
  using Native = std::function<void()>;
  void push(Native function);
  void define(const char* name, Native function);

  /// Gives a placeholder value to a global that is not set, so that its name counts as known.
  void declare(const std::string& name);

  /// Sets the lookup for unset globals: `fallback` pushes the value and returns true, or returns false.
  void set_fallback(std::function<bool(std::string_view name)> fallback) { fallback_ = std::move(fallback); }

  /// Pushes a global's value. Throws InputError for a name that is not known.
  void push_global(std::string_view name);

  using Modules = std::map<std::filesystem::path, std::shared_ptr<const Source>>;
  /// The files that `require` has loaded.
  const Modules& modules() const { return modules_; }
  /// Makes `require` take these files' text from memory instead of from the disk.
  void preload(Modules modules) { modules_ = std::move(modules); }

  /// Lua code, by the name of the file in whose place it runs.
  using Rewrites = std::map<std::string, std::string>;
  /// Runs this code for these files, while errors still quote the files. `rewrites` must outlive the sandbox.
  void use_rewrites(const Rewrites& rewrites) { rewrites_ = &rewrites; }

  /// Makes `math.random` continue with the same numbers as in `other`.
  void copy_random_state(const Sandbox& other);

  /// The names of the globals that are set, sorted.
  std::vector<std::string> globals() const;

  /// An argument of the running Native, as text. Throws InputError unless it is a string or a number.
  std::string_view text_argument(int index, std::string_view what) const;

  /// Where the function at stack position `index` was defined, if that was in a file.
  std::optional<Origin> origin_of_function(int index) const;

 private:
  static Sandbox& of(lua_State* lua) { return **static_cast<Sandbox**>(lua_getextraspace(lua)); }
  static void* allocate(void* self, void* block, std::size_t old_size, std::size_t new_size);
  static void count_instructions(lua_State* lua, lua_Debug* activation);
  static int call_native(lua_State* lua);
  static int record_error_line(lua_State* lua);

  void open_libraries();
  void find_random_state();
  void load(const std::shared_ptr<const Source>& source);
  void load_module();
  void push_unset_global(std::string_view name);
  void call_with_budget(int arguments, const Origin& origin, std::int64_t instructions);
  int protected_call(int arguments, std::int64_t instructions);
  [[noreturn]] void refuse_call(int status, const Origin& origin);
  bool invoke(const Native& function) noexcept;
  std::optional<Origin> origin_of(const lua_Debug& activation, int line) const;
  bool is_within_limits() const { return !out_of_time_ && instructions_ <= instruction_budget_; }
  /// The message for the time or instruction limit that the last call exceeded.
  std::string exceeded_limit() const;

  std::filesystem::path folder_;
  InputFiles files_;
  std::map<std::string, std::shared_ptr<const Source>, std::less<>> sources_;
  Modules modules_;
  const Rewrites* rewrites_ = nullptr;
  std::deque<Native> natives_;  ///< A deque, because a running Native may add another.
  std::function<bool(std::string_view)> fallback_;
  std::optional<Origin> error_origin_;
  std::optional<Diagnostic> module_error_;

  std::span<std::byte> random_state_;  ///< The generator behind `math.random`, in memory that Lua owns.
  std::size_t bytes_ = 0;
  bool capped_ = false;
  std::int64_t instruction_budget_ = 0;
  std::int64_t instructions_ = 0;
  /// The thread's CPU seconds at the call's first instruction check, so short calls never read the clock.
  std::optional<double> started_;
  bool out_of_time_ = false;
  lua_State* lua_;
};

}  // namespace roadtest::dsl
