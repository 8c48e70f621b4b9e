#pragma once

#include "roadtest/map/map.hpp"
#include "roadtest/model/sensor_spec.hpp"
#include "roadtest/sensors/reading.hpp"

namespace roadtest {

/// CARLA's `Map.transform_to_geolocation`. The map's origin lies at its `+lat_0` and `+lon_0` or, unless it
/// names both, at 42 degrees north and 2 east. Throws InputError if `+lat_0` is at a pole or beyond.
GeoLocation geolocation(const Map& map, Vec3 point, GeoProjection projection = GeoProjection::carla_0_9_16);

}  // namespace roadtest
