#include "roadtest/model/weather.hpp"

#include <fstream>

#include <nlohmann/json.hpp>

#include "roadtest/model/appearance.hpp"
#include "roadtest/runner/scenario.hpp"
#include "scenarios.hpp"
#include "support/files.hpp"

namespace roadtest::test::weather_presets_and_changes {
namespace {

Weather after(const WeatherSet& change) { return changed(default_weather(), change); }

TEST(WeatherChange, LeavesWhatItDoesNotName) {
  EXPECT_EQ(changed(find_weather("WetNight"), {}), find_weather("WetNight"));
  Weather cloudy = default_weather();
  cloudy.cloudiness = 75;
  EXPECT_EQ(after({.cloud_cover = 0.75}), cloudy);
}

// North is -y, so east is a yaw of 0, and south one of 90 degrees.
TEST(WeatherChange, TheSunRisesInTheEastAndStandsInTheSouthAtNoon) {
  EXPECT_NEAR(after({.hour = 6}).sun_azimuth_angle, 0, 1e-9);
  EXPECT_NEAR(after({.hour = 6}).sun_altitude_angle, 0, 1e-9);
  EXPECT_NEAR(after({.hour = 12}).sun_azimuth_angle, 90, 1e-9);
  EXPECT_NEAR(after({.hour = 12}).sun_altitude_angle, 45, 1e-9);
  // sin(altitude) = cos(latitude) cos(hour angle), and both are 45 degrees.
  EXPECT_NEAR(after({.hour = 15}).sun_altitude_angle, 30, 1e-9);
  EXPECT_NEAR(after({.hour = 0}).sun_altitude_angle, -45, 1e-9);
}

TEST(WeatherChange, AStatedSunComesBeforeTheTimeOfDay) {
  const Weather weather = after({.hour = 0, .sun_azimuth = pi, .sun_elevation = pi / 6});
  EXPECT_NEAR(weather.sun_azimuth_angle, 90, 1e-9);
  EXPECT_NEAR(weather.sun_altitude_angle, 30, 1e-9);
}

TEST(WeatherChange, RainFogAndWetnessStayInCarlasRanges) {
  EXPECT_EQ(after({.precipitation = Precipitation::rain, .precipitation_rate = 5}).precipitation, 25);
  EXPECT_EQ(after({.precipitation = Precipitation::rain, .precipitation_rate = 500}).precipitation, 100);
  EXPECT_EQ(
      changed(find_weather("HardRainNoon"), {.precipitation = Precipitation::dry, .precipitation_rate = 5})
          .precipitation,
      0);
  EXPECT_EQ(after({.visual_range = 4 * visual_range_in_densest_fog}).fog_density, 50);
  for (const double range : {1.0, 0.0, -1.0}) EXPECT_EQ(after({.visual_range = range}).fog_density, 100);
  EXPECT_EQ(after({.wetness = 0.25}).precipitation_deposits, 0);
  EXPECT_EQ(after({.wetness = 1}).precipitation_deposits, 100);
  EXPECT_EQ(after({.wetness = 1}).wetness, 100);
}

using ReferenceWeather = NeedsReferenceData;

TEST_F(ReferenceWeather, EachPresetHasCarlasFieldsUnderCarlasNames) {
  const auto carla = nlohmann::json::parse(std::ifstream(reference_dir() / "sensors/weather_presets.json"));
  TownCache towns;
  const auto decoded = [&](const nlohmann::json& fields) {
    const std::string text = "{map: town, expect: [always: time >= 0], weather: " + fields.dump() + "}";
    return parse_cases(text, "case.yaml", towns).at(0).build().weather;
  };
  EXPECT_EQ(decoded(carla["constructor_defaults"]), Weather{});
  EXPECT_EQ(weather_presets().size(), carla["presets"].size());
  for (const auto& [name, fields] : carla["presets"].items()) {
    if (name != "Default") {
      EXPECT_EQ(decoded(fields), find_weather(name)) << name;
    }
  }
  EXPECT_EQ(find_weather("Default").cloudiness, carla["presets"]["Default"]["cloudiness"].get<double>());
  for (std::size_t id = 0; id < carla["ids"].size(); ++id)
    EXPECT_EQ(weather_presets()[id].name, carla["ids"][id].get<std::string>());
}

}  // namespace
}  // namespace roadtest::test::weather_presets_and_changes
