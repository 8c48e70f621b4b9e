#include <gtest/gtest.h>

#include "map_town.hpp"
#include "roadtest/geometry/angle.hpp"
#include "roadtest/sensors/camera.hpp"
#include "roadtest/sensors/ray_caster.hpp"
#include "roadtest/sensors/scene_composer.hpp"
#include "town_checks.hpp"

namespace roadtest::furniture_test {
namespace {

using namespace town_checks;

bool is_red(Pixel pixel) { return pixel.r > 1.5 * pixel.g && pixel.r > 1.5 * pixel.b; }
bool is_yellow(Pixel pixel) { return pixel.r > pixel.g && pixel.g > 1.5 * pixel.b; }
bool is_green(Pixel pixel) { return pixel.g > 1.3 * pixel.r && pixel.g > 1.2 * pixel.b; }

/// A forward camera's place in a car on the line's lane, or on one that leads to it.
Transform eye_before(const Map& map, const SignalLine& line, double metres) {
  const std::vector<Waypoint> before = map.previous(line.at, metres);
  Pose pose = before.empty() ? Pose{line.centre - with_z(line.forward * metres, 0), angle_of(line.forward)}
                             : map.pose(before.front());
  pose.position.z += 1.5;
  return transform_of(pose);
}

/// A town with its scenery, and an RGB and a semantic camera with the same view.
class Viewer {
 public:
  Viewer(const Map& map, CameraOptions options)
      : town_(map),
        composer_(town_),
        rgb_(options),
        semantic_({CameraKind::semantic, options.width, options.height, options.fov}) {
    frame_.lights.assign(map.signals().size(), LightState::off);
  }

  Image picture(const Transform& eye) { return render(rgb_, eye); }

  /// The pixels that get brighter when only this light is switched on.
  std::vector<Pixel> lit_pixels(const Transform& eye, const Image& dark, SignalId light, LightState state) {
    frame_.lights[index_of(light)] = state;
    const Image lit = picture(eye);
    frame_.lights[index_of(light)] = LightState::off;
    std::vector<Pixel> pixels;
    for (std::size_t i = 0; i < lit.pixels.size(); ++i) {
      if (lit.pixels[i].r + lit.pixels[i].g > dark.pixels[i].r + dark.pixels[i].g + 60)
        pixels.push_back(lit.pixels[i]);
    }
    return pixels;
  }

  struct SignView {
    std::vector<Pixel> pixels;
    Bounds bounds;

    double share(bool (*test)(Pixel)) const {
      return static_cast<double>(std::ranges::count_if(pixels, test)) / static_cast<double>(pixels.size());
    }
    /// The share of its bounding rectangle that the sign covers.
    double fill() const {
      const Vec2 size = bounds.high - bounds.low + Vec2{1, 1};
      return static_cast<double>(pixels.size()) / (size.x * size.y);
    }
  };

  SignView signs(const Transform& eye) {
    const Image colours = picture(eye);
    const Image tags = render(semantic_, eye);
    SignView view;
    for (int y = 0; y < tags.height; ++y) {
      for (int x = 0; x < tags.width; ++x) {
        if (tags.at(x, y).r != index_of(Tag::traffic_sign)) continue;
        view.pixels.push_back(colours.at(x, y));
        view.bounds.include({1.0 * x, 1.0 * y});
      }
    }
    return view;
  }

 private:
  Image render(Camera& camera, const Transform& eye) {
    Image image;
    camera.render(composer_.compose(frame_, {}), eye, image);
    return image;
  }

  MapTown town_;
  SceneComposer composer_;
  Camera rgb_;
  Camera semantic_;
  Frame frame_;
};

/// Each state shows in its colour, in a picture of the size that the CARLA paper's networks take.
void expect_readable_lights(const Map& map) {
  Viewer viewer(map, {.width = 200, .height = 88});
  int checked = 0;
  for (const SignalLine& line : map.signal_lines()) {
    if (map.signal(line.signal).kind != SignalKind::light) continue;
    for (const double metres : {1, 12}) {
      const Transform eye = eye_before(map, line, metres);
      const Image dark = viewer.picture(eye);
      for (const auto& [state, has_colour] : {std::pair(LightState::red, &is_red),
                                              {LightState::yellow, &is_yellow},
                                              {LightState::green, &is_green}}) {
        EXPECT_TRUE(std::ranges::any_of(viewer.lit_pixels(eye, dark, line.signal, state), has_colour))
            << "light " << map.signal(line.signal).id << ", " << name(state) << ", from " << metres << " m";
      }
    }
    ++checked;
  }
  EXPECT_GT(checked, 0);
}

/// True if some of the lamp is within 55 m, in the view of a 200 x 88 camera, and hidden by nothing.
bool sees_lamp(RayCaster& caster, const Transform& eye, const Mesh& head, Lamp lamp) {
  return std::ranges::any_of(faces_of({&head, 1}), [&](const Face& face) {
    const Vec3 way = (face.corners[0] + face.corners[1] + face.corners[2]) / 3 - eye.position;
    const Vec3 local = eye.direction_to_local(way);
    if (face.surface.lamp != lamp || local.x > 55 || std::abs(local.y) > local.x ||
        std::abs(local.z) > 0.44 * local.x)
      return false;
    const std::optional<RayHit> hit = caster.cast({eye.position, normalized(way)});
    return hit && std::abs(hit->distance - length(way)) < 1e-3;
  });
}

void expect_lamps_in_sight(const Map& map) {
  const TownScene town(map);
  Scene scene{.layers = {&town.roads(), &town.scenery()}};
  for (const SignalHead& head : town.signal_heads()) scene.instances.push_back({.mesh = &head.mesh});
  ASSERT_FALSE(scene.instances.empty());
  RayCaster caster(scene);
  for (const SignalLine& line : map.signal_lines()) {
    if (map.signal(line.signal).kind != SignalKind::light) continue;
    for (const double metres : {1, 10, 20}) {
      const Transform eye = eye_before(map, line, metres);
      const auto is_in_sight = [&](const SignalHead& head) {
        return head.signal == line.signal &&
               std::ranges::all_of(std::array{Lamp::red, Lamp::yellow, Lamp::green},
                                   [&](Lamp lamp) { return sees_lamp(caster, eye, head.mesh, lamp); });
      };
      EXPECT_TRUE(std::ranges::any_of(town.signal_heads(), is_in_sight))
          << "light " << map.signal(line.signal).id << " from " << metres << " m";
    }
  }
}

/// Stop, yield and speed signs all have red on their fronts.
void expect_signs_to_face_their_traffic(const Map& map) {
  Viewer viewer(map, {.width = 128, .height = 128, .fov = 0.4});
  for (const SignalLine& line : map.signal_lines()) {
    const Signal& sign = map.signal(line.signal);
    if (sign.kind == SignalKind::light) continue;
    const Vec3 eye = eye_before(map, line, 18).position;
    const Vec3 way = with_z(sign.pose.position.xy(), line.centre.z + 3) - eye;
    const Transform aimed = transform_of(Mount{eye, angle_of({length(way.xy()), way.z}), angle_of(way.xy())});
    EXPECT_GT(viewer.signs(aimed).share(is_red), 0.05) << "sign " << sign.id;
  }
}

void expect_no_furniture_on_driving_lanes(const Map& map) {
  const TownScene town(map);
  std::vector<Face> faces = faces_of(town.roads().meshes());
  std::erase_if(faces, [](const Face& face) { return face.surface.tag != Tag::pole; });
  EXPECT_FALSE(faces.empty());
  EXPECT_EQ(first_on_a_lane(map, faces, driving_lanes), "");
}

Map street_with_signal(std::string_view attributes) {
  return street_with(
      fmt::format(R"(<signals><signal id="1" s="40" orientation="+" {}/></signals>)", attributes));
}

/// A close view of a sign at t = -4, from before it or from behind.
Viewer::SignView view_of_sign(std::string_view attributes, bool from_behind = false) {
  return Viewer(street_with_signal(fmt::format(R"(t="-4" zOffset="2" {})", attributes)),
                {.width = 128, .height = 128, .fov = 0.35})
      .signs(transform_of(Pose{{from_behind ? 44.0 : 36.0, 4, 2.4}, from_behind ? pi : 0}));
}

TEST(Furniture, SoakSignsHaveTheirShapesAndFaceOneWay) {
  const Viewer::SignView stop = view_of_sign(R"(type="206")");
  EXPECT_NEAR(stop.fill(), 2 * (std::sqrt(2) - 1), 0.025);
  EXPECT_GT(stop.share(is_red), 0.5);
  EXPECT_NEAR(view_of_sign(R"(type="205")").fill(), 0.5, 0.04);
  EXPECT_NEAR(view_of_sign(R"(type="274" value="50" unit="km/h")").fill(), pi / 4, 0.025);
  EXPECT_NEAR(view_of_sign(R"(type="306")").fill(), 1, 0.01);
  EXPECT_EQ(view_of_sign(R"(type="206")", true).share(is_red), 0);
}

TEST(Furniture, SoakASpeedSignShowsItsNumberInItsOwnUnit) {
  const auto pixels = [](std::string_view speed) {
    return view_of_sign(fmt::format(R"(type="274" {})", speed)).pixels;
  };
  const std::vector<Pixel> thirty = pixels(R"(value="30" unit="km/h")");
  EXPECT_TRUE(thirty == pixels(R"(value="30" unit="mph")"));
  EXPECT_FALSE(thirty == pixels(R"(value="80" unit="km/h")"));
}

TEST(Furniture, RoadPaintGetsNoPole) {
  const auto has_pole = [](std::string_view attributes) {
    return std::ranges::any_of(faces_of(TownScene(street_with_signal(attributes)).roads().meshes()),
                               [](const Face& face) { return face.surface.tag == Tag::pole; });
  };
  EXPECT_TRUE(has_pole(R"(t="-2" type="206")"));
  EXPECT_FALSE(has_pole(R"(t="-2" type="206" name="Stencil_STOP")"));
  EXPECT_FALSE(has_pole(R"(t="-2" type="294")"));
  EXPECT_FALSE(has_pole(R"(t="-2" type="-1" height="0.02")"));
}

TEST(Furniture, ASignalOnALaneGetsItsPoleBesideTheRoad) {
  expect_no_furniture_on_driving_lanes(street_with_signal(R"(t="-1" type="206")"));
  expect_no_furniture_on_driving_lanes(street_with_signal(R"(t="0" type="1000001" dynamic="yes")"));
  expect_no_furniture_on_driving_lanes(
      street_with_signal(R"(t="-2" type="306" zOffset="6" width="3" height="2")"));
}

TEST(Furniture, APedestrianLightHasOnlyRedAndGreen) {
  const TownScene town(street_with_signal(R"(t="-4" type="1000002" dynamic="yes")"));
  ASSERT_EQ(town.signal_heads().size(), 1U);
  LampMask lamps = 0;
  for (const SignalHead& head : town.signal_heads()) {
    for (const Mesh::Triangle& triangle : head.mesh.triangles) lamps |= mask_of(triangle.surface.lamp);
  }
  EXPECT_EQ(lamps, mask_of(Lamp::none) | mask_of(Lamp::red) | mask_of(Lamp::green));
}

TEST(Furniture, SoakTheBuiltInMapsSignalsAreReadFromTheirLanes) {
  const Map town = built_in_town();
  expect_readable_lights(town);
  expect_lamps_in_sight(town);
  expect_signs_to_face_their_traffic(town);
  expect_no_furniture_on_driving_lanes(town);
  expect_readable_lights(generated(
      StreetOptions{.length = 80, .radius = -60, .grade = 0.1, .lights = true, .left_hand_traffic = true}));
}

TEST(Furniture, ObjectsAreWhereBodiesHitThem) {
  const TownScene town(street_with(R"(<objects>
    <object id="1" type="building" s="10" t="-12" length="10" width="8" height="7"/>
    <object id="2" type="pole" s="20" t="-8" radius="0.1" height="5"/>
    <object id="3" type="tree" s="25" t="-8" radius="0.3" height="4"/>
    <object id="4" type="barrier" name="GuardRail" s="30" t="-8" length="4" width="0.2" height="0.8"/>
    <object id="5" type="barrier" s="40" t="-8" length="4" width="0.5" height="1"/>
    <object id="6" type="obstacle" s="50" t="-2" length="1" width="1" height="1"/>
    <object id="7" type="building" s="60" t="-10" height="4"><outline>
      <cornerLocal u="0" v="0"/><cornerLocal u="4" v="0"/><cornerLocal u="4" v="-6"/><cornerLocal u="10" v="-6"/>
      <cornerLocal u="10" v="-10"/><cornerLocal u="0" v="-10"/></outline></object></objects>)"));
  const Scene scene{.layers = {&town.roads()}};
  RayCaster caster(scene);
  const auto expect_hit = [&](const Ray& ray, Tag tag, double distance, double tolerance = 0.03) {
    const RayHit hit = caster.cast(ray).value_or(RayHit{});
    EXPECT_EQ(hit.tag, tag) << "x = " << ray.origin.x;
    EXPECT_NEAR(hit.distance, distance, tolerance) << "x = " << ray.origin.x;
  };
  const auto from_the_road = [](double x) { return Ray{{x, 0, 0.63}, {0, 1, 0}}; };
  expect_hit(from_the_road(14.9), Tag::building, 8);
  expect_hit(from_the_road(20), Tag::pole, 7.9);
  expect_hit(from_the_road(25), Tag::vegetation, 7.7, 0.15);
  expect_hit(from_the_road(31), Tag::guard_rail, 7.9);
  expect_hit(from_the_road(41), Tag::wall, 7.75, 0.05);
  expect_hit(from_the_road(50), Tag::static_object, 1.5);
  expect_hit(from_the_road(62), Tag::building, 10);
  expect_hit(from_the_road(68), Tag::building, 16);
  expect_hit({{68, 18, 10}, {0, 0, -1}}, Tag::building, 6);
  expect_hit({{68, 13, 10}, {0, 0, -1}}, Tag::terrain, 10, 0.2);
}

TEST(Furniture, ATreeThatReachesOverTheRoadLeavesRoomUnderItsCrown) {
  const TownScene town(
      street_with(R"(<objects><object id="1" type="tree" s="40" t="-5" radius="4" height="10"/></objects>)"));
  const Scene scene{.layers = {&town.roads()}};
  RayCaster caster(scene);
  EXPECT_FALSE(caster.cast({{0, 3, 2}, {1, 0, 0}}));
  EXPECT_TRUE(caster.cast({{0, 3, 7}, {1, 0, 0}}));
  EXPECT_NEAR(caster.cast({{0, 5, 1}, {1, 0, 0}}).value_or(RayHit{}).distance, 39.7, 0.1);
}

using ReferenceFurniture = test::NeedsReferenceData;

TEST_F(ReferenceFurniture, SoakOtherToolsSignalsAreReadFromTheirLanes) {
  for (const char* name :
       {"carla/Town01", "carla/Town02", "carla/Town04", "carla/Town10HD", "esmini/multi_intersections",
        "esmini/fabriksgatan_traffic_lights", "netconvert/grid"}) {
    SCOPED_TRACE(name);
    const Map map = reference_map(name);
    expect_lamps_in_sight(map);
    expect_signs_to_face_their_traffic(map);
    expect_no_furniture_on_driving_lanes(map);
  }
}

}  // namespace
}  // namespace roadtest::furniture_test
