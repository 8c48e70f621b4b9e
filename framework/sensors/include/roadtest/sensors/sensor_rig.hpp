#pragma once

#include <memory>
#include <optional>
#include <span>

#include "roadtest/model/appearance_state.hpp"
#include "roadtest/model/town_view.hpp"
#include "roadtest/sensors/reading.hpp"

namespace roadtest {

/// Throws InputError, naming the option, for one that is out of its range or past a limit at this time step.
void validate(const SensorSpec& spec, double step);
/// Also throws if the sensors together are more than one SensorRig may hold: too many, or with too many
/// pixels or rays.
void validate(std::span<const SensorSpec> specs, double step);

enum class SensorId : std::uint32_t {};

/// The sensors of one world. A reading depends only on the town, the sensor's SensorAttached event and the
/// Frames since, and not on which readings were taken before it. The town must outlive the rig.
///
///     rig.observe(frame);                  // On every tick.
///     rig.read(frame, appearance);         // On those whose readings are wanted.
///     if (const Reading* reading = rig.reading(front)) use(*reading);
class SensorRig {
 public:
  explicit SensorRig(const TownView& town);
  /// The copy goes on independently, with the same SensorIds. It has no readings until its own `read`.
  SensorRig(const SensorRig& other);
  SensorRig(SensorRig&& other) noexcept;
  ~SensorRig();

  /// Adds a sensor, whose first reading is due in the next Frame that is observed. With no parent, its mount
  /// is in the world's axes. Throws InputError as `validate` does for the rig's sensors with this one.
  SensorId attach(const SensorAttached& sensor, std::optional<ActorId> parent);
  void detach(SensorId sensor);
  /// Moves a sensor on its parent. Throws InputError as `validate` does.
  void set_mount(SensorId sensor, const Mount& mount);
  /// `read` leaves out a sensor that is not listened to. At first all are.
  void set_listening(SensorId sensor, bool listening);

  /// Advances the sensors' clocks and histories, which costs next to nothing. Call it once for each Frame.
  void observe(const Frame& frame);
  /// True if `read` would take a reading of this sensor in the Frame that was last observed.
  bool is_due(SensorId sensor) const;
  /// Takes the readings that are due in the Frame that was last observed, on several threads if that pays.
  /// It builds the town's triangles only for a sensor that sees them.
  void read(const Frame& frame, const AppearanceState& appearance);
  /// The sensor's reading from the last `read`, which is valid until the next `observe`. Null if none was
  /// due, if its parent is absent, or if an obstacle sensor touched nothing.
  const Reading* reading(SensorId sensor) const;

 private:
  struct State;

  std::unique_ptr<State> state_;
};

}  // namespace roadtest
