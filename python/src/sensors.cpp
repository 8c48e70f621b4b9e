// Blueprints, readings, ray casts and the weather for roadtest.carla. Angles are in degrees.

#include <bit>
#include <cstring>

#include "bindings.hpp"
#include "roadtest/base/files.hpp"
#include "roadtest/base/overloaded.hpp"
#include "roadtest/sensors/point_cloud_file.hpp"
#include "server.hpp"

namespace roadtest::python {
namespace {

using WeatherRow = std::array<double, 14>;  ///< In the order of Weather's fields.

// Blueprints.

/// By id, each blueprint's availability and attributes.
py::dict describe_blueprints() {
  constexpr std::array availabilities{"listed", "unlisted", "unsupported"};
  py::dict all;
  for (const carla::Definition& definition : carla::definitions()) {
    py::list attributes;
    for (const carla::Attribute& one : definition.attributes)
      attributes.append(
          py::make_tuple(one.id, roadtest::index_of(one.type), one.recommended, one.is_modifiable));
    all[py::str(definition.id)] =
        py::make_tuple(availabilities.at(roadtest::index_of(definition.availability)), attributes);
  }
  return all;
}

void check_attribute(const std::string& blueprint, const std::string& attribute, const std::string& value) {
  const carla::Definition* definition = carla::find_definition(blueprint);
  if (definition == nullptr) throw py::index_error("no such blueprint");
  carla::check_attribute(*definition, attribute, value);
}

// Readings.

/// The name of the reading's class in _measurements.py, and the values that its `raw_data` does not hold.
py::tuple kind_and_values(const Server& server, const Reading& reading) {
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
      [&](const ImuSample& imu) { return named("imu", imu.accelerometer, imu.gyroscope, imu.compass); },
      [&](const ObstacleHit& hit) {
        return named("obstacle", hit.other ? server.id_of(*hit.other) : 0, roadtest::index_of(hit.tag),
                     hit.distance);
      },
  };
  return std::visit(describe, reading.data);
}

/// The fields of `Reading` in _frames.py.
py::object reading_tuple(const Server& server, const Reading& reading) {
  const std::span<const std::byte> raw = raw_data(reading);
  const py::tuple described = kind_and_values(server, reading);
  return py::make_tuple(reading.tick, reading.time, mount_of(reading.transform), described[0], described[1],
                        py::bytearray(reinterpret_cast<const char*>(raw.data()), raw.size()));
}

py::list read_sensors(Server& server, const std::vector<carla::Id>& sensors) {
  const std::vector<carla::SensorSet::Key> keys = server.keys_of(sensors);
  const auto readings = [&] {
    const py::gil_scoped_release released;
    return server.read_keys(keys);
  }();
  py::list all;
  for (const std::optional<Reading>& reading : readings)
    all.append(reading ? reading_tuple(server, *reading) : py::none());
  return all;
}

/// For each collision in this tick, the other actor and the impulse.
std::vector<std::pair<carla::Id, Vec3>> collisions_of(const Server& server, carla::Id sensor) {
  std::vector<std::pair<carla::Id, Vec3>> all;
  for (const auto& [other, impulse] : server.collisions(server.actor(sensor)))
    all.emplace_back(other, impulse);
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

// Ray casts.

using LabelledRow = std::pair<Vec3, std::size_t>;

LabelledRow labelled_row(const carla::LabelledPoint& point) {
  return {point.location, roadtest::index_of(point.label)};
}

carla::RayQueries& rays_of(Server& server) {
  return server.rays ? *server.rays : server.rays.emplace(server.town());
}

std::optional<LabelledRow> project_point(Server& server, Vec3 from, Vec3 direction, double range) {
  const auto hit = rays_of(server).project_point(server.world(), from, direction, range);
  return hit ? std::optional(labelled_row(*hit)) : std::nullopt;
}

std::vector<LabelledRow> cast_ray(Server& server, Vec3 from, Vec3 to) {
  std::vector<LabelledRow> hits;
  for (const carla::LabelledPoint& hit : rays_of(server).cast_ray(server.world(), from, to))
    hits.push_back(labelled_row(hit));
  return hits;
}

// The weather.

py::dict describe_presets() {
  py::dict presets;
  for (const auto& [name, weather] : weather_presets())
    presets[py::str(name)] = std::bit_cast<WeatherRow>(weather);
  return presets;
}

}  // namespace

void bind_sensors(py::module_& module, py::class_<Server>& server_class) {
  module.def("blueprints", describe_blueprints);
  module.def("check_attribute", check_attribute);
  module.def("scenery_id",
             [](std::size_t tag) { return carla::scenery_actor(id_at<Tag>(tag)).description.id; });
  module.def("weather_presets", describe_presets);
  module.def("convert_image", convert_image);
  module.def("save_image", save_image);
  module.def("save_lidar", save_points<LidarPoint>);
  module.def("save_semantic_lidar", save_points<SemanticLidarPoint>);

  server_class.def("read_sensors", read_sensors)
      .def("collisions", collisions_of)
      .def("project_point", project_point)
      .def("cast_ray", cast_ray)
      .def("weather", [](const Server& server) { return std::bit_cast<WeatherRow>(server.weather()); })
      .def("set_weather",
           [](Server& server, const WeatherRow& row) {
             return server.set_weather(std::bit_cast<Weather>(row));
           })
      .def("has_missed_weather", &Server::has_missed_weather);
}

}  // namespace roadtest::python
