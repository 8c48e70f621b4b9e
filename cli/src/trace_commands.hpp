#pragma once

#include <span>
#include <string>

#include "common_arguments.hpp"
#include "roadtest/dsl/check_trace.hpp"

/// What the `trace` commands share.
namespace roadtest::cli {

inline constexpr const char* trace_file_help = "A roadtest trace, a CARLA recording or a CSV log";

/// The `--map` and `--map-path` options of a `trace` command.
class TraceMapArguments {
 public:
  Arguments arguments();
  MapArguments& maps() { return maps_; }
  const std::string& given() const { return map_; }
  bool is_given() const { return !map_.empty(); }

  /// Calls `attach_map` with these options, and prints the map's warnings.
  TraceTown attach(TraceReader& reader, const Console& console);

 private:
  std::string map_;
  MapArguments maps_;
};

void print_warnings(std::span<const Diagnostic> warnings, const Console& console);

CommandEntry trace_info_command();
CommandEntry trace_compare_command();
CommandEntry trace_replay_command();

}  // namespace roadtest::cli
