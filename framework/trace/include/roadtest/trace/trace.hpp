#pragma once

#include <cstdint>
#include <filesystem>
#include <iosfwd>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "roadtest/base/diagnostic.hpp"
#include "roadtest/map/map.hpp"
#include "roadtest/model/frame.hpp"

namespace roadtest {

/// What a trace says about itself.
struct TraceHeader {
  std::string title;
  /// The map as the scenario gave it: a name, an absolute path, or a generator in YAML. May be empty.
  std::string map;
  std::vector<std::string> signals;  ///< The map's id for each entry of a Frame's `lights`.
  TraceChannels channels;
};

/// A header's `signals` for Frames on this map.
std::vector<std::string> signal_ids(const Map& map);

/// Streams the Frames of a file, in constant memory.
class TraceReader {
 public:
  virtual ~TraceReader() = default;

  virtual const TraceHeader& header() const = 0;
  /// Ties the file's lights to this map's signals. Call it before the first `next`; the map must outlive it.
  virtual void use_map(const Map& map) = 0;
  /// The next Frame, or null at the end. It is valid until another takes its place, so the last one stays.
  /// Throws InputError on damage.
  virtual const Frame* next() = 0;
  /// So far.
  virtual std::span<const Diagnostic> warnings() const = 0;
};

/// Opens one of roadtest's traces, a CARLA recording or a CSV log. Throws InputError for anything else.
std::unique_ptr<TraceReader> open_trace(const std::filesystem::path& file);

/// Writes Frames to a file, which replaces an earlier one only at `finish`.
class TraceWriter {
 public:
  virtual ~TraceWriter() = default;

  virtual void write(const Frame& frame) = 0;
  virtual void finish() = 0;
};

/// Starts a CSV log if the name ends in `.csv`, else a trace in roadtest's own format (`.trace`), which
/// gives back the same Frames exactly. Throws InputError when the path cannot be written.
std::unique_ptr<TraceWriter> create_trace(const std::filesystem::path& file, const TraceHeader& header);

/// Starts a CSV log on a stream, which must outlive the writer.
std::unique_ptr<TraceWriter> create_csv_trace(std::ostream& out, const TraceHeader& header);

}  // namespace roadtest
