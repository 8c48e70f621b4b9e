#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "output.hpp"
#include "roadtest/cli/command_line.hpp"

/// Command declarations, independent of CLI11. Only command_line.cpp includes CLI11, which is slow to
/// compile.
namespace roadtest::cli {

inline constexpr int all_passed = 0;
inline constexpr int something_failed = 1;
inline constexpr int bad_input = 2;

/// One option, flag or positional argument, and the variable that receives its value.
struct Argument {
  using Target = std::variant<bool*, std::string*, std::vector<std::string>*, std::uint64_t*,
                              std::optional<std::uint64_t>*, double*, std::optional<double>*, Output*>;

  /// `--jobs`, `-o,--out`, or `PATH` for a positional argument, which is required unless it is `[PATH]`.
  /// After a space may come the name of an option's value: `--json FILE`. A value called `SECONDS` may have a
  /// unit.
  std::string name;
  Target
      target;  ///< A vector makes the option repeatable. Numbers must be finite, and integers non-negative.
  std::string help;
  bool required = false;
  bool names_input =
      false;  ///< Whether the option's value is a file to read. A positional argument always may be.
};

using Arguments = std::vector<Argument>;

inline Arguments operator+(Arguments first, const Arguments& second) {
  first.insert(first.end(), second.begin(), second.end());
  return first;
}

class Command {
 public:
  virtual ~Command() = default;

  /// The command's arguments, whose targets point at members of this object.
  virtual Arguments arguments() = 0;
  /// Runs the command and returns its exit status. The caller prints any InputError, and exits with
  /// `bad_input`.
  virtual int run(const Console& console) = 0;

  /// The files that the arguments name are here before `run` is called, which adds those that it finds.
  FileClaims& claims() { return claims_; }

 private:
  FileClaims claims_;
};

struct CommandEntry {
  std::string path;  ///< The words that select the command, such as `run` or `map info`.
  std::string summary;
  std::string example;  ///< A whole command line, for `--help`.
  std::shared_ptr<Command> command;
};

using Commands = std::vector<CommandEntry>;

/// Each of these command groups is defined in the source file of the same name.
Commands run_commands();
Commands merge_command();
Commands audit_command();
Commands compare_command();
Commands author_commands();
Commands blueprints_command();
Commands map_commands();
Commands trace_commands();
Commands view_command();
Commands render_command();
Commands serve_command();
Commands fuzz_scenario_command();
Commands fuzz_budgets_command();
Commands fuzz_maps_command();
Commands benchmark_corl_command();
Commands benchmark_routes_command();

}  // namespace roadtest::cli
