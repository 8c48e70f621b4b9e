#include "roadtest/sensors/ray_caster.hpp"

#include <cmath>

#include <gtest/gtest.h>

#include "roadtest/sensors/lidar.hpp"
#include "yard.hpp"

namespace roadtest::ray_caster_test {
namespace {

using namespace yard;

constexpr Vec3 utm{600'000, 5'400'000, 350};

Vec3 random_point(Random& random, double reach) {
  return {random.uniform(-reach, reach), random.uniform(-reach, reach), random.uniform(-reach, reach)};
}

Transform random_pose(Random& random, Vec3 centre, double reach) {
  return transform_of(Mount{centre + random_point(random, reach), random.uniform(-1.5, 1.5),
                            random.uniform(-pi, pi), random.uniform(-pi, pi)});
}

/// Triangles that cross each other and face every way. Every seventh is a marking.
MeshBuilder soup(Random& random, Vec3 centre, double reach, double size, int count) {
  MeshBuilder builder;
  for (int i = 0; i < count; ++i) {
    const Vec3 middle = centre + random_point(random, reach);
    const std::array corners{middle + random_point(random, size), middle + random_point(random, size),
                             middle + random_point(random, size)};
    builder.face(corners, random_point(random, 1), i % 7 == 0 ? line : Surface{static_cast<Tag>(2 + i % 9)});
  }
  return builder;
}

struct RandomScene {
  RandomScene(Random& random, Vec3 centre)
      : far(soup(random, centre, 30, 18, 110).chunks()),
        near(soup(random, centre, 12, 3, 30).chunks()),
        mesh(soup(random, {}, 2, 3, 12).mesh()) {
    for (std::uint32_t id = 1; id <= 6; ++id)
      scene.instances.push_back({.mesh = &mesh, .transform = random_pose(random, centre, 9), .id = id});
  }

  StaticLayer far;
  StaticLayer near;
  Mesh mesh;
  Scene scene{.layers = {&far, &near}};
};

/// Tests every triangle by the method of Möller and Trumbore.
class BruteForce {
 public:
  struct Face {
    Vec3 corner, first_edge, second_edge;
    Tag tag;
    std::uint32_t id;
  };
  struct Hit {
    double distance = infinity;
    const Face* face = nullptr;
  };

  explicit BruteForce(const Scene& scene) {
    for (const StaticLayer* layer : scene.layers)
      for (const Mesh& mesh : layer->meshes()) add({.mesh = &mesh});
    for (const Instance& instance : scene.instances) add(instance);
  }

  /// The distance is in multiples of `along`.
  Hit cast(Vec3 from, Vec3 along) const {
    Hit best;
    for (const Face& face : faces_) {
      const Vec3 p = cross(along, face.second_edge);
      const double determinant = dot(face.first_edge, p);
      if (determinant <= 0) continue;
      const Vec3 offset = from - face.corner;
      const double u = dot(offset, p) / determinant;
      if (u < 0 || u > 1) continue;
      const Vec3 q = cross(offset, face.first_edge);
      const double v = dot(along, q) / determinant;
      const double t = dot(face.second_edge, q) / determinant;
      if (v >= 0 && u + v <= 1 && t > 0 && t < best.distance) best = {t, &face};
    }
    return best;
  }

 private:
  void add(const Instance& instance) {
    for (const auto& [corners, surface] : instance.mesh->triangles) {
      if (surface.material == Material::marking) continue;
      const auto at = [&](int index) { return instance.transform.to_parent(instance.mesh->vertex(index)); };
      const Vec3 first = at(corners[0]);
      faces_.push_back({first, at(corners[1]) - first, at(corners[2]) - first, surface.tag, instance.id});
    }
  }

  std::vector<Face> faces_;
};

/// Casts the whole circle in a step of 0.1 s. Returns the number of points.
std::size_t expect_lidar_agrees(const Scene& scene, const BruteForce& oracle, const Transform& pose,
                                double fov) {
  constexpr int channels = 4;
  constexpr int count = 48;
  const LidarOptions options{.channels = channels,
                             .range = 25,
                             .points_per_second = channels * count * 10,
                             .upper_fov = 0.6,
                             .lower_fov = -0.6,
                             .horizontal_fov = fov};
  PointCloud<SemanticLidarPoint> cloud;
  scan_lidar(scene, {options, pose, 0.1}, cloud);
  std::size_t next = 0;
  for (int channel = 0; channel < channels; ++channel) {
    for (int ray = 0; ray < count; ++ray) {
      const double up = 0.6 - 0.4 * channel;
      const double right = fov * ray / count - fov / 2;
      const Vec3 local{std::cos(up) * std::cos(right), std::cos(up) * std::sin(right), std::sin(up)};
      const Vec3 along = pose.direction_to_parent(local);
      const auto [metres, face] = oracle.cast(pose.position, along);
      if (metres > options.range) continue;
      const SemanticLidarPoint point = cloud.points.at(next++);
      EXPECT_LT(distance({point.x, point.y, point.z}, local * metres), 1e-5);
      EXPECT_EQ(point.tag, static_cast<std::uint32_t>(face->tag));
      EXPECT_EQ(point.id, face->id);
      EXPECT_NEAR(point.cos_incidence, -dot(along, normalized(cross(face->first_edge, face->second_edge))),
                  1e-6);
    }
  }
  EXPECT_EQ(next, cloud.points.size());
  return next;
}

/// Returns the number of pixels that show a triangle.
std::size_t expect_depth_agrees(const Scene& scene, const BruteForce& oracle, const Transform& pose) {
  Image image;
  Camera({.kind = CameraKind::depth, .width = 16, .height = 12}).render(scene, pose, image);
  RayCaster caster(scene);
  std::size_t covered = 0;
  for (int y = 0; y < 12; ++y) {
    for (int x = 0; x < 16; ++x) {
      const Vec3 along = pose.direction_to_parent({1, (x + 0.5 - 8) / 8, (6 - y - 0.5) / 8});
      const auto [depth, face] = oracle.cast(pose.position, along);
      const std::optional<RayHit> hit = caster.cast({pose.position, normalized(along)});
      EXPECT_NEAR(hit ? hit->distance / length(along) : far_plane, std::min(depth, far_plane), 1e-6);
      EXPECT_NEAR(depth_of(image.at(x, y)), std::min(depth, far_plane), 1e-3) << x << ", " << y;
      if (face != nullptr) ++covered;
    }
  }
  return covered;
}

void expect_agreement(std::uint64_t seed) {
  SCOPED_TRACE(seed);
  Random random = Random::stream(seed, "scene");
  const Vec3 centre = seed % 2 == 0 ? utm : Vec3{};
  const RandomScene made(random, centre);
  const BruteForce oracle(made.scene);
  const Transform pose = random_pose(random, centre, 5);
  // The narrow field's rays go in packets, and the wide one's alone.
  EXPECT_GT(expect_lidar_agrees(made.scene, oracle, pose, 2 * pi) +
                expect_lidar_agrees(made.scene, oracle, pose, 0.4),
            20U);
  EXPECT_GT(expect_depth_agrees(made.scene, oracle, pose), 20U);
}

TEST(RayCaster, AgreesWithTheDepthCameraAndBruteForce) {
  for (std::uint64_t seed = 1; seed <= 2; ++seed) expect_agreement(seed);
}

TEST(RayCaster, SoakAgreesOnManyScenes) {
  for (std::uint64_t seed = 3; seed <= 40; ++seed) expect_agreement(seed);
}

TEST(RayCaster, LeavesNoCrackAtEdgesOrCorners) {
  for (const Vec3 centre : {Vec3{}, utm}) {
    MeshBuilder builder;
    builder.ellipsoid(centre, {7, 5, 3}, 20, facade);
    const StaticLayer layer(builder.chunks());
    ASSERT_GT(layer.meshes().size(), 2U);
    const Scene scene{.layers = {&layer}};
    RayCaster caster(scene);
    Random random = Random::stream(1, "origins");
    for (const Mesh& mesh : layer.meshes()) {
      for (const auto& [corners, surface] : mesh.triangles) {
        const Vec3 corner = mesh.vertex(corners[0]);
        for (const Vec3 aim : {corner, lerp(corner, mesh.vertex(corners[1]), 0.5)}) {
          const Vec3 from = aim + (aim - centre) * random.uniform(1, 100) + random_point(random, 1);
          const std::optional<RayHit> hit = caster.cast({from, normalized(aim - from)});
          ASSERT_TRUE(hit);
          EXPECT_NEAR(hit->distance, distance(from, aim), 1e-6);
        }
      }
    }
  }
}

TEST(RayCaster, CastsAlongAnAxisAndFromFarAway) {
  const Street street;
  RayCaster caster(street.scene);
  for (const double height : {1.0, 1e3, 1e8})
    EXPECT_NEAR(caster.cast({{0, 0, height}, {0, -0.0, -1}})->distance, height, 1e-7);
  EXPECT_EQ(caster.cast({{12, 3, 9}, {0, 0, -1}})->distance, 7.5) << "the corner of the car's roof";
  EXPECT_TRUE(caster.cast({{0, 2, 1}, {1, 0, 0}, 12}));
  EXPECT_FALSE(caster.cast({{0, 2, 1}, {1, 0, 0}, 11.999}));
}

TEST(RayCaster, PassesThroughBacksMarkingsAndTheSurfaceItStartsOn) {
  const Street street;
  RayCaster caster(street.scene);
  EXPECT_FALSE(caster.cast({{14, 2, 1}, {-1, 0, 0}}));
  EXPECT_FALSE(caster.cast({{5, 0, -1}, {0, 0, 1}}));
  EXPECT_FALSE(caster.cast({{5, 0, 0}, {0, 0, -1}}));
  EXPECT_EQ(caster.cast({{5, -2, 1}, {0, 0, -1}})->tag, Tag::road);
}

TEST(RayCaster, GivesATieToTheFirstInTheScene) {
  MeshBuilder builder;
  for (int i = 0; i < 50; ++i) add_ground(builder, i == 0 ? asphalt : facade);
  const Mesh mesh = builder.mesh();
  const StaticLayer layer({mesh});
  Scene scene;
  for (std::uint32_t id = 1; id <= 20; ++id) scene.instances.push_back({.mesh = &mesh, .id = id});
  const Ray down{{3, 1, 2}, {0, 0, -1}};
  EXPECT_EQ(RayCaster(scene).cast(down)->instance->id, 1U);
  EXPECT_EQ(RayCaster(scene).cast(down)->tag, Tag::road);
  scene.layers = {&layer};
  EXPECT_EQ(RayCaster(scene).cast(down)->instance, nullptr);
}

TEST(RayCaster, FindsNothingInAnEmptySceneOrAlongABadRay) {
  const StaticLayer empty({});
  const Mesh nothing;
  const Scene bare{.layers = {&empty}, .instances = {{.mesh = &nothing}}};
  EXPECT_FALSE(RayCaster(bare).cast({{}, {1, 0, 0}}));

  const Street street;
  RayCaster caster(street.scene);
  const double nan = std::nan("");
  for (const Ray& ray : {Ray{{0, 0, 1}, {}}, Ray{{nan, 0, 1}, {0, 0, -1}}, Ray{{0, 0, 1}, {0, nan, -1}},
                         Ray{{0, 0, infinity}, {0, 0, -1}}, Ray{{0, 0, 1}, {0, 0, -1}, nan}})
    EXPECT_FALSE(caster.cast(ray));
}

TEST(RayCaster, SweepsASphereOntoFacesEdgesAndCorners) {
  const Mesh car = car_mesh();
  Random random = Random::stream(1, "spheres");
  int contacts = 0;
  for (int i = 0; i < 200; ++i) {
    const Scene scene{.instances = {{.mesh = &car, .transform = random_pose(random, {8, 0, 0}, 2)}}};
    const double radius = random.uniform(0.05, 1.5);
    // A step as long as the gap to the box cannot pass it.
    double travelled = 0;
    double gap = 1;
    while (gap > 1e-10 && travelled < 20) {
      const auto [x, y, z] = scene.instances[0].transform.to_local({travelled, 0, 0});
      gap = std::hypot(std::max(std::abs(x) - 2, 0.0), std::max(std::abs(y) - 1, 0.0),
                       std::max(std::abs(z - 0.75) - 0.75, 0.0)) -
            radius;
      travelled += gap;
    }
    const std::optional<RayHit> hit = RayCaster(scene).sweep_sphere({{}, {1, 0, 0}}, radius);
    EXPECT_NEAR(hit ? hit->distance : 20, std::min(travelled, 20.0), 1e-6) << i;
    if (hit) ++contacts;
  }
  EXPECT_GT(contacts, 50);
  EXPECT_LT(contacts, 190);
}

TEST(RayCaster, ASphereThatTouchesFromTheStartHasMovedNoDistance) {
  const Street street;
  RayCaster caster(street.scene);
  EXPECT_EQ(caster.sweep_sphere({{0, 2, 0.4}, {1, 0, 0}}, 0.5)->distance, 0);
  EXPECT_EQ(caster.sweep_sphere({{0, 2, 0.6}, {1, 0, 0}}, 0.5)->distance, 11.5);
  EXPECT_FALSE(caster.sweep_sphere({{0, 2, 0.6}, {1, 0, 0}, 11.4}, 0.5));
}

}  // namespace
}  // namespace roadtest::ray_caster_test
