#pragma once

#include <optional>
#include <span>
#include <vector>

#include "autopilot/track.hpp"

namespace roadtest::autopilot {

/// One track of a path. A station is metres along the path; it keeps counting through lane changes.
struct Step {
  const Track* track = nullptr;
  double start = 0;       ///< The station of the track's entry.
  std::size_t stage = 0;  ///< Where on the route it is.

  double end() const { return start + track->length; }
};

/// A smooth move to the side, over a span of stations.
struct Shift {
  Span span{-infinity, -infinity};
  double by = 0;
};

/// How a line runs against the centre of its track. All three are positive to the right.
struct Sideways {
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
  void restart(TrackPoint place, std::size_t stage, Vec2 position);
  void append(const Track& track, std::size_t stage) { steps_.push_back({&track, end(), stage}); }
  /// Keeps only the first `count` of the steps ahead, which is at least one.
  void truncate(std::size_t count) { steps_.resize(current_ + count); }
  /// Drops the steps that end before this station.
  void forget_before(double station);

  /// Finds the vehicle, which has moved a little.
  void follow(Vec2 position);

  /// From the one under the vehicle's tail.
  std::span<const Step> steps() const { return steps_; }
  /// From the one under its origin.
  std::span<const Step> ahead() const { return std::span(steps_).subspan(current_); }
  std::span<Step> ahead() { return std::span(steps_).subspan(current_); }
  const Step& step() const { return steps_[current_]; }
  const Chord& chord() const { return *chord_; }
  TrackPoint place() const { return {step().track, station_ - step().start}; }
  double station() const { return station_; }
  /// Metres to the right of the centre line.
  double offset() const { return offset_; }
  double end() const { return steps_.back().end(); }

  /// Plans to get from where the vehicle is to the centre line within `length` metres.
  void join_centre(double length);
  /// Plans to move out to `offset` over `out`, and to return over `back`.
  void swerve(double offset, Span out, Span back);
  /// Whether the line has yet to come back to the centre.
  bool shifting() const { return station_ < back_.span.to; }
  const Shift& way_out() const { return out_; }
  const Shift& way_back() const { return back_; }
  Sideways line(double station) const;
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
  Shift back_;
  Shift out_;
  std::size_t current_ = 0;
  std::vector<Step> steps_;
};

inline void Path::follow(Vec2 position) {
  double along = dot(position - chord_->from, chord_->direction);
  while (along > chord_->length && next_chord()) along = dot(position - chord_->from, chord_->direction);
  station_ = chord_station_ + along;
  offset_ = cross(chord_->direction, position - chord_->from);
}

}  // namespace roadtest::autopilot
