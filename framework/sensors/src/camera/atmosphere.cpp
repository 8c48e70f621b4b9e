#include "camera/atmosphere.hpp"

#include <algorithm>

#include "camera/noise.hpp"
#include "roadtest/geometry/angle.hpp"

namespace roadtest::camera {
namespace {

float share_of(double percent) { return static_cast<float>(std::clamp(percent / 100, 0.0, 1.0)); }

float limited(double value, double highest) { return static_cast<float>(std::clamp(value, 0.0, highest)); }

/// Like `limited`, but it approaches the limit slowly, so that a larger value always shows.
float levelled_off(double value, double highest) {
  const double positive = std::clamp(value, 0.0, 1e9);
  return static_cast<float>(highest * positive / (highest + positive));
}

/// Goes from 0 at `from` to 1 at `to`, with no slope at either.
float smooth_step(double from, double to, double value) {
  const float share = limited((value - from) / (to - from), 1);
  return share * share * (3 - 2 * share);
}

Vec3 sun_direction(double azimuth, double altitude) {
  const Vec2 elevation = direction(from_degrees(altitude));
  return with_z(direction(from_degrees(azimuth)) * elevation.x, elevation.y);
}

}  // namespace

Atmosphere::Atmosphere(const Weather& weather, double time) {
  constexpr double lowest_for_shadows = 6;
  const double altitude = std::clamp(weather.sun_altitude_angle, -90.0, 90.0);
  sun = sun_direction(weather.sun_azimuth_angle, std::max(altitude, lowest_for_shadows));
  sun_in_sky = narrowed(sun_direction(weather.sun_azimuth_angle, altitude));
  has_sun = altitude > -1;
  dark = is_dark(weather);

  wetness = share_of(weather.wetness);
  puddles = share_of(weather.precipitation_deposits);
  rain = share_of(weather.precipitation);
  wind = share_of(weather.wind_intensity);
  cloud_cover = share_of(weather.cloudiness);
  const double drift = std::fmod(time * wind * 0.6, noise_side);
  cloud_drift = narrowed({drift, 0, 0});

  const float day = smooth_step(-9, 12, altitude);
  const float high = smooth_step(8, 42, altitude);
  const float overcast = smooth_step(0.25, 1, cloud_cover);
  const float dust = share_of(weather.dust_storm);
  const float fogginess = share_of(weather.fog_density);
  const float gloom = 1 - 0.35F * rain;
  const Rgb sun_colour = mix(Rgb{2.5F, 1.3F, 0.55F}, Rgb{1.55F, 1.45F, 1.27F}, high);
  const Rgb night{0.006F, 0.008F, 0.016F};
  const auto lit = [&](Rgb clear, Rgb grey) {
    return night + mix(clear, grey * gloom, overcast) * (day * day);
  };

  const float veil = (1 - 0.88F * overcast) * (1 - 0.8F * most(fogginess, dust));
  sunlight = sun_colour * (smooth_step(-1, 7, altitude) * veil);
  const Rgb grey = mix(Rgb{0.55F, 0.48F, 0.46F}, Rgb{0.82F, 0.85F, 0.9F}, high);
  skylight = night * 3.5F + lit(mix(Rgb{0.36F, 0.33F, 0.38F}, Rgb{0.46F, 0.55F, 0.72F}, high), grey * 1.1F);
  groundlight = skylight * 0.45F + sunlight * Rgb{0.15F, 0.15F, 0.1F};

  const float blue =
      levelled_off(1.3 * weather.rayleigh_scattering_scale / Weather{}.rayleigh_scattering_scale, 4);
  zenith = lit(mix(Rgb{0.09F, 0.18F, 0.4F}, Rgb{0.1F, 0.27F, 0.85F}, high) * blue, grey * 0.6F);
  horizon = lit(mix(Rgb{1.45F, 0.72F, 0.26F}, Rgb{0.72F, 0.92F, 1.3F}, high), grey);
  glow = sunlight * levelled_off(weather.mie_scattering_scale * 23, 5);
  cloud = lit(mix(Rgb{1.2F, 0.8F, 0.66F}, Rgb{1.7F, 1.7F, 1.75F}, high), grey * 1.15F);

  constexpr auto densest = static_cast<float>(3 / visual_range_in_densest_fog);
  haze = 1.0F / 2500 + rain / 350 + dust / 45;
  fog = densest * fogginess * fogginess;
  fog_start = limited(weather.fog_distance, far_plane);
  fog_thinning = levelled_off(weather.fog_falloff, 20) / 10;
  fog_colour =
      mix(mix(horizon, lit(grey * 1.2F, grey), fogginess), lit({1, 0.6F, 0.26F}, {0.9F, 0.55F, 0.25F}), dust);
  fog_glow = sunlight * (0.4F * levelled_off(weather.scattering_intensity, 6));
}

}  // namespace roadtest::camera
