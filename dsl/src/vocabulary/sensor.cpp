#include "vocabulary/sensor.hpp"

#include <algorithm>
#include <cmath>

#include <fmt/core.h>

#include "patch.hpp"
#include "roadtest/base/overloaded.hpp"
#include "roadtest/base/text.hpp"
#include "roadtest/geometry/angle.hpp"
#include "roadtest/runner/recorded_blueprints.hpp"
#include "roadtest/sensors/sensor_blueprints.hpp"
#include "roadtest/sensors/sensor_rig.hpp"
#include "vocabulary/definitions.hpp"
#include "vocabulary/scalars.hpp"
#include "vocabulary/sensor_types.hpp"

namespace roadtest::dsl {
namespace {

bool is_carla_attribute(std::string_view key) {
  return std::ranges::any_of(sensor_blueprints(), [&](const SensorBlueprint& blueprint) {
    return std::ranges::count(blueprint.attributes, key, &SensorAttribute::id) > 0;
  });
}

bool has_sensor_key(const Field& type, std::string_view key) {
  return std::ranges::any_of(type.schema.fields, [&](const Field& field) {
    return field.name == key || std::ranges::count(field.aliases, key) > 0;
  });
}

/// Refuses a key that means something elsewhere: in CARLA, in the Leaderboard, or for another type.
void refuse_foreign_key(const Entry& entry, const Field& type) {
  const std::string& key = entry.key;
  if (has_sensor_key(type, key)) return;
  if (key == "x" || key == "y" || key == "z")
    entry.origin.refuse("write a sensor's place as \"at: [x, y, z]\"");
  std::vector<std::string> owners;
  for (const Field& other : sensor_definition().variants) {
    if (has_sensor_key(other, key)) owners.push_back(other.name);
  }
  if (owners.empty() && is_carla_attribute(key))
    entry.origin.refuse(fmt::format("CARLA's attribute {} has no effect in roadtest; leave it out", key));
  if (owners.empty()) return;
  entry.origin.refuse(fmt::format("\"{}\" is for a sensor of the type {}, but this one is {}", key,
                                  listed(owners), type.name));
}

/// Where a sensor with no `at` sits, so that its own carrier does not block its view.
Vec3 default_position(const SensorSpec& sensor, const Blueprint& carrier) {
  constexpr double lidar_above_roof = 0.8;
  const Vec3 half = carrier.half_size;
  const Vec3 centre = extent_of(carrier.kind, half).centre;
  const Vec2 way = direction(sensor.mount.yaw);
  const bool faces_an_end = std::abs(way.x) * half.y >= std::abs(way.y) * half.x;
  const Vec2 edge = way * (faces_an_end ? half.x / std::abs(way.x) : half.y / std::abs(way.y));
  const Overloaded position{
      [&](const CameraOptions&) { return centre + Vec3{edge.x, edge.y, half.z}; },
      [&](const LidarOptions&) { return centre + Vec3{0, 0, half.z + lidar_above_roof}; },
      [](const GnssOptions&) { return Vec3{}; },
      [](const ImuOptions&) { return Vec3{}; },
      [&](const auto& /*radar_or_obstacle*/) { return centre + Vec3{edge.x, edge.y, 0}; },
  };
  // Whole millimetres survive being written into a scenario.
  const auto rounded = [](double metres) { return std::round(metres * 1000) / 1000 + 0.0; };
  const Vec3 exact = std::visit(position, sensor.options);
  return {rounded(exact.x), rounded(exact.y), rounded(exact.z)};
}

/// Runs the sensors' own checks, and places an error at the key that its message names first.
void validate_sensor(const SensorSpec& spec, const Entry& sensor, const Field& type, double step) try {
  validate(spec, step);
} catch (const InputError& error) {
  const std::string& message = error.diagnostic().message;
  const std::size_t cause = message.rfind(": ");  // The sensor's name comes before it.
  const Origin* origin = &sensor.origin;
  std::size_t first = std::string::npos;
  for (const Field& field : type.schema.fields) {
    const Entry* entry = find_entry(sensor.value, field);
    // `at` is also a part of many messages, such as "must be at most".
    const std::size_t found = field.name == "at" ? std::string::npos : message.find(field.name, cause);
    if (entry == nullptr || found >= first) continue;
    first = found;
    origin = &entry->value.origin;
  }
  origin->refuse(message);
}

SensorSpec read_sensor(const Entry& sensor, Context& context, const Blueprint& carrier) {
  const std::vector<Field>& variants = sensor_definition().variants;
  const Node mapping = typed_mapping(sensor.value);
  const Node* type_word = mapping.find("type");
  std::vector<std::string> names;
  std::ranges::transform(variants, std::back_inserter(names), &Field::name);
  if (type_word == nullptr)
    sensor.origin.refuse(fmt::format("the sensor {:.60} needs a \"type\": {}", sensor.key, listed(names)));
  const std::size_t index = read_choice(*type_word, names);
  for (const Entry& entry : mapping.entries) refuse_foreign_key(entry, variants[index]);
  check_keys(mapping, variants[index].schema.fields);

  const SensorType& type = sensor_types()[index];
  SensorSpec spec{.name = read_label(scalar(sensor.key, sensor.origin), "a sensor's name"),
                  .options = type.defaults};
  for (const auto& [key, write] : type.keys) {
    if (const Entry* entry = find_entry(mapping, key.field)) key.read(entry->value, context, &spec);
  }
  if (mapping.find("at") == nullptr) spec.mount.position = default_position(spec, carrier);
  validate_sensor(spec, sensor, variants[index], context.step);
  return spec;
}

SchemaDefinition make_sensor_definition() {
  SchemaDefinition definition{.name = "sensor",
                              .help =
                                  "One of an actor's [sensors](sensors.md). A type's name alone stands "
                                  "for `{type: NAME}`.",
                              .kind = SchemaDefinition::Kind::typed};
  for (const SensorType& type : sensor_types()) {
    const std::string name(type_name(type.defaults));
    Schema schema{.kind = Schema::Kind::record};
    schema.fields.push_back({.name = "type",
                             .schema = {.kind = Schema::Kind::choice, .words = {name}},
                             .help = std::string(type.help),
                             .required = true});
    for (const SensorKey& one : type.keys) schema.fields.push_back(one.key.field);
    definition.variants.push_back(make_field(name, schema, type.help));
  }
  return definition;
}

}  // namespace

std::vector<SensorSpec> read_sensors(const Node& node, Context& context, const Blueprint& carrier) {
  if (!node.items.empty()) node.refuse("give each sensor a name, as in \"front: {type: rgb}\", and no list");
  if (const Node* type = node.find("type"); type != nullptr && type->is(Node::Kind::scalar))
    type->refuse("give each sensor a name, as in \"front: {type: rgb}\"");
  std::vector<SensorSpec> sensors;
  for (const Entry& entry : entries_of(node)) sensors.push_back(read_sensor(entry, context, carrier));
  with_source_location(node.origin.position(), [&] { validate(sensors, context.step); });
  std::ranges::sort(sensors, {}, &SensorSpec::name);
  if (const auto twin = std::ranges::adjacent_find(sensors, {}, &SensorSpec::name); twin != sensors.end())
    node.refuse("there are two sensors called " + twin->name);
  return sensors;
}

Node sensor_node(SensorSpec spec) {
  // Python allows any angle, and a scenario one turn.
  for (double* angle : {&spec.mount.pitch, &spec.mount.yaw, &spec.mount.roll})
    *angle = std::fmod(*angle, 2 * pi);
  const std::string_view name = type_name(spec.options);
  const SensorType& type =
      *std::ranges::find(sensor_types(), name, [](const SensorType& one) { return type_name(one.defaults); });
  Node mapping = mapping_of("type", scalar(std::string(name), {}));
  for (const auto& [key, write] : type.keys) {
    Node value = write(spec);
    if (key.field.name == "at" || value.text != write(SensorSpec{.options = type.defaults}).text)
      mapping.set(key.field.name, std::move(value));
  }
  return mapping;
}

bool sensor_type_lacks(std::string_view type, std::string_view key) {
  const std::vector<Field>& types = sensor_definition().variants;
  const auto found = std::ranges::find(types, type, &Field::name);
  return found != types.end() && !has_sensor_key(*found, key);
}

const SchemaDefinition& sensor_definition() {
  static const SchemaDefinition definition = make_sensor_definition();
  return definition;
}

}  // namespace roadtest::dsl
