#include "roadtest/sensors/geolocation.hpp"

#include <cmath>

#include <fmt/core.h>

#include "roadtest/base/text.hpp"
#include "roadtest/geometry/angle.hpp"
#include "roadtest/geometry/exponential.hpp"
#include "roadtest/map/proj_string.hpp"

namespace roadtest {
namespace geodesy {
namespace {

constexpr double earth_radius = 6'378'137;

double hyperbolic_sine(double x) { return (exponential(x) - exponential(-x)) / 2; }

GeoLocation origin_of(const Map& map) {
  const auto degrees = [&](std::string_view key) {
    return parse_number(proj_option(map.geo_reference(), key).value_or(""));
  };
  const std::optional<double> latitude = degrees("lat_0");
  const std::optional<double> longitude = degrees("lon_0");
  if (!latitude || !longitude) return {42, 2};
  if (std::abs(*latitude) >= 90) {
    throw InputError(
        fmt::format("the geoReference of the map \"{}\" has +lat_0={}, but a GNSS position needs "
                    "a latitude between -90 and 90 degrees",
                    map.name(), *latitude));
  }
  return {*latitude, *longitude};
}

/// Inverts the transverse Mercator projection of a sphere. North is +y.
GeoLocation from_transverse_mercator(const GeoLocation& origin, Vec3 point) {
  constexpr double radius = 0.9996 * earth_radius;
  const auto [cosine, sine] = direction(from_degrees(origin.latitude) + point.y / radius);
  const Vec2 equatorial{cosine, hyperbolic_sine(point.x / radius)};
  return {to_degrees(angle_of({length(equatorial), sine})),
          origin.longitude + to_degrees(angle_of(equatorial)), point.z};
}

/// Inverts a Mercator projection that is true to scale at the origin. North is -y.
GeoLocation from_mercator(const GeoLocation& origin, Vec3 point) {
  const auto [cosine, sine] = direction(from_degrees(origin.latitude));
  const double radius = earth_radius * cosine;
  const double isometric_latitude = logarithm((1 + sine) / cosine) - point.y / radius;
  return {to_degrees(angle_of({1, hyperbolic_sine(isometric_latitude)})),
          origin.longitude + to_degrees(point.x / radius), point.z};
}

}  // namespace
}  // namespace geodesy

GeoLocation geolocation(const Map& map, Vec3 point, GeoProjection projection) {
  const GeoLocation origin = geodesy::origin_of(map);
  return projection == GeoProjection::carla_0_9_15 ? geodesy::from_mercator(origin, point)
                                                   : geodesy::from_transverse_mercator(origin, point);
}

}  // namespace roadtest
