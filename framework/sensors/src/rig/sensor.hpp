#pragma once

#include <optional>

#include "rig/inertial.hpp"
#include "roadtest/model/frame.hpp"
#include "roadtest/model/town_view.hpp"
#include "roadtest/sensors/camera.hpp"
#include "roadtest/sensors/reading.hpp"

namespace roadtest::rig {

/// One sensor of a rig, with its clock, its parent's motion and its last reading.
class Sensor {
 public:
  Sensor(SensorAttached attached, std::optional<ActorId> parent)
      : attached_(std::move(attached)), parent_(parent) {}

  /// A copy with the same clock and history, but no camera or reading.
  Sensor without_buffers() const;

  const SensorAttached& attached() const { return attached_; }
  void set_mount(const Mount& mount) { attached_.spec.mount = mount; }
  void set_listening(bool listening) { listening_ = listening; }

  template <class... Options>
  bool is() const {
    return (std::holds_alternative<Options>(attached_.spec.options) || ...);
  }

  void observe(const Frame& frame);
  /// True if a reading is due in the Frame that was last observed, and is listened to.
  bool is_wanted() const { return due_ && listening_; }
  /// `scene` may be null for a GNSS or an IMU.
  void read(const TownView& town, const Frame& frame, const Scene* scene);
  const Reading* reading() const { return has_reading_ ? &reading_ : nullptr; }

 private:
  struct Reader;

  /// Advances the clock, and says whether an interval has begun since the last Frame.
  bool begins_interval(double time);

  SensorAttached attached_;
  std::optional<ActorId> parent_;
  bool listening_ = true;

  std::optional<double> start_time_;
  double last_interval_ = -1;
  std::int64_t reading_index_ = -1;  ///< Counts the readings that were due, taken or not.
  bool due_ = false;
  MotionTracker tracker_;

  std::optional<Camera> camera_;
  Reading reading_;  ///< Keeps its buffers from tick to tick.
  bool has_reading_ = false;
};

}  // namespace roadtest::rig
