#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "roadtest/trace/trace.hpp"

/// What a file from CARLA's recorder holds besides Frames. Units are SI, and pitch has roadtest's sign.
namespace roadtest {

struct RecordedGear {
  double ratio = 0;
  double shift_down = 0;  ///< Shares of the engine's top speed.
  double shift_up = 0;
};

struct RecordedWheel {
  double friction = 0;
  double damping = 0;
  double max_steer = 0;
  double radius = 0;
  double brake_torque = 0;
  double hand_brake_torque = 0;
  std::optional<double> longitudinal_stiffness;  ///< Early servers do not store it.
  Vec3 position;                                 ///< In the world, when the physics were stored.
};

struct RecordedPhysics {
  double max_rpm = 0;
  double engine_inertia = 0;
  double damping_full_throttle = 0;
  double damping_in_gear = 0;
  double damping_in_neutral = 0;
  bool automatic = true;
  double clutch_strength = 0;
  double final_ratio = 0;
  double mass = 0;
  double drag_coefficient = 0;
  Vec3 centre_of_mass;
  std::vector<Vec2> torque_curve;  ///< From rpm to N m.
  std::vector<RecordedGear> gears;
  std::vector<Vec2> steering_curve;   ///< From km/h to a share of full lock.
  std::vector<RecordedWheel> wheels;  ///< Front left, front right, then the rear ones.
  Pose pose;                          ///< The vehicle's, when they were stored.
};

/// A box in an actor's own axes.
struct Extent {
  Vec3 centre;
  Vec3 half_size;
};

/// The seconds of each stage. Red is the pause in which all lights of the junction are red.
struct LightTiming {
  double green = 0;
  double yellow = 0;
  double red = 0;
};

/// Any actor of a recording: sensors, signs and scenery too, which Frames leave out.
struct RecordedActor {
  enum class Kind : std::uint8_t { other, vehicle, walker, light, sign, sensor };

  std::uint32_t id = 0;
  Kind kind = Kind::other;
  std::string blueprint;
  std::string role;
  Pose pose;                ///< Where it was added.
  std::uint64_t added = 0;  ///< CARLA's frame numbers, which count from 1.
  std::optional<std::uint64_t> removed;
  std::optional<std::uint32_t> parent;
  std::optional<Extent> extent;
  std::optional<RecordedPhysics> physics;  ///< The first that was stored. CARLA 0.10's cannot be read.
  std::optional<LightTiming> timing;
};

struct RecordingFacts {
  std::string map;
  std::int64_t date = 0;      ///< Seconds since 1970.
  bool wide_vectors = false;  ///< The layout of CARLA 0.10.
  bool velocities = false;    ///< Without them, Frames have those that the poses imply.
  /// Each vehicle's pose is the one of the frame before, as on old servers. Frames keep the stored times.
  bool late_poses = false;
  std::vector<RecordedActor> actors;     ///< In the order of their first appearance.
  std::map<int, std::uint64_t> packets;  ///< How many there are of each id.
};

/// What `open_trace` gives for a file from CARLA's recorder. Its Frames have lights only after `use_map`.
class Recording : public TraceReader {
 public:
  virtual const RecordingFacts& facts() const = 0;
};

/// The box of a blueprint, if it is known.
using ExtentCatalogue = std::function<std::optional<Extent>(std::string_view blueprint)>;

/// As `open_trace`, but a recording's actors that have no box of their own get the catalogue's.
std::unique_ptr<TraceReader> open_trace(const std::filesystem::path& file, const ExtentCatalogue& catalogue);

enum class TraceFormat : std::uint8_t { roadtest, carla, csv };

/// By the file's first bytes: whatever is neither of the binary formats has to be a CSV log.
TraceFormat trace_format(const std::filesystem::path& file);

}  // namespace roadtest
