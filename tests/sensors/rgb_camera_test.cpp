#include <cmath>
#include <set>

#include <gtest/gtest.h>

#include "roadtest/base/digest.hpp"
#include "roadtest/model/appearance_state.hpp"
#include "yard.hpp"

namespace roadtest::rgb_camera_test {
namespace {

using namespace yard;

constexpr CameraOptions small{.width = 70, .height = 40};
constexpr Mount driver{.position = {0, 0, 1.5}};

/// Straight down from 20 m, a pixel is half a metre. x points up the image, and y to the right.
struct PlanView {
  Image image;

  explicit PlanView(const Scene& scene, Vec3 centre = {})
      : image(picture(scene, {.width = 80, .height = 80},
                      {.position = centre + Vec3{0, 0, 20}, .pitch = -pi / 2})) {}
  int brightness(double x, double y) const {
    return image.at(40 + static_cast<int>(2 * y), 40 - static_cast<int>(2 * x)).g;
  }
};

std::vector<Mesh> plain_ground(Vec3 centre = {}) {
  MeshBuilder builder;
  add_ground(builder, {Tag::road, Material::matte, {128, 128, 128}}, centre);
  return builder.chunks();
}

double mean_brightness(const Image& image) {
  double sum = 0;
  for (const Pixel pixel : image.pixels) sum += pixel.g;
  return sum / static_cast<double>(image.pixels.size());
}

Weather as_shown(const Weather& weather) {
  AppearanceState appearance;
  appearance.apply({.what = weather});
  return appearance.weather();
}

std::string digest_of(const Image& image) {
  return roadtest::digest_of(
      {reinterpret_cast<const char*>(image.pixels.data()), image.pixels.size() * sizeof(Pixel)});
}

TEST(RgbCamera, AShadowFallsAwayFromTheSunAsFarAsItsAltitudeSays) {
  for (const Vec3 centre : {Vec3{}, Vec3{-600'000, 5'400'000, 350}}) {
    MeshBuilder builder;
    builder.box({.centre = centre + Vec3{0, 0, 2}, .half_size = {1, 1, 2}}, facade);
    const Mesh tower = builder.mesh();
    const StaticLayer ground(plain_ground(centre));
    const StaticLayer town(builder.chunks());
    for (Scene scene :
         {Scene{.layers = {&ground, &town}}, Scene{.layers = {&ground}, .instances = {{.mesh = &tower}}}}) {
      scene.weather.sun_azimuth_angle = 90;
      scene.weather.sun_altitude_angle = to_degrees(std::atan(4.0 / 9));  // So the shadow ends at y = -10.
      const PlanView view(scene, centre);
      const int lit = view.brightness(0, 8);
      EXPECT_LT(view.brightness(0, -4), lit - 15);
      EXPECT_LT(view.brightness(0, -9), lit - 15);
      EXPECT_NEAR(view.brightness(0, -11.5), lit, 5);
      EXPECT_NEAR(view.brightness(3, -6), lit, 5);
    }
  }
}

TEST(RgbCamera, AtNightOnlyLampsLightTheGround) {
  const StaticLayer ground(plain_ground(), {{-12, -12, 7}});
  const Mesh car = car_mesh();
  Scene scene{.layers = {&ground},
              .instances = {{.mesh = &car, .transform = {.position = {-5, 10, 0}}}},
              .weather = find_weather("ClearNight")};
  const PlanView unlit(scene);
  EXPECT_LT(unlit.brightness(5, 10), 30);
  EXPECT_GT(unlit.brightness(-12, -12), 90);
  scene.instances[0].lit = mask_of(Lamp::head);
  const PlanView lit(scene);
  EXPECT_GT(lit.brightness(5, 10), 90);
  EXPECT_LT(lit.brightness(-12, 10), 30);
}

TEST(RgbCamera, FogHidesWhatIsBeyondItsVisualRange) {
  const auto contrast_at = [](double metres, double fog_density) {
    const auto brightness = [&](std::uint8_t grey) {
      MeshBuilder builder;
      builder.box({.centre = {metres + 1, 0, 0}, .half_size = {1, 99, 99}},
                  {Tag::wall, Material::matte, {grey, grey, grey}});
      const StaticLayer layer(builder.chunks());
      Scene scene{.layers = {&layer}};
      scene.weather.fog_density = fog_density;
      return mean_brightness(picture(scene, {.width = 4, .height = 4, .fov = 0.1}, {}));
    };
    return brightness(255) - brightness(0);
  };
  EXPECT_GT(contrast_at(2 * visual_range_in_densest_fog, 0), 100);
  EXPECT_GT(contrast_at(0.1 * visual_range_in_densest_fog, 100), 30);
  EXPECT_LT(contrast_at(2 * visual_range_in_densest_fog, 100), 2);
}

TEST(RgbCamera, EachFieldOfTheWeatherChangesThePictureAndNoOtherCamera) {
  Street street;
  Weather base = find_weather("SoftRainSunset");
  base.fog_density = 40;
  street.scene.weather = base;
  const CameraOptions depth{.kind = CameraKind::depth, .width = 20, .height = 10};
  const CameraOptions rgb{.width = 20, .height = 10};
  const Image before = picture(street.scene, rgb, driver);
  const Image depth_before = picture(street.scene, depth, driver);
  int index = 0;
  for (const auto field :
       {&Weather::cloudiness, &Weather::precipitation, &Weather::precipitation_deposits,
        &Weather::wind_intensity, &Weather::sun_azimuth_angle, &Weather::sun_altitude_angle,
        &Weather::fog_density, &Weather::fog_distance, &Weather::fog_falloff, &Weather::wetness,
        &Weather::scattering_intensity, &Weather::mie_scattering_scale, &Weather::rayleigh_scattering_scale,
        &Weather::dust_storm}) {
    street.scene.weather = base;
    street.scene.weather.*field += 55;
    EXPECT_NE(picture(street.scene, rgb, driver), before) << index;
    EXPECT_EQ(picture(street.scene, depth, driver), depth_before) << index;
    ++index;
  }
}

TEST(RgbCamera, EachPresetLooksDifferentButForTheDefaultSoak) {
  Street street;
  std::set<std::string> pictures;
  for (const WeatherPreset& preset : weather_presets()) {
    street.scene.weather = as_shown(preset.weather);
    const Image image = picture(street.scene, small, driver);
    pictures.insert(digest_of(image));
    EXPECT_EQ(mean_brightness(image) < 70, preset.name.ends_with("Night")) << preset.name;
  }
  EXPECT_EQ(pictures.size(), weather_presets().size() - 1);
}

TEST(RgbCamera, AFieldThatIsSetOnTheDefaultPresetLeavesItsDaylight) {
  Weather cloudy = find_weather("Default");
  Weather expected = find_weather("ClearNoon");
  cloudy.cloudiness = expected.cloudiness = 10;
  EXPECT_EQ(as_shown(cloudy), expected);
  expected.sun_altitude_angle = -1;
  EXPECT_EQ(as_shown(expected), expected);
}

TEST(RgbCamera, LargeScatteringAndFalloffStillShow) {
  Street street;
  for (const auto field : {&Weather::fog_falloff, &Weather::scattering_intensity,
                           &Weather::mie_scattering_scale, &Weather::rayleigh_scattering_scale}) {
    street.scene.weather = default_weather();
    street.scene.weather.fog_density = 50;
    street.scene.weather.*field = 5;
    const Image before = picture(street.scene, {.width = 30, .height = 30}, driver);
    street.scene.weather.*field = 10;
    EXPECT_NE(picture(street.scene, {.width = 30, .height = 30}, driver), before);
  }
}

TEST(RgbCamera, AbsurdWeatherStillGivesAPicture) {
  Street street;
  for (const double value : {-1e300, 1e300}) {
    street.scene.weather = {value, value, value, value, value, value, value,
                            value, value, value, value, value, value, value};
    street.scene.time = value;
    EXPECT_GT(mean_brightness(picture(street.scene, small, driver)), 0);
  }
}

TEST(RgbCamera, ExposureAndGammaBrighten) {
  const Street street;
  const Image plain = picture(street.scene, small, driver);
  EXPECT_GT(
      mean_brightness(picture(street.scene, {.width = 70, .height = 40, .exposure_compensation = 1}, driver)),
      mean_brightness(plain) + 15);
  const Image linear = picture(street.scene, {.width = 70, .height = 40, .gamma = 1}, driver);
  EXPECT_NEAR(linear.at(30, 35).g, 255 * std::pow(plain.at(30, 35).g / 255.0, 2.2), 0.51);
}

TEST(RgbCamera, APictureDoesNotDependOnThoseBeforeIt) {
  Street street;
  Camera camera(small);
  Image image;
  for (int step = 0; step < 8; ++step) {
    street.scene.weather = find_weather(step == 5 ? "WetNight" : step == 6 ? "WetSunset" : "SoftRainNoon");
    street.scene.instances[0].transform.position.x = 14 + 7 * step;
    const Mount mount{.position = {step == 3 ? 128.0 : 9.0 * step, 0, 1.5}, .yaw = step > 3 ? pi : 0};
    camera.render(street.scene, transform_of(mount), image);
    EXPECT_EQ(image, picture(street.scene, small, mount)) << step;
  }
}

/// CI runs this with GCC's vectorised loops and with Clang's scalar ones.
TEST(RgbCamera, GivesTheSameBytesWithEveryCompilerAndVectorWidth) {
  Street street;
  street.scene.instances[0].lit = mask_of(Lamp::head);
  street.scene.time = 12.35;
  for (const auto& [preset, pinned] : {std::pair("ClearNoon", "190fc6ec9bf01913"),
                                       {"HardRainSunset", "ee27ec2f99d71f30"},
                                       {"WetNight", "dc20551f6eca25e2"}}) {
    street.scene.weather = find_weather(preset);
    for (const VectorWidth vectors : {VectorWidth::baseline, VectorWidth::widest})
      EXPECT_EQ(digest_of(picture(street.scene, small, {{0, 0, 1.5}, -0.1, 0.2, 0.05}, vectors)), pinned)
          << preset;
  }
}

}  // namespace
}  // namespace roadtest::rgb_camera_test
