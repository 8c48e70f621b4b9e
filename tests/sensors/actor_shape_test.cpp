#include <map>
#include <set>

#include <gtest/gtest.h>

#include "paper_class.hpp"
#include "roadtest/base/random.hpp"
#include "roadtest/sensors/ray_caster.hpp"
#include "street_frame.hpp"
#include "yard.hpp"

namespace roadtest::actor_shape_test {
namespace {

using namespace street_frame;

Mesh mesh_of(const ActorInfo& info, double time = 0, double speed = 0) {
  Frame frame = frame_of(info);
  frame.time = time;
  frame.actors[0].velocity = {speed, 0, 0};
  return *SceneComposer(street()).compose(frame, without_scenery()).instances.back().mesh;
}

std::set<Tag> tags_of(const Mesh& mesh) {
  std::set<Tag> tags;
  for (const Mesh::Triangle& triangle : mesh.triangles) tags.insert(triangle.surface.tag);
  return tags;
}

Aabb extent_of(const Mesh& mesh) {
  Aabb extent;
  for (std::size_t i = 0; i < mesh.vertices.size(); ++i) extent.include(mesh.vertex(i));
  return extent;
}

/// The gaps from the mesh to the box's six faces, the front and the back first. Outside, a gap is negative.
std::array<double, 6> gaps_of(const Mesh& mesh, const ActorInfo& info) {
  const Aabb extent = extent_of(mesh);
  const Vec3 above = info.box_centre + info.half_size - extent.high;
  const Vec3 below = extent.low - (info.box_centre - info.half_size);
  return {above.x, below.x, above.y, below.y, above.z, below.z};
}

void expect_fills_box(const Mesh& mesh, const ActorInfo& info) {
  const std::array<double, 6> gaps = gaps_of(mesh, info);
  for (std::size_t face = 0; face < gaps.size(); ++face) {
    const bool needs_a_stride = info.kind == ActorKind::walker && face < 2;
    EXPECT_GT(gaps[face], -1e-5) << info.blueprint << ", face " << face;
    EXPECT_LT(gaps[face], needs_a_stride ? 0.75 * info.half_size.x : 1e-5)
        << info.blueprint << ", face " << face;
  }
}

struct Silhouettes {
  int rays = 0;
  int both = 0;  ///< The parallel rays that hit from both sides.
  int one = 0;   ///< Those that hit from one side only, as at a hole.
};

Silhouettes silhouettes_along(RayCaster& caster, const Aabb& box, Vec3 way, Vec3 across) {
  constexpr int side = 9;
  const Vec3 half = box.half_size();
  const auto to_face = [&](Vec3 axis) { return Vec3{axis.x * half.x, axis.y * half.y, axis.z * half.z}; };
  const auto share = [](int step) { return (2 * step + 1.03) / side - 1; };
  Silhouettes seen;
  for (int i = 0; i < side; ++i) {
    for (int j = 0; j < side; ++j) {
      const Vec3 through = box.centre() + to_face(across) * share(i) + to_face(cross(way, across)) * share(j);
      const bool from_behind = caster.cast({through - way * 50, way}).has_value();
      const bool from_ahead = caster.cast({through + way * 50, -way}).has_value();
      ++seen.rays;
      seen.both += from_behind && from_ahead ? 1 : 0;
      seen.one += from_behind != from_ahead ? 1 : 0;
    }
  }
  return seen;
}

TEST(ActorShape, EachBlueprintFillsItsBoxAndIsSeenFromEverySide) {
  for (const Blueprint& blueprint : blueprints()) {
    const ActorInfo info = info_of(blueprint.id);
    const Mesh mesh = mesh_of(info);
    expect_fills_box(mesh, info);
    EXPECT_LT(mesh.triangles.size(), blueprint.kind == ActorKind::walker ? 160 : 360) << blueprint.id;

    const Scene scene{.instances = {{.mesh = &mesh}}};
    RayCaster caster(scene);
    const bool has_four_wheels = blueprint.vehicle_class >= VehicleClass::car;
    for (const auto& [way, across] :
         {std::pair<Vec3, Vec3>{{1, 0, 0}, {0, 1, 0}}, {{0, 1, 0}, {0, 0, 1}}, {{0, 0, 1}, {1, 0, 0}}}) {
      const Silhouettes seen = silhouettes_along(caster, mesh.bounds, way, across);
      EXPECT_GT(seen.both, (has_four_wheels ? 0.58 : 0.04) * seen.rays) << blueprint.id;
      EXPECT_LE(seen.one, 0.1 * seen.both) << blueprint.id;
    }
  }
}

TEST(ActorShape, TagsAreThoseOfCarla) {
  const std::map<std::string, std::set<Tag>> expected{{"vehicle.tesla.model3", {Tag::car}},
                                                      {"vehicle.mercedes.sprinter", {Tag::car}},
                                                      {"vehicle.ford.ambulance", {Tag::truck}},
                                                      {"vehicle.carlamotors.carlacola", {Tag::truck}},
                                                      {"vehicle.firetruck.actors", {Tag::truck}},
                                                      {"vehicle.mitsubishi.fusorosa", {Tag::bus}},
                                                      {"vehicle.vespa.zx125", {Tag::rider, Tag::motorcycle}},
                                                      {"vehicle.bh.crossbike", {Tag::rider, Tag::bicycle}},
                                                      {"walker.pedestrian.0009", {Tag::pedestrian}},
                                                      {"static.prop.constructioncone", {Tag::dynamic_object}},
                                                      {"static.prop.garbage01", {Tag::dynamic_object}},
                                                      {"static.prop.platformgarbage01", {Tag::static_object}},
                                                      {"static.prop.bench01", {Tag::static_object}},
                                                      {"static.prop.dirtdebris01", {Tag::other}},
                                                      {"static.prop.kiosk_01", {Tag::building}}};
  for (const auto& [id, tags] : expected) EXPECT_EQ(tags_of(mesh_of(info_of(id))), tags) << id;
}

TEST(ActorShape, ATramOrATrainHasTheTagTrain) {
  for (const auto& [type, tag] :
       {std::pair("Tram", Tag::train), {"train", Tag::train}, {"trailer", Tag::truck}}) {
    ActorInfo info = info_of(lincoln);
    info.blueprint = type;
    EXPECT_EQ(tags_of(mesh_of(info)), std::set{tag}) << type;
  }
}

TEST(ActorShape, EachBlueprintHasThePapersClassOfItsKind) {
  for (const Blueprint& blueprint : blueprints()) {
    const std::set<Tag> tags = tags_of(mesh_of(info_of(blueprint.id)));
    const bool has_rider = blueprint.vehicle_class == VehicleClass::bicycle ||
                           blueprint.vehicle_class == VehicleClass::motorcycle;
    EXPECT_EQ(tags.contains(Tag::rider), has_rider) << blueprint.id;
    EXPECT_EQ(tags.size(), has_rider ? 2 : 1) << blueprint.id;
    const PaperClass seen = paper_class_of(*tags.rbegin());
    EXPECT_EQ(seen == PaperClass::vehicle, blueprint.kind == ActorKind::vehicle) << blueprint.id;
    EXPECT_EQ(seen == PaperClass::pedestrian, blueprint.kind == ActorKind::walker) << blueprint.id;
    EXPECT_NE(seen, PaperClass::unlabelled) << blueprint.id;
  }
}

TEST(ActorShape, AShapeFillsABoxOfAnyProportionsAndCentre) {
  Random random = Random::stream(1, "boxes");
  for (const std::string_view id : {lincoln,
                                    {"vehicle.volkswagen.t2"},
                                    {"vehicle.mitsubishi.fusorosa"},
                                    {"vehicle.carlamotors.carlacola"},
                                    {"vehicle.kawasaki.ninja"},
                                    {"vehicle.diamondback.century"},
                                    {"static.prop.streetbarrier"}}) {
    for (int i = 0; i < 6; ++i) {
      ActorInfo info = info_of(id);
      info.half_size = {random.uniform(0.1, 12), random.uniform(0.1, 2), random.uniform(0.7, 2.2)};
      info.box_centre = {random.uniform(-2, 2), random.uniform(-1, 1), info.half_size.z};
      expect_fills_box(mesh_of(info), info);
    }
  }
}

TEST(ActorShape, AWalkerStridesWithinItsBoxAndStandsStillAtRest) {
  for (const std::string_view id : {"walker.pedestrian.0001", "walker.pedestrian.0009"}) {
    const ActorInfo info = info_of(id);
    std::set<std::vector<std::array<float, 3>>> poses;
    double front_gap = infinity;
    for (int step = 0; step < 16; ++step) {
      const Mesh mesh = mesh_of(info, step / 8.0, 1.4);
      expect_fills_box(mesh, info);
      front_gap = std::min(front_gap, gaps_of(mesh, info)[0]);
      poses.insert(mesh.vertices);
    }
    EXPECT_EQ(poses.size(), 8);
    EXPECT_LT(front_gap, 0.01);
    EXPECT_EQ(mesh_of(info, 0).vertices, mesh_of(info, 0.3).vertices);
  }
}

TEST(ActorShape, ALogsActorsHaveTheUsualSizeOfTheirType) {
  struct Case {
    std::string type;
    Tag tag;
    double shortest;
    double longest;
  };
  for (const auto& [type, tag, shortest, longest] :
       {Case{"", Tag::car, 4, 5}, Case{"Truck", Tag::truck, 6, 12}, Case{"BUS", Tag::bus, 9, 13},
        Case{"cyclist", Tag::bicycle, 1.5, 2}, Case{"motorcycle", Tag::motorcycle, 1.8, 2.4}}) {
    const Mesh mesh = mesh_of({.name = "7", .blueprint = type});
    const Aabb extent = extent_of(mesh);
    EXPECT_EQ(*tags_of(mesh).rbegin(), tag) << type;
    EXPECT_GT(extent.high.x - extent.low.x, shortest) << type;
    EXPECT_LT(extent.high.x - extent.low.x, longest) << type;
    EXPECT_NEAR(extent.low.z, 0, 1e-6) << type;
  }
}

TEST(ActorShape, ALogsBoxGivesTheLengthAndWidthButNotTheHeight) {
  const Aabb extent = extent_of(mesh_of({.blueprint = "car", .half_size = {2.2, 0.9, 2.25}}));
  EXPECT_LT(distance(extent.low, {-2.2, -0.9, 0}), 1e-5);
  EXPECT_NEAR(extent.high.z, 1.5, 0.1);
}

TEST(ActorShape, AnUnknownVehicleGoesByItsSize) {
  const auto tag_at_size = [](Vec3 half) {
    return *tags_of(mesh_of({.blueprint = "vehicle.x.y", .half_size = half, .box_centre = {0, 0, half.z}}))
                .rbegin();
  };
  EXPECT_EQ(tag_at_size({2.3, 0.9, 0.75}), Tag::car);
  EXPECT_EQ(tag_at_size({4.4, 1.4, 1.7}), Tag::truck);
  EXPECT_EQ(tag_at_size({0.9, 0.16, 0.56}), Tag::bicycle);
}

TEST(ActorShape, ARecordedTwoWheelerWithNoWidthHasOneAndARider) {
  ActorInfo info = info_of("vehicle.kawasaki.ninja");
  info.half_size = {1.0167, 0, 0.5727};
  info.box_centre.z = 0.59;
  const Aabb extent = extent_of(mesh_of(info));
  EXPECT_NEAR(extent.high.x, 1.0167, 1e-5);
  EXPECT_NEAR(extent.high.y, 0.4, 0.1);
  EXPECT_NEAR(extent.high.z, 1.55, 0.1);
}

TEST(ActorShape, ABoxThatIsEmptyOrNotFiniteStillGivesAVisibleShape) {
  for (const ActorKind kind : {ActorKind::vehicle, ActorKind::walker, ActorKind::prop}) {
    for (const double half : {0.0, -1.0, infinity, std::numeric_limits<double>::quiet_NaN()}) {
      const Vec3 size = extent_of(mesh_of({.kind = kind, .half_size = {half, half, half}})).half_size() * 2;
      EXPECT_GT(std::min({size.x, size.y, size.z}), 0.15);
      EXPECT_LT(std::max({size.x, size.y, size.z}), 5);
    }
  }
}

TEST(ActorShape, TheUsualMountsSeeTheRoadAndTheCarAhead) {
  Frame frame = frame_of(info_of(lincoln, "ego"));
  add_actor(frame, info_of("vehicle.audi.a2"), on_road + Vec3{9, 0, 0});
  SceneComposer composer(street());
  const Scene& scene = composer.compose(frame, without_scenery());
  const auto look = [&](Mount mount, double fov) {
    mount.position += on_road;
    return yard::picture(scene, {CameraKind::instance, 64, 48, from_degrees(fov)}, mount).pixels;
  };
  constexpr Pixel ego{.g = 1, .r = 14};
  constexpr Pixel ahead{.g = 2, .r = 14};
  constexpr Pixel road{.r = 1};
  for (const Mount& mount :
       {Mount{{2, 0, 1.4}, from_degrees(-15)}, Mount{{1.3, 0, 2.3}}, Mount{{0.7, 0, 1.6}},
        Mount{{0.8, 0, 1.7}}, Mount{{0.2, -0.4, 1.2}}, Mount{{2.3, 0, 0.5}}}) {
    const std::vector<Pixel> pixels = look(mount, mount.pitch < 0 ? 100 : 90);
    EXPECT_LT(std::ranges::count(pixels, ego), 0.16 * 64 * 48) << mount.position.x;
    EXPECT_GT(std::ranges::count(pixels, road), 0.1 * 64 * 48) << mount.position.x;
    EXPECT_GT(std::ranges::count(pixels, ahead), 20) << mount.position.x;
  }
  // The default mount is on the ground, and looks out from under the car.
  const std::vector<Pixel> from_origin = look({}, 90);
  EXPECT_LT(std::ranges::count(from_origin, ego), 0.5 * 64 * 48);
  EXPECT_GT(std::ranges::count(from_origin, ahead), 10);
}

}  // namespace
}  // namespace roadtest::actor_shape_test
