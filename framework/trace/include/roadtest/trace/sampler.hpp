#pragma once

#include <functional>
#include <memory>
#include <vector>

#include "roadtest/geometry/units.hpp"
#include "roadtest/trace/trace.hpp"

namespace roadtest {

/// Times that are closer than this are the same: a CSV log has them to the microsecond.
inline constexpr double same_time = 2e-6;

/// Whether an actor was put from one place to the other, since nothing on a road moves so fast.
bool is_jump(Vec3 from, Vec3 to, double seconds);

/// Gives a trace's actors at any time, between its Frames too. Time only runs forward.
class TraceSampler {
 public:
  /// `on_frame` sees each Frame once, when its time has come.
  explicit TraceSampler(std::unique_ptr<TraceReader> reader, std::function<void(const Frame&)> on_frame = {});

  const TraceReader& reader() const { return *reader_; }

  void advance_to(double time);

  /// Interpolated, and as in the earlier Frame where that cannot be done. Nobody is present before the first
  /// Frame, and after the last everything stays as it was.
  ActorState state(ActorId actor) const;
  /// The actor in the next Frame, while the time lies between two; else the same as `state`.
  ActorState upcoming(ActorId actor) const;

 private:
  bool between_frames() const { return after_ != nullptr && time_ > before_time_ + same_time; }

  std::unique_ptr<TraceReader> reader_;
  std::function<void(const Frame&)> on_frame_;
  double time_ = 0;
  std::vector<ActorState> before_;
  double before_time_ = -infinity;
  const Frame* after_;
};

}  // namespace roadtest
