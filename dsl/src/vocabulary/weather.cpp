#include "roadtest/model/weather.hpp"

#include <vector>

#include <fmt/core.h>

#include "vocabulary/definitions.hpp"
#include "vocabulary/scalars.hpp"

namespace roadtest::dsl {
namespace {

/// Decodes one of CARLA's shares, from 0 to 100. Both `40` and `40 %` give 40.
Decoder<double> percentage() {
  const Decoder<double> plain = number({.min = 0, .max = 100});
  return {plain.schema,
          [plain](const Node& node, Context& context) {
            if (unit_of(node.text) != "%") return plain.read(node, context);
            return plain.read(scalar(fmt::format("{}", number_of(node.text)), node.origin), context);
          },
          plain.show};
}

Decoder<Weather> weather_preset() {
  std::vector<Option<Weather>> options;
  // The fields of `Default` are -1, on which no others could be set.
  for (const auto& [name, weather] : weather_presets())
    options.push_back({name, name == "Default" ? default_weather() : weather});
  return choice(options);
}

Key<SetWeather> weather_field(std::string_view name, double Weather::* member, const Decoder<double>& decoder,
                              std::string_view help) {
  const auto store = [member](SetWeather& change, double value) {
    change.fields.emplace_back(member, value);
  };
  return key_with<SetWeather>(name, store, decoder, help).by_default(decoder.show(default_weather().*member));
}

SetWeather read_weather_change(const Node& node, Context& context);

const Keys<SetWeather>& weather_keys() {
  const auto degrees = [](double most) { return quantity(Dimension::angle, {.min = -most, .max = most}); };
  // Under `extends`, the preset is the old weather, which a parameter may give as a mapping.
  const auto start_from = [](const Node& node, Context& context, SetWeather& change) {
    change = read_weather_change(node, context);
  };
  static const Keys<SetWeather> keys{
      custom_key<SetWeather>("preset", weather_preset().schema,
                             "The preset that has the fields which are not named. With none, `set_weather` "
                             "leaves those fields as they are.",
                             start_from)
          .by_default("ClearNoon"),
      weather_field("cloudiness", &Weather::cloudiness, percentage(), "The cloud cover, from 0 to 100."),
      weather_field("precipitation", &Weather::precipitation, percentage(), "The rain, from 0 to 100."),
      weather_field("precipitation_deposits", &Weather::precipitation_deposits, percentage(),
                    "The puddles, from 0 to 100."),
      weather_field("wind_intensity", &Weather::wind_intensity, percentage(), "The wind, from 0 to 100."),
      weather_field("sun_azimuth_angle", &Weather::sun_azimuth_angle, degrees(360),
                    "The yaw at which the sun is seen."),
      weather_field("sun_altitude_angle", &Weather::sun_altitude_angle, degrees(90),
                    "The sun's height above the horizon, from -90 at midnight to 90."),
      weather_field("fog_density", &Weather::fog_density, percentage(), "The fog, from 0 to 100."),
      weather_field("fog_distance", &Weather::fog_distance, metres(),
                    "How far from the camera the fog starts."),
      weather_field("fog_falloff", &Weather::fog_falloff, number(), "How quickly the fog thins with height."),
      weather_field("wetness", &Weather::wetness, percentage(), "How wet the surfaces are, from 0 to 100."),
      weather_field("scattering_intensity", &Weather::scattering_intensity, number(),
                    "How much the sun lights the fog."),
      weather_field("mie_scattering_scale", &Weather::mie_scattering_scale, number(),
                    "The glow round the sun."),
      weather_field("rayleigh_scattering_scale", &Weather::rayleigh_scattering_scale, number(),
                    "The blue of the sky."),
      weather_field("dust_storm", &Weather::dust_storm, percentage(), "The dust, from 0 to 100."),
  };
  return keys;
}

SetWeather read_weather_change(const Node& node, Context& context) {
  static const Decoder<Weather> preset = weather_preset();
  if (node.is(Node::Kind::scalar)) return {.preset = preset.read(node, context)};
  if (node.is(Node::Kind::mapping)) return weather_keys().read(node, context);
  node.refuse(fmt::format("expected a preset such as ClearNoon, or the weather's fields, but found {}{}",
                          describe(node),
                          node.items.empty() ? "" : "; to try several, put the list under \"params\""));
}

}  // namespace

Decoder<SetWeather> weather_change() { return {named("weather"), read_weather_change}; }

Decoder<Weather> weather() {
  return {named("weather"), [](const Node& node, Context& context) {
            const SetWeather change = read_weather_change(node, context);
            Weather result = change.preset.value_or(default_weather());
            for (const auto& [field, value] : change.fields) result.*field = value;
            return result;
          }};
}

const SchemaDefinition& weather_definition() {
  static const SchemaDefinition definition{
      .name = "weather",
      .help =
          "The name of one of CARLA's presets, or CARLA's fields. It changes what `rgb` cameras see, and "
          "nothing else.",
      .variants = {{"", either(weather_preset().schema, weather_keys().schema()), ""}}};
  return definition;
}

}  // namespace roadtest::dsl
