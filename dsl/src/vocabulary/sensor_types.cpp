#include "vocabulary/sensor_types.hpp"

#include <algorithm>
#include <array>
#include <limits>

#include <fmt/core.h>

#include "roadtest/base/text.hpp"
#include "vocabulary/scalars.hpp"

// The options' ranges are those of the sensors' own `validate`, which sees them all together.
namespace roadtest::dsl {
namespace {

using SensorKeys = std::vector<SensorKey>;

/// A number in the unit that a scenario assumes, without the rounding error of a conversion.
Node sensor_number(double value, Dimension dimension) {
  return scalar(fmt::format("{:.12g}", dimension == Dimension::angle ? to_degrees(value) : value), {});
}

/// A key for the value that `field(spec)` refers to.
template <class Value, class Accessor>
SensorKey sensor_key(std::string_view name, Accessor field, const Decoder<Value>& decoder,
                     std::string_view help) {
  const auto store = [field](SensorSpec& spec, Value value) { field(spec) = value; };
  const auto write = [field, decoder](SensorSpec spec) {
    if constexpr (std::is_same_v<Value, double>) return sensor_number(field(spec), decoder.schema.dimension);
    return scalar(decoder.show(field(spec)), {});
  };
  return {key_with<SensorSpec>(name, store, decoder, help), write};
}

template <class Options, class Value>
SensorKey sensor_option(std::string_view name, Value Options::* member, const Decoder<Value>& decoder,
                        std::string_view help) {
  const auto field = [member](SensorSpec& spec) -> Value& { return std::get<Options>(spec.options).*member; };
  SensorKey option = sensor_key(name, field, decoder, help);
  option.key.field.default_text = decoder.show(Options{}.*member);
  return option;
}

SensorKey with_alias(SensorKey option, const char* alias) {
  option.key.field.aliases.emplace_back(alias);
  return option;
}

/// Decodes a number whose one unit may be left out.
Decoder<double> number_in(std::string_view unit) {
  const Decoder<double> plain = number(any_sign);
  return {plain.schema,
          [=](const Node& node, Context& context) {
            Node bare = node;
            const std::string text = lower_case(trimmed(node.text));
            if (text.ends_with(lower_case(unit))) bare.text = text.substr(0, text.size() - unit.size());
            if (!parse_number(bare.text))
              node.refuse(fmt::format("expected a number in {}, but found {}", unit, describe(node)));
            return plain.read(bare, context);
          },
          [=](double value) { return fmt::format("{:g} {}", value, unit); }};
}

Decoder<int> pixels_or_channels() { return integer<int>(1, std::numeric_limits<int>::max()); }

SensorKey sensor_position() {
  const Decoder<std::vector<double>> lengths = list_of(metres(any_sign));
  const auto read = [lengths](const Node& node, Context& context, SensorSpec& spec) {
    const std::vector<double> parts =
        node.is(Node::Kind::list) ? lengths.read(node, context) : std::vector<double>();
    if (parts.size() != 3) node.refuse("expected [forward, right, up], from the actor's origin");
    spec.mount.position = {parts[0], parts[1], parts[2]};
  };
  const auto write = [](const SensorSpec& spec) {
    Node list{.kind = Node::Kind::list};
    for (const double part : {spec.mount.position.x, spec.mount.position.y, spec.mount.position.z})
      list.items.push_back(sensor_number(part, Dimension::length));
    return list;
  };
  return {custom_key<SensorSpec>(
              "at", lengths.schema,
              "`[forward, right, up]` from the actor's origin. By default a camera is at the height of the "
              "roof and a radar or an obstacle sensor halfway up, each on the side that it faces. A lidar is "
              "0.8 m above the roof, and any other at the origin.",
              read),
          write};
}

SensorKeys mount_keys() {
  const auto turn = [](std::string_view name, double Mount::* member, std::string_view help) {
    const auto field = [member](SensorSpec& spec) -> double& { return spec.mount.*member; };
    return sensor_key(name, field, angle({.min = -360, .max = 360}), help);
  };
  const auto interval = [](SensorSpec& spec) -> double& { return spec.interval; };
  return {sensor_position(), turn("pitch", &Mount::pitch, "Positive looks up."),
          turn("yaw", &Mount::yaw, "Positive looks right."),
          turn("roll", &Mount::roll, "Positive lowers the right side."),
          sensor_key("sensor_tick", interval, duration(), "The time between readings. 0 is every tick.")};
}

SensorKey noise_seed_key() {
  const Decoder<std::uint64_t> seed{integer(0, 0).schema,
                                    [](const Node& node, Context& context) {
                                      if (!node.parameter.empty())
                                        context.integer_parameters.insert(node.parameter);
                                      return read_seed(node);
                                    },
                                    [](const std::uint64_t& value) { return std::to_string(value); }};
  const auto field = [](SensorSpec& spec) -> std::uint64_t& { return spec.noise_seed; };
  return sensor_key("noise_seed", field, seed, "Chooses other noise within the same case.");
}

SensorKeys camera_keys(CameraKind kind) {
  using O = CameraOptions;
  SensorKeys keys{
      with_alias(sensor_option("width", &O::width, pixels_or_channels(), "In pixels."), "image_size_x"),
      with_alias(sensor_option("height", &O::height, pixels_or_channels(), "In pixels."), "image_size_y"),
      sensor_option("fov", &O::fov, angle(), "The whole horizontal field of view."),
  };
  if (kind != CameraKind::rgb) return keys;
  keys.push_back(sensor_option("gamma", &O::gamma, number(any_sign), "Of the picture's encoding."));
  keys.push_back(sensor_option("exposure_compensation", &O::exposure_compensation, number(any_sign),
                               "In stops. Positive is brighter."));
  return keys;
}

SensorKeys lidar_keys(bool semantic) {
  using O = LidarOptions;
  const Decoder<double> any = number(any_sign);
  SensorKeys keys{
      sensor_option("channels", &O::channels, pixels_or_channels(), "The number of lasers."),
      sensor_option("range", &O::range, metres(any_sign), "How far a ray reaches."),
      sensor_option("points_per_second", &O::points_per_second, any, "The rays of all channels together."),
      sensor_option("rotation_frequency", &O::rotation_frequency, number_in("Hz"), "The sweeps in a second."),
      sensor_option("upper_fov", &O::upper_fov, angle(), "The elevation of the highest channel."),
      sensor_option("lower_fov", &O::lower_fov, angle(), "The elevation of the lowest channel."),
      sensor_option("horizontal_fov", &O::horizontal_fov, angle(), "The angle of one sweep."),
  };
  if (semantic) return keys;
  keys.insert(keys.end(), {sensor_option("atmosphere_attenuation_rate", &O::atmosphere_attenuation_rate, any,
                                         "The loss of intensity, per metre."),
                           sensor_option("dropoff_general_rate", &O::dropoff_general_rate, any,
                                         "The probability that a ray is skipped."),
                           sensor_option("dropoff_intensity_limit", &O::dropoff_intensity_limit, any,
                                         "The intensity above which no point is lost."),
                           sensor_option("dropoff_zero_intensity", &O::dropoff_zero_intensity, any,
                                         "The probability that a point of no intensity is lost."),
                           sensor_option("noise_stddev", &O::noise_stddev, metres(any_sign),
                                         "The standard deviation of a point along its ray."),
                           noise_seed_key()});
  return keys;
}

SensorKeys radar_keys() {
  using O = RadarOptions;
  return {
      sensor_option("horizontal_fov", &O::horizontal_fov, angle(), "The whole horizontal field of view."),
      sensor_option("vertical_fov", &O::vertical_fov, angle(), "The whole vertical field of view."),
      sensor_option("range", &O::range, metres(any_sign), "How far the rays reach along the radar's axis."),
      sensor_option("points_per_second", &O::points_per_second, number(any_sign), "The rays in a second."),
      noise_seed_key(),
  };
}

/// A key for one component of a vector of noise parameters.
template <class Options>
SensorKey noise_key(std::string_view name, Vec3 Options::* vector, double Vec3::* axis,
                    const Decoder<double>& decoder, std::string_view help) {
  const auto field = [=](SensorSpec& spec) -> double& {
    return std::get<Options>(spec.options).*vector.*axis;
  };
  SensorKey noise = sensor_key(name, field, decoder, help);
  noise.key.field.default_text = "0";
  return noise;
}

SensorKeys gnss_keys() {
  using O = GnssOptions;
  const Decoder<double> degrees = number_in("deg");
  const Decoder<double> height = metres(any_sign);
  const auto projections = choice<GeoProjection>(
      {{"0.9.16", GeoProjection::carla_0_9_16}, {"0.9.15", GeoProjection::carla_0_9_15}});
  return {
      noise_key("noise_lat_stddev", &O::stddev, &Vec3::x, degrees, "The latitude's deviation, in degrees."),
      noise_key("noise_lon_stddev", &O::stddev, &Vec3::y, degrees, "The longitude's deviation, in degrees."),
      noise_key("noise_alt_stddev", &O::stddev, &Vec3::z, height, "The altitude's deviation."),
      noise_key("noise_lat_bias", &O::bias, &Vec3::x, degrees, "The latitude's bias, in degrees."),
      noise_key("noise_lon_bias", &O::bias, &Vec3::y, degrees, "The longitude's bias, in degrees."),
      noise_key("noise_alt_bias", &O::bias, &Vec3::z, height, "The altitude's bias."),
      noise_seed_key(),
      sensor_option("projection", &O::projection, projections,
                    "The version of CARLA whose formula is used. Latitude grows with y in 0.9.16, and falls "
                    "in 0.9.15."),
  };
}

SensorKeys imu_keys() {
  using O = ImuOptions;
  SensorKeys keys;
  const auto add_axes = [&](std::string_view prefix, Vec3 O::* vector, const Decoder<double>& decoder,
                            std::string_view help) {
    for (const auto& [letter, axis] : {std::pair('x', &Vec3::x), {'y', &Vec3::y}, {'z', &Vec3::z}})
      keys.push_back(noise_key(fmt::format("{}_{}", prefix, letter), vector, axis, decoder, help));
  };
  add_axes("noise_accel_stddev", &O::accel_stddev, quantity(Dimension::acceleration, any_sign),
           "The accelerometer's deviation.");
  add_axes("noise_gyro_stddev", &O::gyro_stddev, number_in("rad/s"), "The gyroscope's deviation, in rad/s.");
  add_axes("noise_gyro_bias", &O::gyro_bias, number_in("rad/s"), "The gyroscope's bias, in rad/s.");
  keys.push_back(noise_seed_key());
  return keys;
}

SensorKeys obstacle_keys() {
  using O = ObstacleOptions;
  return {
      sensor_option("distance", &O::distance, metres(any_sign), "How far the sphere is swept."),
      sensor_option("hit_radius", &O::hit_radius, metres(any_sign), "The sphere's radius."),
      sensor_option("only_dynamics", &O::only_dynamics, flag(), "Whether the scenery is left out."),
  };
}

SensorType sensor_type(const SensorOptions& defaults, std::string_view help, const SensorKeys& own) {
  SensorType type{defaults, help, mount_keys()};
  type.keys.insert(type.keys.end(), own.begin(), own.end());
  return type;
}

SensorType camera_type(CameraKind kind, std::string_view help) {
  return sensor_type(CameraOptions{.kind = kind}, help, camera_keys(kind));
}

}  // namespace

std::span<const SensorType> sensor_types() {
  static const std::array types{
      camera_type(CameraKind::rgb, "A colour camera. It alone sees the weather."),
      camera_type(CameraKind::depth, "A camera whose pixels hold the distance along its axis."),
      camera_type(CameraKind::semantic, "A camera whose pixels hold the class of what they show."),
      camera_type(CameraKind::instance, "A camera whose pixels hold a class and an actor's id."),
      sensor_type(LidarOptions{}, "A spinning lidar, whose points have an intensity.", lidar_keys(false)),
      sensor_type(LidarOptions{.semantic = true},
                  "A lidar with no loss or noise, whose points have a class and an actor's id.",
                  lidar_keys(true)),
      sensor_type(RadarOptions{}, "Random rays in a cone, each with a distance and a relative speed.",
                  radar_keys()),
      sensor_type(GnssOptions{}, "Latitude, longitude and altitude.", gnss_keys()),
      sensor_type(ImuOptions{}, "An accelerometer, a gyroscope and a compass.", imu_keys()),
      sensor_type(ObstacleOptions{}, "The first thing that a sphere touches, swept along the sensor's axis.",
                  obstacle_keys()),
  };
  return types;
}

}  // namespace roadtest::dsl
