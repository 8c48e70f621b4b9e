#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "roadtest/model/sensor_spec.hpp"
#include "roadtest/model/weather.hpp"

/// Events that change how the world looks to sensors. They move nothing.
namespace roadtest {

enum class LampMode : std::uint8_t { off, on, flashing };

std::string_view name(LampMode mode);

/// One of the actor's lamps was switched.
struct LampSet {
  std::string lamp;  ///< OpenSCENARIO's name for it, such as `brakeLights`.
  LampMode mode = LampMode::off;

  bool operator==(const LampSet&) const = default;
};

/// Who can see the actor from now on.
struct VisibilitySet {
  bool graphics = true;
  bool sensors = true;
  bool traffic = true;

  bool operator==(const VisibilitySet&) const = default;
};

enum class Precipitation : std::uint8_t { dry, rain, snow };

std::string_view name(Precipitation precipitation);

/// The weather changed, in OpenSCENARIO's terms. What is empty stays as it was.
struct WeatherSet {
  std::optional<double> hour{};           ///< The time of day, from 0 to 24.
  std::optional<double> sun_azimuth{};    ///< In radians, clockwise from north.
  std::optional<double> sun_elevation{};  ///< In radians.
  std::optional<double> illuminance{};    ///< The sun's, in lux.
  std::optional<double> cloud_cover{};    ///< From 0 to 1.
  std::optional<Precipitation> precipitation{};
  std::optional<double> precipitation_rate{};  ///< In mm/h.
  std::optional<double> visual_range{};        ///< In fog, in metres.
  std::optional<double> wind_speed{};
  std::optional<double> wetness{};  ///< Of the road, from 0 to 1.

  bool operator==(const WeatherSet&) const = default;
};

/// CARLA's weather that comes nearest to `weather` after this change.
Weather changed(Weather weather, const WeatherSet& change);

/// Whether sensors see the generated buildings, walls, fences and trees from now on. At first they do.
struct ScenerySet {
  bool shown = true;

  bool operator==(const ScenerySet&) const = default;
};

/// A colour in sRGB.
struct Colour {
  std::uint8_t r = 0;
  std::uint8_t g = 0;
  std::uint8_t b = 0;

  bool operator==(const Colour&) const = default;
};

/// The actor's body, or a walker's coat, has this colour instead of one that follows from its name.
struct PaintSet {
  Colour colour;

  bool operator==(const PaintSet&) const = default;
};

/// The actor carries this sensor from this Frame on. The event holds all that the readings depend on, so a
/// stored trace gives the bytes that its run gave.
struct SensorAttached {
  SensorSpec spec;
  std::uint64_t seed = 1;  ///< The case's seed.
  double step = 0.05;      ///< Seconds per tick.

  bool operator==(const SensorAttached&) const = default;
};

/// The actor no longer carries the sensor of this name.
struct SensorDetached {
  std::string name;

  bool operator==(const SensorDetached&) const = default;
};

}  // namespace roadtest
