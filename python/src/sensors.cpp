// Sensors, weather, paints and lamps for roadtest.carla. Angles are in degrees.

#include <bit>
#include <cmath>
#include <cstring>

#include "bindings.hpp"
#include "roadtest/base/files.hpp"
#include "roadtest/base/overloaded.hpp"
#include "roadtest/geometry/angle.hpp"
#include "roadtest/sensors/actor_look.hpp"
#include "roadtest/sensors/point_cloud_file.hpp"
#include "roadtest/sensors/sensor_blueprints.hpp"
#include "server.hpp"

namespace roadtest::python {
namespace {

using AttributeTexts = std::map<std::string, std::string>;
using MountRow = std::array<double, 6>;     ///< x, y, z, pitch, yaw and roll.
using WeatherRow = std::array<double, 14>;  ///< In the order of Weather's fields.

Mount mount_from(const MountRow& row) {
  const auto& [x, y, z, pitch, yaw, roll] = row;
  if (!std::ranges::all_of(row, [](double value) { return std::isfinite(value); }))
    throw InputError("a sensor's transform must be finite");
  return {{x, y, z}, from_degrees(pitch), from_degrees(yaw), from_degrees(roll)};
}

MountRow mount_row(const Mount& mount) {
  const auto& [at, pitch, yaw, roll] = mount;
  return {at.x, at.y, at.z, to_degrees(pitch), to_degrees(yaw), to_degrees(roll)};
}

// Blueprints and sensors.

py::dict describe_blueprints() {
  py::dict all;
  for (const SensorBlueprint& blueprint : sensor_blueprints()) {
    py::list attributes;
    for (const SensorAttribute& one : blueprint.attributes)
      attributes.append(py::make_tuple(one.id, index_of(one.type), one.recommended));
    all[py::str(blueprint.id)] = attributes;
  }
  return all;
}

/// Returns the sensor's key, its name, and the attributes that have no effect.
py::tuple spawn_sensor(Server& server, const std::string& blueprint, const AttributeTexts& attributes,
                       const MountRow& at, std::optional<std::size_t> parent) {
  const double step = server.world.options().step;
  auto [spec, ignored] = parse_sensor({blueprint, attributes}, step);
  spec.mount = mount_from(at);
  const SensorSet::Key key =
      server.sensors.spawn(server.world, {spec, server.seed, step},
                           parent ? std::optional(server.present(*parent)) : std::nullopt);
  return py::make_tuple(key, server.sensors.sensors().at(key).attached.spec.name, ignored);
}

/// The sensor with this key, if the client may read it but not change it.
const SensorSet::Sensor* protected_sensor(const Server& server, SensorSet::Key key) {
  const auto found = server.sensors.sensors().find(key);
  const bool is_anothers = found != server.sensors.sensors().end() && !found->second.is_own;
  return server.serves_agent && is_anothers ? &found->second : nullptr;
}

void move_sensor(Server& server, SensorSet::Key key, const MountRow& to) {
  if (const SensorSet::Sensor* sensor = protected_sensor(server, key)) {
    throw InputError("an agent cannot move the sensor " + sensor->attached.spec.name +
                     ", which it did not spawn: change its `at` in the scenario, or spawn another");
  }
  server.sensors.move(server.world, key, mount_from(to));
}

void destroy_sensor(Server& server, SensorSet::Key key) {
  if (protected_sensor(server, key) != nullptr)
    server.sensors.forget(key);
  else
    server.sensors.destroy(server.world, key);
}

/// For each sensor on a body, the fields of `SensorInfo` in _frames.py.
auto attached_sensors(const Server& server) {
  std::vector<std::tuple<SensorSet::Key, std::size_t, std::string, AttributeTexts, MountRow>> all;
  for (const auto& [key, sensor] : server.sensors.sensors()) {
    if (!sensor.parent) continue;
    const auto [blueprint, attributes] = describe_sensor(sensor.attached.spec);
    all.emplace_back(key, index_of(*sensor.parent), blueprint, attributes,
                     mount_row(sensor.attached.spec.mount));
  }
  return all;
}

// Readings.

/// The name of the reading's class in _measurements.py, and the values that its `raw_data` does not hold.
py::tuple kind_and_values(const Reading& reading) {
  const auto triple = [](Vec3 vector) { return py::make_tuple(vector.x, vector.y, vector.z); };
  const auto named = [](const char* kind, const auto&... values) -> py::tuple {
    return py::make_tuple(kind, py::make_tuple(values...));
  };
  const Overloaded describe{
      [&](const Image& image) { return named("image", image.width, image.height); },
      [&](const PointCloud<LidarPoint>& cloud) {
        return named("lidar", cloud.horizontal_angle, cloud.counts);
      },
      [&](const PointCloud<SemanticLidarPoint>& cloud) {
        return named("semantic_lidar", cloud.horizontal_angle, cloud.counts);
      },
      [&](const RadarScan& /*scan*/) { return named("radar"); },
      [&](const GeoLocation& at) { return named("gnss", at.latitude, at.longitude, at.altitude); },
      [&](const ImuSample& imu) {
        return named("imu", triple(imu.accelerometer), triple(imu.gyroscope), imu.compass);
      },
      [&](const ObstacleHit& hit) {
        const auto other = hit.other ? std::optional(roadtest::index_of(*hit.other)) : std::nullopt;
        return named("obstacle", other, roadtest::index_of(hit.tag), hit.distance);
      },
  };
  return std::visit(describe, reading.data);
}

/// The fields of `Reading` in _frames.py.
py::object reading_tuple(const Reading& reading) {
  const std::span<const std::byte> raw = raw_data(reading);
  const py::tuple described = kind_and_values(reading);
  return py::make_tuple(reading.tick, reading.time, mount_row(mount_of(reading.transform)), described[0],
                        described[1], py::bytearray(reinterpret_cast<const char*>(raw.data()), raw.size()));
}

py::list read_sensors(Server& server, const std::vector<SensorSet::Key>& keys) {
  const auto readings = [&] {
    const py::gil_scoped_release released;
    return server.sensors.read(keys);
  }();
  py::list all;
  for (const std::optional<Reading>& reading : readings)
    all.append(reading ? reading_tuple(*reading) : py::none());
  return all;
}

/// Copies the pixels or the points of a `raw_data`.
template <class Item>
std::vector<Item> items_of(const py::bytearray& raw) {
  std::vector<Item> items(raw.size() / sizeof(Item));
  if (!items.empty())
    std::memcpy(static_cast<void*>(items.data()), PyByteArray_AsString(raw.ptr()),
                items.size() * sizeof(Item));
  return items;
}

void convert_image(const py::bytearray& raw, std::size_t converter) {
  Image image{.pixels = items_of<Pixel>(raw)};
  {
    const py::gil_scoped_release released;
    convert(image, id_at<ColorConverter>(converter));
  }
  std::memcpy(PyByteArray_AsString(raw.ptr()), image.pixels.data(),
              std::min(raw.size(), image.pixels.size() * sizeof(Pixel)));
}

void write_whole(const std::filesystem::path& file, const std::string& bytes) {
  OutputFile output(file);
  output.stream() << bytes;
  output.commit();
}

void save_image(const std::filesystem::path& file, const py::bytearray& raw, int width,
                std::size_t converter) {
  Image image{.width = width, .pixels = items_of<Pixel>(raw)};
  if (width <= 0 || image.pixels.size() % width != 0) throw py::value_error("the pixels are not whole rows");
  image.height = static_cast<int>(image.pixels.size() / width);
  const py::gil_scoped_release released;
  convert(image, id_at<ColorConverter>(converter));
  write_whole(file, encode_png(image));
}

template <class Item>
void save_points(const std::filesystem::path& file, const py::bytearray& raw) {
  const PointCloud<Item> cloud{.points = items_of<Item>(raw)};
  const py::gil_scoped_release released;
  write_whole(file, encode_ply(cloud));
}

// Appearance.

py::dict describe_presets() {
  py::dict presets;
  for (const auto& [name, weather] : weather_presets())
    presets[py::str(name)] = std::bit_cast<WeatherRow>(weather);
  return presets;
}

void paint(Server& server, std::size_t actor, const std::array<std::uint8_t, 3>& colour) {
  server.world.report({server.present(actor), PaintSet{{colour[0], colour[1], colour[2]}}});
}

void set_lamps(Server& server, std::size_t vehicle, const std::map<std::string, std::size_t>& modes) {
  const ActorId actor = server.present(vehicle);
  for (const auto& [lamp, mode] : modes) server.set_lamp(actor, {lamp, id_at<LampMode>(mode)});
}

std::map<std::string, std::size_t> lamp_modes(const Server& server, std::size_t vehicle) {
  std::map<std::string, std::size_t> modes;
  for (const auto& [lamp, mode] : server.lamps(id_at<ActorId>(vehicle))) modes[lamp] = index_of(mode);
  return modes;
}

std::vector<std::size_t> semantic_tags(const Server& server, std::size_t actor) {
  std::vector<std::size_t> numbers;
  for (const Tag tag : tags_of(server.world.frame().info(id_at<ActorId>(actor))))
    numbers.push_back(roadtest::index_of(tag));
  return numbers;
}

/// True if the scenario sets a weather, and this client has had Frames but no image that shows it. It does
/// not touch the run, which may be ending.
bool has_missed_weather(const Server& server) {
  return server.scenario_sets_weather && server.sensors.observed_tick() >= 0 &&
         !server.sensors.has_given_rgb_image();
}

}  // namespace

void bind_sensors(py::module_& module, py::class_<Server>& server_class) {
  module.def("sensor_blueprints", describe_blueprints);
  module.def("check_sensor_attribute", check_sensor_attribute);
  module.def("spring_arm_mount", [](const MountRow& given, bool lifted) {
    return mount_row(spring_arm_mount(mount_from(given), lifted));
  });
  module.def("weather_presets", describe_presets);
  module.def("convert_image", convert_image);
  module.def("save_image", save_image);
  module.def("save_lidar", save_points<LidarPoint>);
  module.def("save_semantic_lidar", save_points<SemanticLidarPoint>);

  server_class.def("spawn_sensor", spawn_sensor)
      .def("attached_sensors", attached_sensors)
      .def("move_sensor", move_sensor)
      .def("destroy_sensor", destroy_sensor)
      .def("read_sensors", read_sensors)
      .def("weather", [](const Server& server) { return std::bit_cast<WeatherRow>(server.weather()); })
      .def("set_weather",
           [](Server& server, const WeatherRow& row) {
             return server.set_weather(std::bit_cast<Weather>(row));
           })
      .def("has_missed_weather", has_missed_weather)
      .def("paint", paint)
      .def("semantic_tags", semantic_tags)
      .def("lamps", lamp_modes)
      .def("set_lamps", set_lamps);
}

}  // namespace roadtest::python
