#pragma once

#include <filesystem>
#include <functional>
#include <string>

/// Keeps a trace from being replaced by one of another origin. It may be the only copy of a real drive.
namespace roadtest::cli {

/// Throws InputError if `file` holds anything but the trace that `run --trace` stored for a case of this
/// name.
void require_trace_of_case(const std::filesystem::path& file, const std::string& name);

/// Calls `convert`, which writes the conversion of `source` to the path that it is given, to produce `file`.
/// Throws InputError if the file holds anything but the same bytes, or an unedited conversion of that source.
///
/// CSV has no place for the source's name, so it goes into an extended attribute, or, on a file system
/// without those, into a hidden file beside `file`.
void write_conversion(const std::filesystem::path& source, const std::filesystem::path& file,
                      const std::function<void(const std::filesystem::path&)>& convert);

}  // namespace roadtest::cli
