#pragma once

#include <cstdint>
#include <filesystem>
#include <iosfwd>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "roadtest/base/diagnostic.hpp"
#include "roadtest/map/map.hpp"
#include "roadtest/model/frame.hpp"

namespace roadtest {

/// The case whose run a trace records.
struct TracedCase {
  std::string scenario;                 ///< The scenario's name, without the parameters.
  std::vector<std::string> parameters;  ///< Each as `NAME=VALUE`.
  std::uint64_t seed = 1;
};

/// A trace's metadata.
struct TraceHeader {
  std::string title;
  /// The map as the scenario gave it: a name, an absolute path, or a generator in YAML. May be empty.
  std::string map;
  std::vector<std::string> signals;  ///< The OpenDRIVE signal id for each entry of a Frame's `lights`.
  TraceChannels channels;
  std::optional<TracedCase> recorded_case{};  ///< Empty for a log, and for a trace of format 1.
};

/// The value of `TraceHeader::signals` for Frames on this map.
std::vector<std::string> signal_ids(const Map& map);

/// A time in which an actor moved, but for which a log does not say how. It is absent from any Frame then.
struct LogGap {
  std::string actor;
  double start = 0;  ///< The time of the row before the gap.
  double end = 0;
  Vec2 from;
  Vec2 to;
  double speed = 0;  ///< The highest of the speeds at the two ends and the mean speed between them.
};

/// A vehicle in a log that may be faster than its Frames say.
struct SpeedDoubt {
  std::string actor;
  std::string cause;  ///< Words that follow the actor's name.
};

/// Streams the Frames of a file, in constant memory.
class TraceReader {
 public:
  virtual ~TraceReader() = default;

  virtual const TraceHeader& header() const = 0;
  /// Matches the file's lights to this map's signals, and a log's heights to its roads. Call before the
  /// first `next`. The map must outlive the reader.
  virtual void use_map(const Map& map) = 0;
  /// The next Frame, or null at the end. A Frame is valid until the next one is returned, so the last Frame
  /// stays valid. Throws InputError for a corrupt file.
  virtual const Frame* next() = 0;
  /// The warnings about the part of the file that has been read.
  virtual std::span<const Diagnostic> warnings() const = 0;
  /// All the file's gaps, in order of their start. Only a CSV log can have any.
  virtual std::span<const LogGap> gaps() const { return {}; }
  /// Only a CSV log can have any.
  virtual std::span<const SpeedDoubt> speed_doubts() const { return {}; }
};

/// Opens one of roadtest's traces, a CARLA recording or a CSV log. Throws InputError for anything else.
std::unique_ptr<TraceReader> open_trace(const std::filesystem::path& file);

/// Writes Frames to a file. An existing file of that name is replaced only at `finish`.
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
