#pragma once

#include <filesystem>
#include <functional>
#include <string>

/// Keeps a trace from being replaced by one of another origin. It may be the only copy of a real drive.
namespace roadtest::cli {

/// Throws InputError if `file` holds anything but the trace that `run --trace` stored for a case of this
/// name.
void require_trace_of_case(const std::filesystem::path& file, const std::string& name);

/// Calls `convert`, which writes a conversion to the path that it is given, to produce `file`. Throws
/// InputError if the file holds something that is neither the same bytes nor an unedited conversion.
/// CSV has no place for a mark, so an extended attribute tells a conversion from a vehicle's own log.
void write_conversion(const std::filesystem::path& file,
                      const std::function<void(const std::filesystem::path&)>& convert);

}  // namespace roadtest::cli
