#pragma once

#include <cstdint>
#include <deque>
#include <filesystem>
#include <functional>
#include <map>
#include <memory>
#include <optional>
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

  /// Runs a file, and leaves what it returns on the stack.
  void run_file(const std::shared_ptr<const Source>& source);

  /// Pushes `code` as a function. Refuses a syntax error at `origin`.
  void compile(const std::string& code, const Origin& origin);

  /// Calls the function under `arguments` values on the stack, and leaves one result. An error is refused at
  /// the line that raised it, or else at `origin`.
  void call(int arguments, const Origin& origin);

  /// A function that takes its arguments from the stack, pushes one result, and may throw.
  using Native = std::function<void()>;
  void push(Native function);
  void define(const char* name, Native function);

  /// Gives the values of globals that are not set. It pushes one and returns true, or returns false.
  void set_fallback(std::function<bool(std::string_view name)> fallback) { fallback_ = std::move(fallback); }

  /// Pushes a global's value. Throws InputError for a name that is not known.
  void push_global(std::string_view name);

  /// The files that `require` has loaded.
  const std::vector<std::filesystem::path>& modules() const { return modules_; }

  /// The names of the globals that are set, sorted.
  std::vector<std::string> globals() const;

  /// An argument of the running Native that is a string or a number. Throws InputError for any other.
  std::string_view text_argument(int index, std::string_view what) const;

  /// Where a function that is on the stack was written, if it was in a file.
  std::optional<Origin> origin_of_function(int index) const;

 private:
  static Sandbox& of(lua_State* lua) { return **static_cast<Sandbox**>(lua_getextraspace(lua)); }
  static void* allocate(void* self, void* block, std::size_t old_size, std::size_t new_size);
  static void count_instructions(lua_State* lua, lua_Debug* activation);
  static int call_native(lua_State* lua);
  static int note_error_line(lua_State* lua);

  void open_libraries();
  void load(const std::shared_ptr<const Source>& source);
  void load_module();
  void push_unset_global(std::string_view name);
  void call_with_budget(int arguments, const Origin& origin, std::int64_t instructions);
  bool invoke(const Native& function) noexcept;
  std::optional<Origin> origin_of(const lua_Debug& activation, int line) const;
  std::string overrun() const;

  std::filesystem::path folder_;
  InputFiles files_;
  std::map<std::string, std::shared_ptr<const Source>, std::less<>> sources_;
  std::vector<std::filesystem::path> modules_;
  std::deque<Native> natives_;  ///< One of them may add another while it runs.
  std::function<bool(std::string_view)> fallback_;
  std::optional<Origin> error_origin_;
  std::optional<Diagnostic> module_error_;

  std::size_t bytes_ = 0;
  bool capped_ = false;
  std::int64_t instruction_budget_ = 0;
  std::int64_t instructions_ = 0;
  std::optional<double>
      started_;  ///< In the thread's CPU seconds; read only once a call has run for a while.
  bool out_of_time_ = false;
  lua_State* lua_;
};

}  // namespace roadtest::dsl
