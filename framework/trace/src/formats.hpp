#pragma once

#include <filesystem>
#include <memory>
#include <string_view>

#include "bytes.hpp"
#include "roadtest/trace/recording.hpp"
#include "roadtest/trace/trace.hpp"

/// The formats behind `open_trace` and `create_trace`.
namespace roadtest {

inline constexpr std::string_view stored_trace_magic = "roadtest trace\n";

std::unique_ptr<TraceReader> read_stored_trace(ByteFile file);
std::unique_ptr<TraceWriter> write_stored_trace(const std::filesystem::path& file, const TraceHeader& header);

std::unique_ptr<TraceReader> read_recording(ByteFile file, const ExtentCatalogue& catalogue);

std::unique_ptr<TraceReader> read_csv_trace(ByteFile file);
std::unique_ptr<TraceWriter> write_csv_trace(const std::filesystem::path& file, const TraceHeader& header);

}  // namespace roadtest
