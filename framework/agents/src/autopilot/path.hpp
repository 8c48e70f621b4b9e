#pragma once

#include <optional>
#include <span>
#include <vector>

#include "roadtest/agents/lane_graph.hpp"

namespace roadtest::autopilot {

/// One track of a path. A station is metres along the path; it keeps counting through lane changes.
struct PathSegment {
  const LaneChain* chain = nullptr;
  double start = 0;      ///< The station of the track's entry.
  std::size_t part = 0;  ///< Where on the route it is.

  double end() const { return start + chain->length; }
};

/// A smooth move to the side, over a span of stations.
struct LateralShift {
  Span span{-infinity, -infinity};
  double by = 0;
};

/// How a line runs against the centre of its track. All three are positive to the right.
struct LateralState {
  double offset = 0;
  double slope = 0;
  double curvature = 0;
};

/// Where a point lies against a path's centre line.
struct Projection {
  double station = 0;
  double offset = 0;
  const Chord* chord = nullptr;
  double height = 0;  ///< Of the road there.
};

/// The tracks that a vehicle will take, the line that it means to hold on them, and where it is.
class Path {
 public:
  Path();

  /// Starts afresh from a point of a track, at the present station.
  void restart(ChainPoint place, std::size_t part, Vec2 position);
  void append(const LaneChain& chain, std::size_t part) { segments_.push_back({&chain, end(), part}); }
  /// Keeps only the first `count` of the steps ahead, which is at least one.
  void truncate(std::size_t count) { segments_.resize(current_ + count); }
  /// Drops the steps that end before this station.
  void forget_before(double station);

  /// Finds the vehicle, which has moved a little.
  void follow(Vec2 position);

  /// From the one under the vehicle's tail.
  std::span<const PathSegment> segments() const { return segments_; }
  /// From the one under its origin.
  std::span<const PathSegment> ahead() const { return std::span(segments_).subspan(current_); }
  std::span<PathSegment> ahead() { return std::span(segments_).subspan(current_); }
  const PathSegment& segment() const { return segments_[current_]; }
  const Chord& chord() const { return *chord_; }
  ChainPoint place() const { return {segment().chain, station_ - segment().start}; }
  double station() const { return station_; }
  /// Metres to the right of the centre line.
  double offset() const { return offset_; }
  double end() const { return segments_.back().end(); }

  /// Plans to get from where the vehicle is to the centre line within `length` metres.
  void return_to_centre(double length);
  /// Plans to move out to `offset` over `out`, and to return over `back`.
  void swerve(double offset, Span out, Span back);
  /// Whether the line has yet to come back to the centre.
  bool shifting() const { return station_ < back_.span.to; }
  const LateralShift& shift_out() const { return out_; }
  const LateralShift& shift_back() const { return back_; }
  LateralState lateral(double station) const;
  /// The point of the line.
  Vec2 point(double station) const;

  /// Against the nearest point within `stations` and `range` that is on about the same level, if any.
  std::optional<Projection> project(Vec3 point, Span stations, double range = infinity) const;

 private:
  bool next_chord();

  const Chord* chord_ = nullptr;
  double chord_station_ = 0;
  double station_ = 0;
  double offset_ = 0;
  LateralShift back_;
  LateralShift out_;
  std::size_t current_ = 0;
  std::vector<PathSegment> segments_;
};

inline void Path::follow(Vec2 position) {
  double along = dot(position - chord_->from, chord_->direction);
  while (along > chord_->length && next_chord()) along = dot(position - chord_->from, chord_->direction);
  station_ = chord_station_ + along;
  offset_ = cross(chord_->direction, position - chord_->from);
}

}  // namespace roadtest::autopilot
