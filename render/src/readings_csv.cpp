#include "roadtest/render/readings_csv.hpp"

#include <algorithm>
#include <array>
#include <iterator>

#include <fmt/format.h>

#include "roadtest/base/id.hpp"
#include "roadtest/base/overloaded.hpp"

namespace roadtest {

std::string_view readings_csv_header(const SensorOptions& sensor) {
  const Overloaded columns{
      [](const RadarOptions&) { return "tick,time,velocity,azimuth,altitude,depth\n"; },
      [](const GnssOptions&) { return "tick,time,latitude,longitude,altitude\n"; },
      [](const ImuOptions&) { return "tick,time,accel_x,accel_y,accel_z,gyro_x,gyro_y,gyro_z,compass\n"; },
      [](const ObstacleOptions&) { return "tick,time,distance,object_id,object_tag\n"; },
      [](const auto& /*other*/) { return ""; },
  };
  return std::visit(columns, sensor);
}

std::string readings_csv_rows(const Reading& reading) {
  std::string rows;
  const auto add_row = [&](auto... numbers) {
    fmt::format_to(std::back_inserter(rows), "{},{:.6f}", reading.tick, reading.time);
    (fmt::format_to(std::back_inserter(rows), ",{}", numbers), ...);
    rows += '\n';
  };
  const Overloaded add{
      [&](const RadarScan& scan) {
        for (const RadarDetection& one : scan.detections)
          add_row(one.velocity, one.azimuth, one.altitude, one.depth);
      },
      [&](const GeoLocation& place) { add_row(place.latitude, place.longitude, place.altitude); },
      [&](const ImuSample& sample) {
        const auto& [accel, gyro, compass] = sample;
        add_row(accel.x, accel.y, accel.z, gyro.x, gyro.y, gyro.z, compass);
      },
      [&](const ObstacleHit& hit) {
        add_row(hit.distance, hit.other ? index_of(*hit.other) + 1 : 0, index_of(hit.tag));
      },
      [](const auto& /*other*/) {},
  };
  std::visit(add, reading.data);
  return rows;
}

bool is_readings_csv(std::string_view text) {
  const std::array<SensorOptions, 4> sensors{RadarOptions{}, GnssOptions{}, ImuOptions{}, ObstacleOptions{}};
  return std::ranges::any_of(
      sensors, [&](const SensorOptions& sensor) { return text.starts_with(readings_csv_header(sensor)); });
}

}  // namespace roadtest
