#pragma once

#include <span>
#include <string_view>

namespace roadtest {

/// CARLA's weather, with its names, its units and its constructor's defaults. Shares are from 0 to 100, and
/// angles are in degrees. It changes what an RGB camera sees, and nothing else.
struct Weather {
  double cloudiness = 0;
  double precipitation = 0;
  double precipitation_deposits = 0;  ///< Puddles.
  double wind_intensity = 0;
  double sun_azimuth_angle = 0;  ///< The yaw at which the sun is seen.
  double sun_altitude_angle = 0;
  double fog_density = 0;
  double fog_distance = 0;  ///< Metres from the camera to where the fog starts.
  double fog_falloff = 0;   ///< How quickly the fog thins with height.
  double wetness = 0;
  double scattering_intensity = 0;            ///< How much the sun lights the fog.
  double mie_scattering_scale = 0;            ///< The glow round the sun.
  double rayleigh_scattering_scale = 0.0331;  ///< The sky's blue.
  double dust_storm = 0;

  bool operator==(const Weather&) const = default;
};

/// At a `fog_density` of 100, 5 % of a contrast is left after this many metres. The range grows with the
/// inverse square of the density.
inline constexpr double visual_range_in_densest_fog = 40;

struct WeatherPreset {
  std::string_view name;
  Weather weather;
};

/// CARLA's 23 presets. The first 15 are in the order of CARLA 0.8's weather ids. `Default` has -1 in most
/// fields, and looks like `default_weather()`.
std::span<const WeatherPreset> weather_presets();

/// Throws InputError, with a suggestion, for an unknown name.
const Weather& find_weather(std::string_view preset);

/// The weather of a world that was given none: `ClearNoon`.
const Weather& default_weather();

}  // namespace roadtest
