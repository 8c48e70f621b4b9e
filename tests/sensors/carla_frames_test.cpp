// Comparisons with frames from real CARLA servers. docs/fidelity.md has the method, and the figures that
// these tests record as properties.

#include <algorithm>
#include <cmath>
#include <fstream>
#include <stdexcept>
#include <vector>

#include <fmt/core.h>
#include <gtest/gtest.h>
#include <nlohmann/json.hpp>
#include <png.h>

#include "map_town.hpp"
#include "roadtest/geometry/angle.hpp"
#include "roadtest/map/opendrive.hpp"
#include "roadtest/sensors/camera.hpp"
#include "roadtest/sensors/scene_composer.hpp"
#include "roadtest/sensors/town_scene.hpp"
#include "support/files.hpp"

namespace roadtest::carla_frames_test {
namespace {

using nlohmann::json;

/// A grey image has its value in each of `r`, `g` and `b`.
Image read_png(const std::filesystem::path& file) {
  png_image png{.version = PNG_IMAGE_VERSION};
  if (png_image_begin_read_from_file(&png, file.c_str()) == 0) throw std::runtime_error(png.message);
  png.format = PNG_FORMAT_BGRA;
  Image image{static_cast<int>(png.width), static_cast<int>(png.height),
              std::vector<Pixel>(std::size_t{png.width} * png.height)};
  if (png_image_finish_read(&png, nullptr, image.pixels.data(), 0, nullptr) == 0)
    throw std::runtime_error(png.message);
  return image;
}

Vec3 vector_of(const json& list) { return {list[0], list[1], list[2]}; }

Image render(const Scene& scene, const json& camera, CameraKind kind) {
  const Mount mount{.position = {camera["x"], camera["y"], camera["z"]},
                    .pitch = from_degrees(camera["pitch"]),
                    .yaw = from_degrees(camera["yaw"]),
                    .roll = from_degrees(camera["roll"])};
  Image image;
  Camera({.kind = kind,
          .width = camera["width"],
          .height = camera["height"],
          .fov = from_degrees(camera["fov"])})
      .render(scene, transform_of(mount), image);
  return image;
}

enum class Class : std::uint8_t { road, sidewalk, car, other };

Class class_of_selma(Pixel pixel) {
  if (pixel.r == 6 || pixel.r == 7) return Class::road;
  if (pixel.r == 8) return Class::sidewalk;
  return pixel.r == 100 || pixel.r == 101 ? Class::car : Class::other;
}

Class class_of(Pixel pixel) {
  const auto tag = static_cast<Tag>(pixel.r);
  if (tag == Tag::road || tag == Tag::road_line) return Class::road;
  if (tag == Tag::sidewalk) return Class::sidewalk;
  return tag == Tag::car || tag == Tag::truck ? Class::car : Class::other;
}

/// SELMA's actors, each of which it gives by its box.
Frame frame_of(const json& actors) {
  Frame frame;
  for (const json& actor : actors) {
    const bool is_walker = actor["tag"] == 40;
    const Vec3 half_size = vector_of(actor["extent"]);
    const Vec3 centre{0, 0, is_walker ? 0 : half_size.z};
    const double yaw = from_degrees(actor["pitch_yaw_roll"][1]);
    frame.actor_info.push_back({.blueprint = actor["blueprint"],
                                .kind = is_walker ? ActorKind::walker : ActorKind::vehicle,
                                .half_size = half_size,
                                .box_centre = centre});
    frame.actors.push_back(
        {.pose = {vector_of(actor["box_centre"]) - centre, yaw}, .forward = direction(yaw), .present = true});
  }
  return frame;
}

struct Overlap {
  double both = 0;
  double either = 0;

  void add(bool real, bool ours) {
    both += real && ours ? 1 : 0;
    either += real || ours ? 1 : 0;
  }
  double iou() const { return both / either; }
};

struct Agreement {
  double road_depth_error = 0;  ///< The 99th percentile within 30 m, where both see the road.
  Overlap road;                 ///< Where the real frame has road or sidewalk.
  Overlap sidewalk;
  Overlap cars;  ///< Within 40 m.

  std::string text() const {
    return fmt::format("depth {:.2f} mm, road {:.3f}, sidewalk {:.3f}, cars {:.3f}", 1000 * road_depth_error,
                       road.iou(), sidewalk.iou(), cars.iou());
  }
};

Agreement compare(const Scene& scene, const json& camera, const Image& real_tags, const Image& real_depths) {
  const Image tags = render(scene, camera, CameraKind::semantic);
  const Image depths = render(scene, camera, CameraKind::depth);
  Agreement agreement;
  std::vector<double> errors;
  for (std::size_t i = 0; i < tags.pixels.size(); ++i) {
    const Class real = class_of_selma(real_tags.pixels.at(i));
    const Class ours = class_of(tags.pixels[i]);
    const double real_depth = depth_of(real_depths.pixels.at(i));
    const double depth = depth_of(depths.pixels[i]);
    agreement.cars.add(real == Class::car && real_depth < 40, ours == Class::car && depth < 40);
    if (real != Class::road && real != Class::sidewalk) continue;
    agreement.road.add(real == Class::road, ours == Class::road);
    agreement.sidewalk.add(real == Class::sidewalk, ours == Class::sidewalk);
    if (real == Class::road && ours == Class::road && real_depth < 30)
      errors.push_back(std::abs(depth - real_depth));
  }
  const std::size_t rank = errors.size() * 99 / 100;
  std::ranges::nth_element(errors, errors.begin() + static_cast<std::ptrdiff_t>(rank));
  agreement.road_depth_error = errors.at(rank);
  return agreement;
}

using ReferenceFrames = test::NeedsReferenceData;

TEST_F(ReferenceFrames, SoakTown01HasCarlasDepthRoadSidewalkAndCars) {
  const std::filesystem::path folder = test::reference_dir() / "sensors/town01_selma";
  const json sample = json::parse(std::ifstream(folder / "scene.json"));
  const MapTown town(load_opendrive(test::reference_dir() / "maps/carla/Town01.xodr"));
  SceneComposer composer(town);
  const Frame frame = frame_of(sample["actors"]);
  for (const auto& [side, camera] : sample["cameras"].items()) {
    const Image tags = read_png(folder / fmt::format("semantic_{}.png", side));
    const Image depths = read_png(folder / fmt::format("depth_{}.png", side));
    for (const bool has_scenery : {false, true}) {
      AppearanceState appearance;
      appearance.apply({.what = ScenerySet{has_scenery}});
      const Agreement empty = compare(composer.compose({}, appearance), camera, tags, depths);
      const Agreement full = compare(composer.compose(frame, appearance), camera, tags, depths);
      const std::string view = side + (has_scenery ? "_with_scenery" : "");
      RecordProperty(view, empty.text());
      RecordProperty(view + "_with_actors", full.text());
      for (const Agreement& agreement : {empty, full}) {
        EXPECT_LT(agreement.road_depth_error, 0.002) << view;
        EXPECT_GT(agreement.road.iou(), 0.93) << view;
        EXPECT_GT(agreement.sidewalk.iou(), 0.85) << view;
      }
      EXPECT_GT(full.cars.iou(), 0.5) << view;
    }
  }
}

TEST_F(ReferenceFrames, SoakTown04sLaneEdgeFallsOnOurLine) {
  const std::filesystem::path folder = test::reference_dir() / "sensors/town04_lanes";
  const json camera = json::parse(std::ifstream(folder / "scene.json"))["camera"];
  const TownScene town(load_opendrive(test::reference_dir() / "maps/carla/Town04.xodr"));
  const Image tags = render({.layers = {&town.roads()}}, camera, CameraKind::semantic);

  // The sample's own matrix projects the points, so that our transforms have no part in where they fall.
  std::ifstream matrix(folder / "world_to_camera.txt");
  std::array<std::pair<Vec3, double>, 3> rows;
  for (auto& [axis, offset] : rows) matrix >> axis.x >> axis.y >> axis.z >> offset;
  const double focal_length = tags.width / (2 * std::tan(from_degrees(camera["fov"]) / 2));

  std::ifstream boundary(folder / "boundary.txt");
  int seen = 0;
  int on_line = 0;
  double furthest = 0;
  for (Vec3 left, right; boundary >> left.x >> left.y >> left.z >> right.x >> right.y >> right.z;) {
    const auto along = [&](std::size_t row) { return dot(rows[row].first, right) + rows[row].second; };
    const double pixel_size = along(2) / focal_length;
    const auto x = static_cast<int>(std::floor(tags.width / 2.0 + along(0) / pixel_size));
    const auto y = static_cast<int>(std::floor(tags.height / 2.0 + along(1) / pixel_size));
    if (pixel_size <= 0 || x < 0 || x >= tags.width || y < 0 || y >= tags.height) continue;
    int gap = tags.width;
    for (int other = 0; other < tags.width; ++other) {
      if (static_cast<Tag>(tags.at(other, y).r) == Tag::road_line) gap = std::min(gap, std::abs(other - x));
    }
    ++seen;
    on_line += gap == 0 ? 1 : 0;
    furthest = std::max(furthest, gap * pixel_size);
  }
  RecordProperty("edge",
                 fmt::format("{} of {} on the line, the furthest {:.2f} m from it", on_line, seen, furthest));
  EXPECT_GT(seen, 50);
  EXPECT_LT(furthest, 0.17);  // The points themselves are up to this far from the map's lane.
}

}  // namespace
}  // namespace roadtest::carla_frames_test
