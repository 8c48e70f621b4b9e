#pragma once

#include <algorithm>
#include <cstdint>
#include <vector>

#include "roadtest/geometry/units.hpp"
#include "roadtest/map/map.hpp"

namespace roadtest::autopilot {

/// What a passenger finds comfortable, in m/s².
inline constexpr double gentle_acceleration = 2;
inline constexpr double gentle_braking = 2.5;
inline constexpr double gentle_cornering = 3;

/// The largest body that the tracks are laid out for. A larger vehicle is watched by its outline.
inline constexpr double design_length = 6;
inline constexpr double design_width = 2.2;

/// A lane narrower than this holds no car beside its neighbour's traffic.
inline constexpr double narrowest_lane = 2.4;
/// The least distance in which a car moves over by one lane.
inline constexpr double tightest_change = 9;

/// An interval of metres along a track or a path.
struct Span {
  double from = 0;
  double to = 0;

  double length() const { return to - from; }
  double middle() const { return (from + to) / 2; }
  bool contains(double at) const { return from <= at && at <= to; }
  bool meets(Span other) const { return from < other.to && other.from < to; }
  Span shifted(double by) const { return {from + by, to + by}; }
  Span grown(double by) const { return {from - by, to + by}; }
  Span within(Span other) const { return {std::max(from, other.from), std::min(to, other.to)}; }
};

/// A place that must be passed slowly.
struct Bend {
  double at = 0;
  double speed_squared = infinity;
};

/// A straight piece of a track's centre line.
struct Chord {
  Vec2 from;
  Vec2 direction;
  double start = 0;  ///< Metres in plan from the track's entry.
  double length = 0;
  double curvature = 0;
  Bend bend;  ///< The one after this chord that calls for the earliest braking.
  double height = 0;
  double climb = 0;
  Span s;  ///< OpenDRIVE's, at its two ends.
  double width = 0;
  LaneId lane{};

  Vec2 point(double at) const { return from + direction * (at - start); }
  double height_at(double at) const { return height + climb * (at - start); }
};

/// Where a speed limit begins.
struct Post {
  double at = 0;
  double limit = 0;
  bool sign = false;  ///< Or else the map's record, which counts only until the first sign.
};

struct Track;

/// The line of a light, a stop sign or a yield sign.
struct Line {
  double at = 0;
  SignalId signal{};
  SignalKind kind = SignalKind::light;
  std::vector<const Track*> ways;  ///< It governs those who take one of these; everyone when empty.
};

enum class Precedence : std::uint8_t { gives_way, equal, goes_first };

/// A place where bodies on two tracks could touch.
struct Conflict {
  Span here;
  const Track* other = nullptr;
  Span there;
  Precedence precedence = Precedence::equal;
};

/// A track that starts where this one does. Its traffic is in the way until it has got `shared` metres.
struct Fork {
  const Track* other = nullptr;
  double shared = 0;
};

/// Where a lane change is allowed.
struct Opening {
  Span span;
  Side side = Side::left;
  const Track* to = nullptr;
};

/// A chain of driving lanes with no fork, merge or junction border in it, however many lane sections and
/// roads the map cuts it into.
struct Track {
  double length = 0;
  std::uint32_t index = 0;
  std::uint32_t first_cell = 0;  ///< See `cell_at`.
  std::vector<Chord> chords;     ///< At least one.
  Bend first_bend;
  std::vector<Post> posts;  ///< In order, as are the next two.
  std::vector<Line> lines;
  std::vector<Span> guarded;  ///< What a vehicle must claim before it enters: its junction, its conflicts.
  std::vector<Fork> forks;
  std::vector<Conflict> conflicts;
  std::vector<Opening> openings;
  std::vector<const Box*> obstacles;  ///< The map's objects that reach into its traffic's way.
  std::vector<const Track*> successors;
  std::vector<const Track*> predecessors;
  std::vector<LaneId> lanes;
  bool in_junction = false;
  bool hairpin = false;  ///< Whether it turns more tightly than a car can, which then runs wide.
  bool pinched = false;  ///< Whether it closes and opens again, and shares its neighbour's lane between.
  bool endless = false;  ///< Whether one can drive on from it for ever.
  const Opening* way_out = nullptr;  ///< The change that leads further than staying on it.

  /// Tracks are cut into cells, numbered across the whole map, by which vehicles find each other.
  static constexpr double cell_length = 64;
  std::uint32_t cell_at(double at) const {
    return first_cell + static_cast<std::uint32_t>(std::clamp(at, 0.0, length) / cell_length);
  }

  /// The first and the last chord reach on beyond the track's ends.
  const Chord& chord_at(double at) const;
  Vec2 point(double at) const { return chord_at(at).point(at); }
  Waypoint waypoint(double at) const;
  /// How far along it the point nearest to `point` lies.
  double nearest(Vec2 point) const;
};

struct TrackPoint {
  const Track* track = nullptr;
  double at = 0;
};

/// The square of the speed at which a bend is taken.
inline double bend_speed_squared(double curvature) {
  constexpr double straight = 1e-6;
  return gentle_cornering / std::max(std::abs(curvature), straight);
}

}  // namespace roadtest::autopilot
