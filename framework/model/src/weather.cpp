#include "roadtest/model/weather.hpp"

#include <algorithm>
#include <array>
#include <string>
#include <vector>

#include <fmt/core.h>

#include "roadtest/base/diagnostic.hpp"
#include "roadtest/base/text.hpp"
#include "roadtest/geometry/angle.hpp"
#include "roadtest/model/appearance.hpp"

namespace roadtest {
namespace {

/// The fields in which the presets differ.
struct PresetFields {
  double clouds, rain, puddles, wind, sun_altitude, fog_density, fog_distance, fog_falloff, wetness, dust;
};

constexpr WeatherPreset preset(std::string_view name, const PresetFields& fields) {
  return {name,
          {.cloudiness = fields.clouds,
           .precipitation = fields.rain,
           .precipitation_deposits = fields.puddles,
           .wind_intensity = fields.wind,
           .sun_azimuth_angle = -1,
           .sun_altitude_angle = fields.sun_altitude,
           .fog_density = fields.fog_density,
           .fog_distance = fields.fog_distance,
           .fog_falloff = fields.fog_falloff,
           .wetness = fields.wetness,
           .scattering_intensity = 1,
           .mie_scattering_scale = 0.03,
           .dust_storm = fields.dust}};
}

constexpr std::array presets{
    preset("Default", {-1, -1, -1, -1, -1, -1, -1, -1, -1, 0}),
    preset("ClearNoon", {5, 0, 0, 10, 45, 2, 0.75, 0.1, 0, 0}),
    preset("CloudyNoon", {60, 0, 0, 10, 45, 3, 0.75, 0.1, 0, 0}),
    preset("WetNoon", {5, 0, 50, 10, 45, 3, 0.75, 0.1, 0, 0}),
    preset("WetCloudyNoon", {60, 0, 50, 10, 45, 3, 0.75, 0.1, 0, 0}),
    preset("MidRainyNoon", {60, 60, 60, 60, 45, 3, 0.75, 0.1, 0, 0}),
    preset("HardRainNoon", {100, 100, 90, 100, 45, 7, 0.75, 0.1, 0, 0}),
    preset("SoftRainNoon", {20, 30, 50, 30, 45, 3, 0.75, 0.1, 0, 0}),
    preset("ClearSunset", {5, 0, 0, 10, 15, 2, 0.75, 0.1, 0, 0}),
    preset("CloudySunset", {60, 0, 0, 10, 15, 3, 0.75, 0.1, 0, 0}),
    preset("WetSunset", {5, 0, 50, 10, 15, 2, 0.75, 0.1, 0, 0}),
    preset("WetCloudySunset", {60, 0, 50, 10, 15, 2, 0.75, 0.1, 0, 0}),
    preset("MidRainSunset", {60, 60, 60, 60, 15, 3, 0.75, 0.1, 0, 0}),
    preset("HardRainSunset", {100, 100, 90, 100, 15, 7, 0.75, 0.1, 0, 0}),
    preset("SoftRainSunset", {20, 30, 50, 30, 15, 2, 0.75, 0.1, 0, 0}),
    preset("ClearNight", {5, 0, 0, 10, -90, 60, 75, 1, 0, 0}),
    preset("CloudyNight", {60, 0, 0, 10, -90, 60, 0.75, 0.1, 0, 0}),
    preset("DustStorm", {100, 0, 0, 100, 45, 2, 0.75, 0.1, 0, 100}),
    preset("HardRainNight", {100, 100, 90, 100, -90, 100, 0.75, 0.1, 100, 0}),
    preset("MidRainyNight", {80, 60, 60, 60, -90, 60, 0.75, 0.1, 80, 0}),
    preset("SoftRainNight", {60, 30, 50, 30, -90, 60, 0.75, 0.1, 60, 0}),
    preset("WetCloudyNight", {60, 0, 50, 10, -90, 60, 0.75, 0.1, 60, 0}),
    preset("WetNight", {5, 0, 50, 10, -90, 60, 75, 1, 60, 0}),
};

double percent(double share) { return 100 * std::clamp(share, 0.0, 1.0); }

/// Puts the sun where it is at this hour of an equinox, at 45° north.
void place_sun(Weather& weather, double hour) {
  const Vec2 hour_angle = direction((hour - 12) * (pi / 12));
  const double south = hour_angle.x * direction(pi / 4).x;  // As large as the height, at this latitude.
  const Vec2 plan{-hour_angle.y, south};
  weather.sun_azimuth_angle = to_degrees(angle_of(plan));
  weather.sun_altitude_angle = to_degrees(angle_of({length(plan), south}));
}

}  // namespace

std::span<const WeatherPreset> weather_presets() { return presets; }

const Weather& find_weather(std::string_view preset) {
  const auto found = std::ranges::find(presets, preset, &WeatherPreset::name);
  if (found != presets.end()) return found->weather;
  std::vector<std::string> names;
  for (const WeatherPreset& known : presets) names.emplace_back(known.name);
  throw InputError(fmt::format("there is no weather called \"{}\"{}", preset, suggestion(preset, names)));
}

const Weather& default_weather() { return presets[1].weather; }

Weather changed(Weather weather, const WeatherSet& change) {
  constexpr double hard_rain = 20;  // In mm/h.
  constexpr double gale = 20;       // In m/s.
  if (change.hour) place_sun(weather, *change.hour);
  // North is -y.
  if (change.sun_azimuth) weather.sun_azimuth_angle = to_degrees(wrapped(*change.sun_azimuth - pi / 2));
  if (change.sun_elevation) weather.sun_altitude_angle = to_degrees(wrapped(*change.sun_elevation));
  if (change.cloud_cover) weather.cloudiness = percent(*change.cloud_cover);
  if (change.precipitation == Precipitation::dry) {
    weather.precipitation = 0;
  } else if (change.precipitation || change.precipitation_rate) {
    weather.precipitation = percent(change.precipitation_rate.value_or(hard_rain / 2) / hard_rain);
  }
  if (change.visual_range) {
    const double range = std::max(*change.visual_range, visual_range_in_densest_fog);
    weather.fog_density = percent(std::sqrt(visual_range_in_densest_fog / range));
    weather.fog_distance = 0;
  }
  if (change.wind_speed) weather.wind_intensity = percent(*change.wind_speed / gale);
  if (change.wetness) {
    weather.wetness = percent(2 * *change.wetness);
    weather.precipitation_deposits = percent((*change.wetness - 0.25) / 0.75);
  }
  return weather;
}

}  // namespace roadtest
