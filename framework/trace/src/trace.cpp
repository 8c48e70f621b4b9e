#include "roadtest/trace/trace.hpp"

#include <utility>

#include "formats.hpp"

namespace roadtest {

std::unique_ptr<TraceReader> open_trace(const std::filesystem::path& file) {
  ByteFile bytes(file);
  if (bytes.peek(stored_trace_magic.size()) == stored_trace_magic) return read_stored_trace(std::move(bytes));
  throw InputError({.file = file.string()}, "this is not a trace");
}

std::unique_ptr<TraceWriter> create_trace(const std::filesystem::path& file, const TraceHeader& header) {
  return write_stored_trace(file, header);
}

std::vector<std::string> signal_ids(const Map& map) {
  std::vector<std::string> ids;
  for (const Signal& signal : map.signals()) ids.push_back(signal.id);
  return ids;
}

}  // namespace roadtest
