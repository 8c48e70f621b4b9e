#pragma once

#include "command.hpp"

/// The commands under `trace` that have a file of their own.
namespace roadtest::cli {

inline constexpr const char* any_trace = "One of roadtest's traces, a CARLA recording or a CSV log";

CommandEntry trace_info_command();
CommandEntry trace_check_command();
CommandEntry trace_compare_command();
CommandEntry trace_replay_command();

}  // namespace roadtest::cli
