#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "motion.hpp"
#include "roadtest/geometry/bounds_tree.hpp"

namespace roadtest {

/// A signal's line that is near a vehicle's front, on its level, and meant for traffic that heads its way.
struct Encounter {
  const SignalLine* line = nullptr;
  double ahead = 0;      ///< How far the front is short of the line's plane; negative once past.
  double distance = 0;   ///< From the front to the line itself.
  bool in_lane = false;  ///< Whether the front lies between the line's ends.
  bool passed = false;   ///< Whether the front went over the line since the Frame before.
};

/// The point of a vehicle that counts as passing a line.
enum class Probe {
  front,
  tail,  ///< A metre behind the body, where CARLA's Leaderboard looks for a red light's line.
};

/// Sees vehicles come to, and pass, the lines of one kind of signal. It goes by geometry and not by lanes,
/// so a vehicle cannot slip by while it is taken to be on another. One that is far from all lines costs a
/// comparison.
class LineWatch {
 public:
  LineWatch(const Map& map, SignalKind kind, Probe probe = Probe::front);

  bool has_lines() const { return !lines_.empty(); }

  /// Call it with each Frame, before `look`.
  void begin(const Frame& frame);

  /// The lines that the vehicle has just passed, and those within `range` of its front; of lights that are
  /// not red, only the first sort. Call it for each Frame, with a range that never grows. The answer lasts
  /// until the next call.
  std::span<const Encounter> look(const Frame& frame, ActorId vehicle, double range) {
    Track& track = tracks_[vehicle];
    const ActorState& state = frame.state(vehicle);
    if (!state.present) {
      track = {};
      return {};
    }
    const Box body = frame.body(vehicle);
    const Vec2 nose =
        probe_ == Probe::front ? front(body) : body.centre.xy() - body.forward * (body.half_size.x + 1);
    if (!lights_changed_ && distance_squared(nose, track.anchor) < track.clear_squared) {
      track.nose = nose;
      return {};
    }
    return look_closely(frame, state, nose, range, track);
  }

  /// Whether a light was red for the whole of the last step. One that switched in it gets no blame.
  bool stayed_red(const Frame& frame, SignalId light) const;

 private:
  struct Track {
    std::optional<Vec2> nose;
    Vec2 anchor;
    double clear_squared = 0;  ///< There is nothing to report within this of the anchor.
    /// Where it last went over a line, while it is still there: a noisy log does not pass a line twice.
    std::optional<Vec2> passed_at;
  };

  std::span<const Encounter> look_closely(const Frame& frame, const ActorState& state, Vec2 nose,
                                          double range, Track& track);
  bool faces(const SignalLine& line, const ActorState& state) const;

  const Map* map_;
  SignalKind kind_;
  Probe probe_;
  std::vector<const SignalLine*> lines_;
  std::vector<Segment> reaches_;  ///< Of those lines, over the lanes beside them.
  BoundsTree tree_;
  PerActor<Track> tracks_;
  std::vector<Encounter> encounters_;

  double time_ = 0;
  double elapsed_ = 0;
  std::vector<LightState> lights_;
  std::vector<LightState> lights_before_;
  bool lights_changed_ = false;
};

/// `off` where the Frame has no state for it.
inline LightState shown(const Frame& frame, SignalId light) {
  return index_of(light) < frame.lights.size() ? frame.light(light) : LightState::off;
}

/// For a message: `light "10" (road 1, lane -1)`.
std::string described(const Map& map, const SignalLine& line);

}  // namespace roadtest
