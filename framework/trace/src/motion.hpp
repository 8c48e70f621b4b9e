#pragma once

#include <cstddef>
#include <optional>
#include <vector>

#include "roadtest/model/frame.hpp"

namespace roadtest {

/// What a file gives of one actor's motion at one time.
struct Given {
  bool yaw = true;
  bool velocity = false;        ///< And with it the yaw rate.
  std::optional<double> speed;  ///< Without the velocity.
};

/// A Frame as a file has it.
struct FrameDraft {
  Frame frame;
  std::vector<Given> given;  ///< By ActorId.
  double step = 0;           ///< The seconds from the poses of the FrameDraft before to these.
  double vehicle_step = 0;   ///< The same for vehicles, whose poses may be late.
};

/// Makes Frames of Drafts, by working out the motion that they leave out. It comes from the step that led
/// to a pose, or for a newcomer from the step after it, so the Drafts are read one ahead.
class MotionEstimator {
 public:
  /// `read` updates a FrameDraft in place, and returns false at the end.
  template <class Read>
  const Frame* next(const Read& read) {
    if (!has_ahead_) has_ahead_ = read(ahead_);
    if (!*has_ahead_) return nullptr;
    take_draft();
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

  void take_draft();
  void complete(std::size_t actor);
  std::optional<Step> step_of(std::size_t actor) const;

  std::vector<ActorState> behind_;
  Frame frame_;
  std::vector<Given> given_;
  double step_ = 0;
  double vehicle_step_ = 0;
  FrameDraft ahead_;
  std::optional<bool> has_ahead_;  ///< Nothing before the first read.
};

}  // namespace roadtest
