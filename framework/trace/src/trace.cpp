#include "roadtest/trace/trace.hpp"

#include <utility>

#include "formats.hpp"
#include "recorder_file.hpp"
#include "roadtest/base/text.hpp"

namespace roadtest {
namespace {

TraceFormat format_of(ByteFile& bytes) {
  if (bytes.peek(stored_trace_magic.size()) == stored_trace_magic) return TraceFormat::roadtest;
  const std::string_view start = bytes.peek(sizeof(std::uint16_t) + recorder::magic.size());
  return start.ends_with(recorder::magic) ? TraceFormat::carla : TraceFormat::csv;
}

}  // namespace

TraceFormat trace_format(const std::filesystem::path& file) {
  ByteFile bytes(file);
  return format_of(bytes);
}

std::unique_ptr<TraceReader> open_trace(const std::filesystem::path& file, const ExtentCatalogue& catalogue) {
  ByteFile bytes(file);
  const TraceFormat format = format_of(bytes);
  if (format == TraceFormat::roadtest) return read_stored_trace(std::move(bytes));
  if (format == TraceFormat::carla) return read_recording(std::move(bytes), catalogue);
  return read_csv_trace(std::move(bytes));
}

std::unique_ptr<TraceReader> open_trace(const std::filesystem::path& file) { return open_trace(file, {}); }

std::unique_ptr<TraceWriter> create_trace(const std::filesystem::path& file, const TraceHeader& header) {
  if (lower_case(file.extension().string()) == ".csv") return write_csv_trace(file, header);
  return write_stored_trace(file, header);
}

std::vector<std::string> signal_ids(const Map& map) {
  std::vector<std::string> ids;
  for (const Signal& signal : map.signals()) ids.push_back(signal.id);
  return ids;
}

}  // namespace roadtest
