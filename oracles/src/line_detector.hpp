#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "motion.hpp"
#include "roadtest/geometry/bounds_tree.hpp"
#include "roadtest/model/town_view.hpp"

namespace roadtest {

/// A spatial index of the lines of one kind of signal.
struct SignalLineIndex {
  SignalLineIndex(const Map& map, SignalKind kind);

  std::vector<const SignalLine*> lines;
  std::vector<Segment> extents;  ///< For each line, the segment on which a crossing counts.
  BoundsTree tree;               ///< Over `extents`.
};

/// The town's index of its lights, stop signs or speed limit signs, built once and shared by every run.
const SignalLineIndex& signal_lines_of(const TownView& town, SignalKind kind);

/// A signal's line near a vehicle's probe point, on the vehicle's level and facing its direction of travel.
struct NearbyLine {
  const SignalLine* line = nullptr;
  double ahead = 0;      ///< How far the probe point is short of the line; negative once past.
  double distance = 0;   ///< From the probe point to the line segment.
  bool in_lane = false;  ///< True if the probe point lies between the line's ends.
  bool passed = false;   ///< True if the probe point crossed the line since the previous Frame.
};

/// The point of a vehicle that counts as passing a line.
enum class ProbePoint {
  front,
  tail,  ///< A metre behind the body, where CARLA's Leaderboard looks for a red light's line.
};

/// Detects vehicles approaching and crossing the lines of one kind of signal. Detection is geometric, so
/// matching a vehicle to the wrong lane cannot hide a crossing. A vehicle far from all lines costs one
/// comparison.
class LineDetector {
 public:
  LineDetector(const TownView& town, SignalKind kind, ProbePoint probe = ProbePoint::front);

  bool has_lines() const { return !index_->lines.empty(); }

  /// Call with each Frame, before `detect`.
  void begin(const Frame& frame);

  /// The lines that the vehicle has just crossed, and the lines within `range` of it; a light must be red to
  /// count as in range. Call for each Frame, with a `range` that never grows. The span is valid until the
  /// next call.
  std::span<const NearbyLine> detect(const Frame& frame, ActorId vehicle, double range) {
    VehicleState& tracked = vehicles_[vehicle];
    const ActorState& state = frame.state(vehicle);
    if (!state.present) {
      tracked = {};
      return {};
    }
    const Box body = frame.body(vehicle);
    const Vec2 point =
        probe_ == ProbePoint::front ? front(body) : body.centre.xy() - body.forward * (body.half_size.x + 1);
    if (!lights_changed_ && distance_squared(point, tracked.anchor) < tracked.clear_squared) {
      tracked.point = point;
      return {};
    }
    return search(frame, state, point, range, tracked);
  }

  /// True if the light was red at both ends of the last step. A light that changed during the step gives no
  /// violation.
  bool stayed_red(const Frame& frame, SignalId light) const;

 private:
  struct VehicleState {
    std::optional<Vec2> point;  ///< The probe point in the previous Frame.
    Vec2 anchor;                ///< The probe point at the last search.
    double clear_squared = 0;   ///< The squared radius around `anchor` in which no search is needed.
    /// Where the vehicle last crossed a line, kept while it stays near, so that noise in a log cannot cross
    /// the line twice.
    std::optional<Vec2> passed_at;
  };

  std::span<const NearbyLine> search(const Frame& frame, const ActorState& state, Vec2 point, double range,
                                     VehicleState& tracked);
  bool faces(const SignalLine& line, const ActorState& state) const;

  const Map* map_;
  SignalKind kind_;
  ProbePoint probe_;
  const SignalLineIndex* index_;
  PerActor<VehicleState> vehicles_;
  std::vector<NearbyLine> nearby_lines_;

  double time_ = 0;
  double elapsed_ = 0;
  std::vector<LightState> lights_;
  std::vector<LightState> lights_before_;
  bool lights_changed_ = false;
};

/// The light's state, or `off` if the Frame has no state for the light.
inline LightState light_state(const Frame& frame, SignalId light) {
  return index_of(light) < frame.lights.size() ? frame.light(light) : LightState::off;
}

/// For a message: `light "10" (road 1, lane -1)`.
std::string describe(const Map& map, const SignalLine& line);

}  // namespace roadtest
