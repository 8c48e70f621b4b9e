#include "roadtest/sensors/sensor_blueprints.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>
#include <optional>
#include <variant>

#include <fmt/core.h>

#include "roadtest/base/diagnostic.hpp"
#include "roadtest/base/overloaded.hpp"
#include "roadtest/base/text.hpp"
#include "roadtest/geometry/angle.hpp"
#include "roadtest/sensors/sensor_rig.hpp"
#include "roadtest/sensors/transform.hpp"

namespace roadtest {
namespace attributes {
namespace {

using enum AttributeType;

struct Kind {
  std::string_view id;
  SensorOptions defaults;
};

const std::vector<Kind>& kinds() {
  static const std::vector<Kind> all{
      {"sensor.camera.rgb", CameraOptions{.kind = CameraKind::rgb}},
      {"sensor.camera.depth", CameraOptions{.kind = CameraKind::depth}},
      {"sensor.camera.semantic_segmentation", CameraOptions{.kind = CameraKind::semantic}},
      {"sensor.camera.instance_segmentation", CameraOptions{.kind = CameraKind::instance}},
      {"sensor.lidar.ray_cast", LidarOptions{.semantic = false}},
      {"sensor.lidar.ray_cast_semantic", LidarOptions{.semantic = true}},
      {"sensor.other.radar", RadarOptions{}},
      {"sensor.other.gnss", GnssOptions{}},
      {"sensor.other.imu", ImuOptions{}},
      {"sensor.other.obstacle", ObstacleOptions{}},
  };
  return all;
}

// The attributes that have an effect.

/// A field in radians, whose attribute is in degrees.
struct Angle {
  double* radians;
};

/// An attribute, and the field of a SensorSpec that it sets.
struct Binding {
  std::string_view id;
  AttributeType type;
  std::variant<bool*, int*, std::uint64_t*, double*, Angle> field;
};

using Bindings = std::vector<Binding>;

Bindings bind(CameraOptions& camera, const Binding& /*seed*/) {
  Bindings all{{"image_size_x", integer, &camera.width},
               {"image_size_y", integer, &camera.height},
               {"fov", real, Angle{&camera.fov}}};
  if (camera.kind != CameraKind::rgb) return all;
  all.insert(all.end(), {{"gamma", real, &camera.gamma},
                         {"exposure_compensation", real, &camera.exposure_compensation}});
  return all;
}

Bindings bind(LidarOptions& lidar, const Binding& seed) {
  Bindings all{{"channels", integer, &lidar.channels},
               {"range", real, &lidar.range},
               {"points_per_second", integer, &lidar.points_per_second},
               {"rotation_frequency", real, &lidar.rotation_frequency},
               {"upper_fov", real, Angle{&lidar.upper_fov}},
               {"lower_fov", real, Angle{&lidar.lower_fov}},
               {"horizontal_fov", real, Angle{&lidar.horizontal_fov}}};
  if (lidar.semantic) return all;
  all.insert(all.end(), {{"atmosphere_attenuation_rate", real, &lidar.atmosphere_attenuation_rate},
                         {"dropoff_general_rate", real, &lidar.dropoff_general_rate},
                         {"dropoff_intensity_limit", real, &lidar.dropoff_intensity_limit},
                         {"dropoff_zero_intensity", real, &lidar.dropoff_zero_intensity},
                         {"noise_stddev", real, &lidar.noise_stddev},
                         seed});
  return all;
}

Bindings bind(RadarOptions& radar, const Binding& seed) {
  return {{"horizontal_fov", real, Angle{&radar.horizontal_fov}},
          {"vertical_fov", real, Angle{&radar.vertical_fov}},
          {"range", real, &radar.range},
          {"points_per_second", integer, &radar.points_per_second},
          seed};
}

Bindings bind(GnssOptions& gnss, const Binding& seed) {
  return {{"noise_lat_stddev", real, &gnss.stddev.x},
          {"noise_lon_stddev", real, &gnss.stddev.y},
          {"noise_alt_stddev", real, &gnss.stddev.z},
          {"noise_lat_bias", real, &gnss.bias.x},
          {"noise_lon_bias", real, &gnss.bias.y},
          {"noise_alt_bias", real, &gnss.bias.z},
          seed};
}

Bindings bind(ImuOptions& imu, const Binding& seed) {
  return {{"noise_accel_stddev_x", real, &imu.accel_stddev.x},
          {"noise_accel_stddev_y", real, &imu.accel_stddev.y},
          {"noise_accel_stddev_z", real, &imu.accel_stddev.z},
          {"noise_gyro_stddev_x", real, &imu.gyro_stddev.x},
          {"noise_gyro_stddev_y", real, &imu.gyro_stddev.y},
          {"noise_gyro_stddev_z", real, &imu.gyro_stddev.z},
          {"noise_gyro_bias_x", real, &imu.gyro_bias.x},
          {"noise_gyro_bias_y", real, &imu.gyro_bias.y},
          {"noise_gyro_bias_z", real, &imu.gyro_bias.z},
          seed};
}

Bindings bind(ObstacleOptions& obstacle, const Binding& /*seed*/) {
  return {{"distance", real, &obstacle.distance},
          {"hit_radius", real, &obstacle.hit_radius},
          {"only_dynamics", boolean, &obstacle.only_dynamics}};
}

Bindings bindings_of(SensorSpec& spec) {
  const Binding seed{"noise_seed", integer, &spec.noise_seed};
  Bindings all = std::visit([&](auto& options) { return attributes::bind(options, seed); }, spec.options);
  all.push_back({"sensor_tick", real, &spec.interval});
  return all;
}

std::string text_of(const Binding& binding) {
  // Twelve digits hide the rounding of degrees to radians and back.
  const auto decimal = [&](double value) {
    const std::string text = fmt::format("{:.12g}", value);
    return binding.type == real && text.find_first_of(".e") == std::string::npos ? text + ".0" : text;
  };
  return std::visit(Overloaded{[&](const double* value) { return decimal(*value); },
                               [&](Angle angle) { return decimal(to_degrees(*angle.radians)); },
                               [](const auto* value) { return fmt::format("{}", *value); }},
                    binding.field);
}

void assign(const Binding& binding, double value) {
  std::visit(Overloaded{[&](bool* field) { *field = value != 0; },
                        [&](int* field) { *field = static_cast<int>(value); },
                        [&](std::uint64_t* field) { *field = static_cast<std::int64_t>(value); },
                        [&](double* field) { *field = value; },
                        [&](Angle angle) { *angle.radians = from_degrees(value); }},
             binding.field);
}

// The attributes that have none.

/// An attribute that is accepted, so that CARLA's scripts run, but changes nothing.
struct Inert {
  std::string_view id;
  std::string_view value;
  AttributeType type = real;
};

constexpr auto of_lens = std::to_array<Inert>({
    {"lens_circle_falloff", "5.0"},
    {"lens_circle_multiplier", "0.0"},
    {"lens_k", "-1.0"},
    {"lens_kcube", "0.0"},
    {"lens_x_size", "0.08"},
    {"lens_y_size", "0.08"},
});

constexpr auto of_postprocessing = std::to_array<Inert>({
    {"enable_postprocess_effects", "true", boolean},
    {"exposure_min_bright", "10.0"},
    {"exposure_max_bright", "12.0"},
    {"exposure_speed_up", "3.0"},
    {"exposure_speed_down", "1.0"},
    {"calibration_constant", "16.0"},
    {"shutter_speed", "200.0"},
    {"iso", "100.0"},
    {"fstop", "1.4"},
    {"min_fstop", "1.2"},
    {"blade_count", "5", integer},
    {"focal_distance", "1000.0"},
    {"blur_amount", "1.0"},
    {"blur_radius", "0.0"},
    {"motion_blur_intensity", "0.45"},
    {"motion_blur_max_distortion", "0.35"},
    {"motion_blur_min_object_screen_size", "0.1"},
    {"lens_flare_intensity", "0.1"},
    {"bloom_intensity", "0.675"},
    {"slope", "0.88"},
    {"toe", "0.55"},
    {"shoulder", "0.26"},
    {"black_clip", "0.0"},
    {"white_clip", "0.04"},
    {"temp", "6500.0"},
    {"tint", "0.0"},
    {"chromatic_aberration_intensity", "0.0"},
    {"chromatic_aberration_offset", "0.0"},
});

SensorAttribute role_name_of(const SensorOptions& options) {
  if (std::holds_alternative<RadarOptions>(options) || std::holds_alternative<GnssOptions>(options) ||
      std::holds_alternative<ImuOptions>(options))
    return {"role_name", text, {"default"}};
  return {"role_name",
          text,
          {"front", "back", "left", "right", "front_left", "front_right", "back_left", "back_right"}};
}

SensorBlueprint blueprint_of(const Kind& kind) {
  SensorBlueprint blueprint{std::string(kind.id), {role_name_of(kind.defaults)}};
  const auto add = [&](std::string_view id, AttributeType type, std::string_view value) {
    blueprint.attributes.push_back({std::string(id), type, {std::string(value)}});
  };
  SensorSpec spec{.options = kind.defaults};
  for (const Binding& binding : bindings_of(spec)) add(binding.id, binding.type, text_of(binding));
  if (const auto* camera = std::get_if<CameraOptions>(&kind.defaults)) {
    for (const Inert& inert : of_lens) add(inert.id, inert.type, inert.value);
    if (camera->kind == CameraKind::rgb) {
      for (const Inert& inert : of_postprocessing) add(inert.id, inert.type, inert.value);
      blueprint.attributes.push_back({"exposure_mode", text, {"histogram", "manual"}});
    }
  }
  if (std::holds_alternative<ObstacleOptions>(kind.defaults)) add("debug_linetrace", boolean, "false");
  return blueprint;
}

// Parsing.

/// The position of the item with this id. Throws InputError, which starts with `lack`, if there is none.
template <class Item>
std::size_t position_of(const std::string& id, const std::vector<Item>& items, const std::string& lack) {
  const auto found = std::ranges::find(items, id, &Item::id);
  if (found != items.end()) return found - items.begin();
  std::vector<std::string> known(items.size());
  std::ranges::transform(items, known.begin(), &Item::id);
  throw InputError(fmt::format("{} \"{}\"{}", lack, id, near_suggestion(id, known)));
}

/// A number as itself, a truth value as 0 or 1, and a text as its position among the recommended values.
double value_of(const SensorBlueprint& blueprint, const SensorAttribute& attribute,
                const std::string& given) {
  const auto refusal = [&](std::string_view wanted) {
    return InputError(
        fmt::format("{}: {} must be {}, not \"{}\"", blueprint.id, attribute.id, wanted, given));
  };
  if (attribute.type == boolean || attribute.type == text) {
    const auto words =
        attribute.type == text ? attribute.recommended : std::vector<std::string>{"false", "true"};
    const auto word = std::ranges::find(words, lower_case(trimmed(given)));
    if (word == words.end()) throw refusal(listed(words));
    return static_cast<double>(word - words.begin());
  }
  const std::optional<double> number = parse_number(given);
  if (!number) throw refusal("a finite number");
  if (attribute.type == real) return *number;
  // A seed often comes from `random.getrandbits(32)`, so it may exceed an int.
  const double largest = attribute.id == "noise_seed" ? 0x1p53 : std::numeric_limits<int>::max();
  if (*number != std::floor(*number) || std::abs(*number) > largest)
    throw refusal(fmt::format("a whole number of at most {:.0f}", largest));
  return *number;
}

/// A name that is safe in a file's name and on a command line.
std::string name_from(std::string_view role_name) {
  constexpr std::size_t longest = 48;
  std::string name(role_name.substr(0, longest));
  const auto is_unsafe = [](char letter) {
    return (letter < 'a' || letter > 'z') && (letter < 'A' || letter > 'Z') && (letter < '0' || letter > '9');
  };
  std::ranges::replace_if(name, is_unsafe, '_');
  return name;
}

ParsedSensor parse_unchecked(const SensorDescription& description) {
  const std::size_t kind = position_of(description.blueprint, sensor_blueprints(), "there is no sensor");
  const SensorBlueprint& blueprint = sensor_blueprints()[kind];
  const SensorOptions& defaults = kinds()[kind].defaults;
  ParsedSensor parsed{.spec = {.name = std::string(type_name(defaults)), .options = defaults}};
  const Bindings bindings = bindings_of(parsed.spec);
  for (const auto& [id, given] : description.attributes) {
    if (id == "role_name") {
      if (!given.empty()) parsed.spec.name = name_from(given);
      continue;
    }
    const SensorAttribute& attribute =
        blueprint.attributes[position_of(id, blueprint.attributes, blueprint.id + " has no attribute")];
    const double value = value_of(blueprint, attribute, given);
    if (const auto binding = std::ranges::find(bindings, id, &Binding::id); binding != bindings.end()) {
      assign(*binding, value);
    } else if (value != value_of(blueprint, attribute, attribute.recommended.front())) {
      parsed.ignored.push_back(id);
    }
  }
  return parsed;
}

/// What `validate` says of the sensor; empty if it is valid.
std::string fault_of(const SensorSpec& spec, double step) {
  try {
    validate(spec, step);
    return {};
  } catch (const InputError& error) {
    return error.diagnostic().message;
  }
}

/// The attributes without which the sensor would not have this fault, each with its value. `validate` knows
/// them only by their names in a scenario.
std::vector<std::string> causes_of(const std::string& fault, const SensorDescription& description,
                                   double step) {
  std::vector<std::string> causes;
  for (const auto& [id, given] : description.attributes) {
    SensorDescription without = description;
    without.attributes.erase(id);
    if (id != "role_name" && fault_of(parse_unchecked(without).spec, step) != fault)
      causes.push_back(fmt::format("{}={}", id, given));
  }
  return causes;
}

}  // namespace
}  // namespace attributes

const std::vector<SensorBlueprint>& sensor_blueprints() {
  static const std::vector<SensorBlueprint> all = [] {
    std::vector<SensorBlueprint> blueprints(attributes::kinds().size());
    std::ranges::transform(attributes::kinds(), blueprints.begin(), attributes::blueprint_of);
    return blueprints;
  }();
  return all;
}

ParsedSensor parse_sensor(const SensorDescription& description, double step) {
  ParsedSensor parsed = attributes::parse_unchecked(description);
  const std::string fault = attributes::fault_of(parsed.spec, step);
  if (fault.empty()) return parsed;
  const std::vector<std::string> causes = attributes::causes_of(fault, description, step);
  throw InputError(fmt::format("{}{}: {}", description.blueprint,
                               causes.empty() ? "" : " with " + listed(causes, "and"), fault));
}

void check_sensor_attribute(const std::string& blueprint, const std::string& attribute,
                            const std::string& value) {
  attributes::parse_unchecked({blueprint, {{attribute, value}}});
}

SensorDescription describe_sensor(SensorSpec spec) {
  const auto type_of = [](const attributes::Kind& kind) { return type_name(kind.defaults); };
  const auto kind = std::ranges::find(attributes::kinds(), type_name(spec.options), type_of);
  SensorDescription description{std::string(kind->id), {{"role_name", spec.name}}};
  for (const attributes::Binding& binding : attributes::bindings_of(spec))
    description.attributes.emplace(binding.id, attributes::text_of(binding));
  return description;
}

Mount spring_arm_mount(const Mount& given, bool lifted) {
  constexpr double lift = 0.3;
  const Vec3 toward_parent = Vec3{} - given.position;
  const Mount arm{.position = given.position + Vec3{0, 0, lifted ? lift : 0},
                  .pitch = angle_of({length(toward_parent.xy()), toward_parent.z}),
                  .yaw = angle_of(toward_parent.xy())};
  const Mount turn{.pitch = given.pitch, .yaw = given.yaw, .roll = given.roll};
  return mount_of(transform_of(arm) * transform_of(turn));
}

}  // namespace roadtest
