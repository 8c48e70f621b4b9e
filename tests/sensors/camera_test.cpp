#include <cmath>

#include <gtest/gtest.h>

#include "roadtest/base/random.hpp"
#include "yard.hpp"

namespace roadtest::camera_test {
namespace {

using namespace yard;

constexpr CameraOptions depth{.kind = CameraKind::depth, .width = 64, .height = 48};
constexpr CameraOptions semantic{.kind = CameraKind::semantic, .width = 64, .height = 48};
constexpr double focal_length = 32;

Tag tag_at(const Image& image, int x, int y) { return static_cast<Tag>(image.at(x, y).r); }

std::ptrdiff_t count_of(const Image& image, Tag tag) {
  return std::ranges::count(image.pixels, static_cast<std::uint8_t>(tag), &Pixel::r);
}

TEST(Camera, DepthIsPlanarAndTakenAtPixelCentres) {
  for (const Vec3 centre : {Vec3{}, Vec3{600'000, 5'400'000, 350}}) {
    MeshBuilder builder;
    add_ground(builder, asphalt, centre);
    const StaticLayer layer(builder.chunks());
    const Image image =
        picture({.layers = {&layer}}, depth, {.position = centre + Vec3{0, 0, 1.5}, .yaw = 0.3});
    for (int y = 0; y < 48; ++y) {
      const double expected = y < 24 ? far_plane : 1.5 * focal_length / (y + 0.5 - 24);
      for (int x = 0; x < 64; x += 9) EXPECT_NEAR(depth_of(image.at(x, y)), expected, 1e-4) << x << ", " << y;
    }
  }
}

TEST(Camera, WhatIsBeyondTheFarPlaneIsSky) {
  MeshBuilder builder;
  builder.box({.centre = {1011, 0, 0}, .half_size = {10, 500, 500}}, facade);
  const StaticLayer layer(builder.chunks());
  EXPECT_EQ(count_of(picture({.layers = {&layer}}, semantic, {}), Tag::sky), 64 * 48);
  EXPECT_EQ(tag_at(picture({.layers = {&layer}}, semantic, {.position = {2, 0, 0}}), 32, 24), Tag::building);
  EXPECT_EQ(picture({}, depth, {}).at(0, 0), (Pixel{255, 255, 255, 255}));
}

TEST(Camera, ABoxCoversThePixelsOfItsProjection) {
  const Street street;
  const Image image = picture(street.scene, {.kind = CameraKind::instance, .width = 64, .height = 48},
                              {.position = {4, 2, 0.75}});
  // The car's rear is 8 m away, 2 m wide and 1.5 m high: 8 by 6 pixels.
  EXPECT_EQ(count_of(image, Tag::car), 8 * 6);
  EXPECT_EQ(image.at(28, 21), (Pixel{.b = 0x12, .g = 0x34, .r = 14}));
  EXPECT_EQ(image.at(0, 47), (Pixel{.r = 1}));
}

TEST(Camera, SeesOutOfASolid) {
  const Street street;
  EXPECT_EQ(count_of(picture(street.scene, semantic, {.position = {14, 2, 1}}), Tag::car), 0);
}

TEST(Camera, AMarkingChangesTheTagButNotTheDepth) {
  const auto street_with_line_at = [](double height) {
    MeshBuilder builder;
    add_ground(builder);
    builder.quad({-9, -1, height}, {90, -1, height}, {90, 1, height}, {-9, 1, height}, {0, 0, 1}, line);
    return builder.chunks();
  };
  const Mount mount{.position = {0, 0, 1.5}};
  for (const double height : {-0.02, 0.0, 0.02}) {
    const StaticLayer layer(street_with_line_at(height));
    EXPECT_EQ(tag_at(picture({.layers = {&layer}}, semantic, mount), 32, 40), Tag::road_line) << height;
    EXPECT_NEAR(depth_of(picture({.layers = {&layer}}, depth, mount).at(32, 40)), 1.5 * focal_length / 16.5,
                1e-4);
  }
  const StaticLayer under_a_bridge(street_with_line_at(-0.1));
  EXPECT_EQ(count_of(picture({.layers = {&under_a_bridge}}, semantic, mount), Tag::road_line), 0);
}

TEST(Camera, LeavesNoCrackBetweenTrianglesOrMeshes) {
  MeshBuilder builder;
  for (int x = -12; x < 12; ++x) {
    for (int y = -12; y < 12; ++y) {
      const Vec3 corner{1.0 * x, 1.0 * y, 0};
      builder.quad(corner, corner + Vec3{1, 0, 0}, corner + Vec3{1, 1, 0}, corner + Vec3{0, 1, 0}, {0, 0, 1},
                   asphalt);
    }
  }
  const StaticLayer layer(builder.chunks());
  ASSERT_GT(layer.meshes().size(), 8U);
  const CameraOptions odd{.kind = CameraKind::semantic, .width = 33, .height = 33};
  // From this height every other pixel's centre lies on an edge.
  EXPECT_EQ(
      count_of(picture({.layers = {&layer}}, odd, {.position = {0, 0, 8.25}, .pitch = -pi / 2}), Tag::sky),
      0);
  Random random = Random::stream(1, "views");
  for (int view = 0; view < 20; ++view) {
    const Mount mount{{random.uniform(-1, 1), random.uniform(-1, 1), random.uniform(0.01, 3)},
                      random.uniform(-pi / 2, -1.35),
                      random.uniform(-pi, pi),
                      random.uniform(-pi, pi)};
    EXPECT_EQ(count_of(picture({.layers = {&layer}}, odd, mount), Tag::sky), 0) << view;
  }
}

TEST(Camera, TakesTheSmallestImagesAndTheWidestAngles) {
  const Street street;
  const Mount mount{.position = {0, 0, 2}, .pitch = -0.3};
  for (const double fov : {0.01, 179.99}) {
    for (const int side : {1, 3}) {
      const auto middle = [&](CameraKind kind) {
        return picture(street.scene, {kind, side, side, from_degrees(fov)}, mount).at(side / 2, side / 2);
      };
      EXPECT_NEAR(depth_of(middle(CameraKind::depth)), 2 / std::sin(0.3), 0.01) << fov << ", " << side;
      EXPECT_GT(middle(CameraKind::rgb).g, 50);
    }
  }
}

}  // namespace
}  // namespace roadtest::camera_test
