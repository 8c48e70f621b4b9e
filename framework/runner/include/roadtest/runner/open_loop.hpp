#pragma once

#include <cstddef>
#include <deque>
#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "roadtest/trace/recording.hpp"
#include "roadtest/world/vehicle.hpp"

/// Open-loop validation: how far the vehicle model drifts from a recorded vehicle, given only its controls.
namespace roadtest {

struct Spread {
  double mean = 0;
  double percentile_95 = 0;
};

/// The errors at the ends of all windows of one length.
struct WindowErrors {
  double seconds = 0;
  std::size_t count = 0;  ///< The number of windows. With none, the errors are 0.
  Spread position;
  Spread speed;
};

/// Replays one vehicle. A window starts every 0.25 s from the recorded pose, speed and yaw rate, and counts
/// if the vehicle stays on the road and moves over 1 m. The engine's and pedals' initial states come from a
/// second model that is held to the recorded speed and gear.
class OpenLoop {
 public:
  /// The model must outlive this object. Without `gears_known`, the recorded gears are ignored and the model
  /// shifts by itself.
  OpenLoop(const VehicleModel& model, const std::vector<double>& window_lengths, bool gears_known);

  void observe(double time, const ActorState& state);
  std::vector<WindowErrors> errors() const;

 private:
  struct Window {
    double start = 0;
    Drive drive;
    Vec2 position;
    double yaw = 0;
    double recorded_distance = 0;
    std::size_t lengths_passed = 0;
  };
  struct Length {
    double seconds = 0;
    std::vector<double> position_errors;
    std::vector<double> speed_errors;
  };

  void advance(Window& window, double time, const ActorState& state);
  void follow_recording(double seconds, const ActorState& state);

  std::vector<Length> lengths_;  ///< Sorted by duration, the shortest first.
  bool gears_known_;
  Drive tracking_model_;
  std::deque<Window> windows_;
  ActorState last_;
  double time_ = 0;
  double next_start_ = 0;
};

/// Converts recorded physics to the model's parameters. Throws InputError for fewer than four wheels.
VehiclePhysics vehicle_physics(const RecordedPhysics& recorded);

struct VehicleReplay {
  ActorInfo info;
  bool recorded_physics = false;  ///< If false, the physics are the blueprint's, or guessed from the size.
  std::vector<WindowErrors> windows;
};

struct OpenLoopReport {
  std::vector<VehicleReplay> vehicles;
  std::vector<Diagnostic> warnings;
};

/// Replays every vehicle of a file. Throws InputError if the file has no controls or no vehicle.
OpenLoopReport replay_controls(const std::filesystem::path& file, const std::vector<double>& window_lengths,
                               const VehicleConstants& constants = {});

}  // namespace roadtest
