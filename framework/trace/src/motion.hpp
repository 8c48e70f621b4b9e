#pragma once

#include <cstddef>
#include <optional>
#include <vector>

#include "roadtest/model/frame.hpp"

namespace roadtest {

/// In m/s. No vehicle reverses faster.
inline constexpr double top_reverse_speed = 12;

/// Which parts of an actor's motion the file states in one Frame.
struct KnownMotion {
  bool yaw = true;
  bool velocity = false;        ///< True if the file states both the velocity and the yaw rate.
  std::optional<double> speed;  ///< The stated speed, for a file that has no velocity vector.
  bool climb = true;            ///< False if the heights are too unreliable to give a vertical speed.
  /// For noisy positions: the velocity that is used in place of their finite differences.
  std::optional<Vec2> smoothed_velocity{};
};

/// A Frame as read from a file, before missing velocities and headings are estimated.
struct RawFrame {
  Frame frame;
  std::vector<KnownMotion> known;  ///< By ActorId.
  double step = 0;                 ///< Seconds between the previous RawFrame's poses and this one's.
  double vehicle_step = 0;         ///< Like `step`, but for vehicles, whose poses may lag by a frame.
};

/// The angle between the chord `first` and the tangent at either of its ends, on the circle that also has the
/// next chord. It is 0 if the path doubles back, since the chords then lie on no smooth curve.
double tangent_angle(Vec2 first, Vec2 next);

/// True if a path that turns by this angle at one point has changed between forward and reverse.
bool is_cusp(double turn);

/// Turns RawFrames into Frames, estimating missing motion by finite differences: backward, or forward for an
/// actor that has just appeared. So it reads one RawFrame ahead.
class MotionEstimator {
 public:
  /// The next Frame, or null at the end. `read` updates a RawFrame in place, and returns false at the end.
  template <class Read>
  const Frame* next(const Read& read) {
    if (!has_ahead_) has_ahead_ = read(ahead_);
    if (!*has_ahead_) return nullptr;
    take_raw_frame();
    has_ahead_ = read(ahead_);
    for (std::size_t i = 0; i < frame_.actors.size(); ++i) complete(i);
    return &frame_;
  }

 private:
  struct Step {
    Vec3 velocity;
    const Pose* from;
    const Pose* to;
    double seconds;
  };

  void take_raw_frame();
  void complete(std::size_t actor);
  double heading_of(std::size_t actor) const;
  double course_of(std::size_t actor) const;
  std::optional<Step> last_step(std::size_t actor) const;
  std::optional<Step> next_step(std::size_t actor) const;
  static std::optional<Step> step_between(const ActorState& from, const ActorState& to, double seconds);

  std::vector<ActorState> previous_;
  Frame frame_;
  std::vector<KnownMotion> known_;
  double step_ = 0;
  double vehicle_step_ = 0;
  RawFrame ahead_;
  std::optional<bool> has_ahead_;  ///< Whether `ahead_` holds a RawFrame. Empty before the first read.
};

}  // namespace roadtest
