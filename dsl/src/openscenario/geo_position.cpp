#include <cmath>

#include <fmt/core.h>

#include "openscenario/reading.hpp"
#include "roadtest/base/text.hpp"
#include "roadtest/geometry/angle.hpp"
#include "roadtest/map/proj_string.hpp"

namespace roadtest::dsl::openscenario {
namespace {

// WGS 84.
constexpr double equatorial_radius = 6'378'137;
constexpr double flattening = 1 / 298.257223563;
constexpr double e2 = flattening * (2 - flattening);

/// A transverse Mercator projection. Angles are in radians.
struct Projection {
  double latitude = 0;
  double longitude = 0;
  double scale = 1;
  Vec2 false_origin{};
};

std::optional<Projection> projection_of(std::string_view text) {
  const auto number = [&](std::string_view key, double fallback) {
    return parse_number(proj_option(text, key).value_or("")).value_or(fallback);
  };
  const std::string_view ellipsoid =
      proj_option(text, "ellps").value_or(proj_option(text, "datum").value_or("WGS84"));
  if ((ellipsoid != "WGS84" && ellipsoid != "GRS80") || proj_option(text, "units").value_or("m") != "m")
    return std::nullopt;
  // CARLA's maps give only their origin.
  const std::string_view kind = proj_option(text, "proj").value_or(proj_option(text, "lat_0") ? "tmerc" : "");
  if (kind == "tmerc") {
    return Projection{from_degrees(number("lat_0", 0)),
                      from_degrees(number("lon_0", 0)),
                      number("k", number("k_0", 1)),
                      {number("x_0", 0), number("y_0", 0)}};
  }
  if (kind != "utm" || number("zone", 0) < 1) return std::nullopt;
  const bool is_south = text.find("+south") != std::string_view::npos;
  return Projection{0, from_degrees(6 * number("zone", 0) - 183), 0.9996, {500'000, is_south ? 1e7 : 0}};
}

/// The distance from the equator along a meridian.
double meridian_arc(double latitude) {
  constexpr double e4 = e2 * e2;
  constexpr double e6 = e4 * e2;
  return equatorial_radius * ((1 - e2 / 4 - 3 * e4 / 64 - 5 * e6 / 256) * latitude -
                              (3 * e2 / 8 + 3 * e4 / 32 + 45 * e6 / 1024) * direction(2 * latitude).y +
                              (15 * e4 / 256 + 45 * e6 / 1024) * direction(4 * latitude).y -
                              35 * e6 / 3072 * direction(6 * latitude).y);
}

/// Easting and northing, by the usual series in the distance from the central meridian.
Vec2 projected(const Projection& projection, double latitude, double longitude) {
  constexpr double second_e2 = e2 / (1 - e2);
  const auto [cosine, sine] = direction(latitude);
  const double radius = equatorial_radius / std::sqrt(1 - e2 * sine * sine);
  const double tangent = sine / cosine;
  const double t = tangent * tangent;
  const double c = second_e2 * cosine * cosine;
  const double a = wrapped(longitude - projection.longitude) * cosine;
  const double a2 = a * a;
  const double east =
      a * (1 + a2 * ((1 - t + c) / 6 + a2 * (5 - 18 * t + t * t + 72 * c - 58 * second_e2) / 120));
  const double north = a2 * (0.5 + a2 * ((5 - t + 9 * c + 4 * c * c) / 24 +
                                         a2 * (61 - 58 * t + t * t + 600 * c - 330 * second_e2) / 720));
  const double arc = meridian_arc(latitude) - meridian_arc(projection.latitude);
  return projection.false_origin + Vec2{radius * east, arc + radius * tangent * north} * projection.scale;
}

}  // namespace

Vec2 read_geo_point(const Element& position, const Map& map) {
  const std::optional<Projection> projection = projection_of(map.geo_reference());
  if (!projection) {
    position.refuse(
        fmt::format("<GeoPosition> needs a map whose geoReference is tmerc or utm on WGS 84, but this one's "
                    "is \"{:.100}\"",
                    map.geo_reference()));
  }
  const auto angle = [&](std::string_view in_degrees, std::string_view in_radians) {
    if (!position.has(in_degrees) && position.has(in_radians)) return position.number(in_radians);
    position.ignore({in_radians});
    return from_degrees(position.number(in_degrees));
  };
  const double latitude = angle("latitudeDeg", "latitude");
  if (std::abs(latitude) > from_degrees(89))
    position.refuse("the latitude must be within 89 degrees of the equator");
  const auto [east, north] = projected(*projection, latitude, angle("longitudeDeg", "longitude"));
  const Vec2 point{east, -north};

  constexpr double farthest = 1000;
  const bool is_on_earth = std::abs(east) < 1e8 && std::abs(north) < 1e8;
  const std::optional<LanePosition> lane = is_on_earth ? map.nearest({point.x, point.y, 0}) : std::nullopt;
  if (!lane || length(lane->centre.xy() - point) > farthest) {
    position.refuse(
        fmt::format("the map's projection puts this at x = {:.0f}, y = {:.0f}, over {} m from any road", east,
                    north, farthest));
  }
  return point;
}

}  // namespace roadtest::dsl::openscenario
