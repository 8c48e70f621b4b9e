#pragma once

#include <cstdint>
#include <filesystem>
#include <memory>
#include <utility>
#include <vector>

#include "roadtest/geometry/units.hpp"
#include "roadtest/trace/recording.hpp"
#include "roadtest/trace/trace.hpp"

namespace roadtest {

/// Two times within this many seconds count as equal, since a CSV log rounds them to the microsecond.
inline constexpr double same_time = 2e-6;

/// True if an actor that moved this far in `seconds` was teleported: nothing on a road is so fast.
bool is_jump(Vec3 from, Vec3 to, double seconds);

/// A copyable read position in a trace file.
class TraceCursor {
 public:
  /// Opens the file as `open_trace` does, and reads its first Frame. `map`, if given, goes to
  /// `TraceReader::use_map` and must outlive the cursor and its copies.
  explicit TraceCursor(std::filesystem::path file, const Map* map = nullptr, ExtentCatalogue catalogue = {});
  /// Opens the file again and reads up to the same Frame. Throws InputError if the file is gone, or if its
  /// size or modification time has changed.
  TraceCursor(const TraceCursor& other);
  TraceCursor(TraceCursor&&) noexcept = default;
  TraceCursor& operator=(const TraceCursor& other) { return *this = TraceCursor(other); }
  TraceCursor& operator=(TraceCursor&&) noexcept = default;
  ~TraceCursor() = default;

  const TraceReader& reader() const { return *reader_; }
  /// The current Frame, valid until `advance`. Null past the last Frame.
  const Frame* frame() const { return frame_; }
  void advance();

 private:
  struct FileVersion {
    std::uintmax_t size = 0;
    std::filesystem::file_time_type modified;

    bool operator==(const FileVersion&) const = default;
  };

  static FileVersion version_of(const std::filesystem::path& file);
  void open();

  std::filesystem::path file_;
  const Map* map_;
  ExtentCatalogue catalogue_;
  FileVersion version_;
  std::unique_ptr<TraceReader> reader_;
  const Frame* frame_ = nullptr;  ///< Owned by `reader_`.
  std::int64_t frame_index_ = 0;
};

/// Interpolates a trace's actors between its Frames. Time only runs forward. Copies as a TraceCursor does.
class TraceSampler {
 public:
  explicit TraceSampler(TraceCursor cursor) : after_(std::move(cursor)) {}

  const TraceReader& reader() const { return after_.reader(); }

  /// Moves to `time`, and calls `on_frame` with each Frame that is reached on the way.
  template <class OnFrame>
  void advance_to(double time, const OnFrame& on_frame) {
    time_ = time;
    for (; after_.frame() != nullptr && after_.frame()->time <= time + same_time; after_.advance()) {
      before_ = after_.frame()->actors;
      before_time_ = after_.frame()->time;
      on_frame(*after_.frame());
    }
  }

  /// The actor's state at the current time: interpolated, or the earlier Frame's if the actor vanishes or
  /// jumps. No actor is present before the first Frame, and the last Frame's states hold after the end.
  ActorState state(ActorId actor) const;
  /// The actor's state in the next Frame, if the time lies between two Frames. Otherwise equal to `state`.
  ActorState upcoming(ActorId actor) const;

 private:
  bool between_frames() const { return after_.frame() != nullptr && time_ > before_time_ + same_time; }

  double time_ = 0;
  std::vector<ActorState> before_;  ///< The actors of the last Frame at or before `time_`.
  double before_time_ = -infinity;
  TraceCursor after_;  ///< At the first Frame after `time_`.
};

}  // namespace roadtest
