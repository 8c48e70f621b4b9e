#include "scene/furniture.hpp"

#include "scene/ground.hpp"
#include "scene/scenery/map_objects.hpp"
#include "scene/scenery/signal_faces.hpp"

namespace roadtest::scenery {
namespace {

void add_support(const Support& support, double ground, MeshBuilder& builder) {
  if (!support.is_drawn) return;
  constexpr Surface steel{Tag::pole, Material::matte, {104, 110, 114}};
  // Beside a bridge, a pole ends at the deck, so that it cannot reach a road below.
  const double bottom = (support.foot.z - ground > 3 ? support.foot.z - 0.5 : ground) - 0.1;
  const Vec3 foot = with_z(support.foot.xy(), bottom);
  if (support.tip == support.top) return builder.cylinder(foot, support.top, 0.05, 0.05, 6, steel);
  builder.cylinder(foot, support.top + Vec3{0, 0, 0.3}, 0.1, 0.08, 6, steel);
  builder.cylinder(with_z(support.top.xy(), support.tip.z), support.tip, 0.08, 0.055, 6, steel);
}

}  // namespace

void add_furniture(const Map& map, const Terrain& terrain, MeshBuilder& builder,
                   std::vector<SignalHead>& heads) {
  const SignalLayout layout = lay_out_signals(map, terrain.pavement());
  for (const Support& support : layout.supports)
    add_support(support, ground_height(terrain, support.foot), builder);
  for (const SignalFace& face : layout.faces) {
    const Signal& signal = map.signal(face.signal);
    if (signal.kind == SignalKind::light || signal.kind == SignalKind::pedestrian_light)
      heads.push_back({face.signal, light_head(signal, face)});
    else
      add_sign(signal, face, builder);
  }
  for (const MapObject& object : map.objects()) add_map_object(object, builder);
}

}  // namespace roadtest::scenery
