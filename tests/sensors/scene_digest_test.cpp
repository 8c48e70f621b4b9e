#include <string>

#include <gtest/gtest.h>

#include "roadtest/base/digest.hpp"
#include "street_frame.hpp"
#include "town_checks.hpp"

/// Every compiler must build the same triangles. A change of shape on purpose needs new digests here.
namespace roadtest::scene_digest_test {
namespace {

/// The fields of meshes, without their padding.
class MeshBytes {
 public:
  void add(const Mesh& mesh) {
    add(mesh.origin);
    bytes_.append(reinterpret_cast<const char*>(mesh.vertices.data()), std::span(mesh.vertices).size_bytes());
    for (const auto& [corners, surface] : mesh.triangles)
      append(corners, surface.tag, surface.material, surface.colour, surface.lamp, surface.painted);
  }
  void add(Vec3 point) { append(point.x, point.y, point.z); }
  void add(Colour colour) { append(colour); }

  std::string digest() const { return digest_of(bytes_); }

 private:
  template <class... Fields>
  void append(const Fields&... fields) {
    (bytes_.append(reinterpret_cast<const char*>(&fields), sizeof fields), ...);
  }

  std::string bytes_;
};

TEST(SceneDigest, TheBuiltInTownIsTheSameEverywhere) {
  const TownScene town(town_checks::built_in_town());
  MeshBytes bytes;
  for (const StaticLayer* layer : {&town.roads(), &town.scenery()}) {
    for (const Mesh& mesh : layer->meshes()) bytes.add(mesh);
    for (const Vec3 lamp : layer->street_lamps()) bytes.add(lamp);
  }
  for (const SignalHead& head : town.signal_heads()) bytes.add(head.mesh);
  EXPECT_EQ(bytes.digest(), "410bee2e2a54feea");
}

TEST(SceneDigest, EachBlueprintsShapeIsTheSameEverywhere) {
  using namespace street_frame;
  Frame frame;
  for (const Blueprint& blueprint : blueprints())
    add_actor(frame, info_of(blueprint.id, blueprint.id), on_road).velocity = {1, 0, 0};
  SceneComposer composer(street());
  MeshBytes bytes;
  for (const Instance& instance : composer.compose(frame, without_scenery()).instances) {
    if (!instance.actor) continue;
    bytes.add(*instance.mesh);
    bytes.add(instance.paint);
  }
  EXPECT_EQ(bytes.digest(), "d69e5612d74819f9");
}

}  // namespace
}  // namespace roadtest::scene_digest_test
