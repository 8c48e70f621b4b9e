#include "roadtest/sensors/scene_composer.hpp"

#include "roadtest/sensors/mesh_builder.hpp"
#include "roadtest/sensors/town_scene.hpp"

namespace roadtest {

struct SceneComposer::State {
  const TownScene& town;
  std::vector<std::pair<ActorInfo, Mesh>> meshes{};  ///< By ActorId.
  Scene scene{};
};

SceneComposer::SceneComposer(const TownView& town)
    : state_(std::make_unique<State>(State{town.derived<TownScene>()})) {}
SceneComposer::SceneComposer(SceneComposer&& other) noexcept = default;
SceneComposer::~SceneComposer() = default;

const Scene& SceneComposer::compose(const Frame& frame, const AppearanceState& appearance,
                                    std::span<const std::uint32_t> ids) {
  auto& [town, meshes, scene] = *state_;
  scene.weather = appearance.weather();
  scene.time = frame.time;
  scene.layers.assign(1, &town.roads());
  if (appearance.has_scenery()) scene.layers.push_back(&town.scenery());
  scene.instances.clear();
  for (const SignalHead& head : town.signal_heads()) {
    constexpr std::array<LampMask, 4> lamps{mask_of(Lamp::red), mask_of(Lamp::yellow), mask_of(Lamp::green),
                                            0};
    const bool is_known = index_of(head.signal) < frame.lights.size();
    scene.instances.push_back(
        {.mesh = &head.mesh,
         .lit = lamps.at(index_of(is_known ? frame.light(head.signal) : LightState::off))});
  }
  meshes.resize(frame.actors.size());
  for (std::size_t i = 0; i < frame.actors.size(); ++i) {
    const auto actor = id_at<ActorId>(i);
    const ActorInfo& info = frame.info(actor);
    if (!frame.state(actor).present || !appearance.of(actor).visibility.sensors) continue;
    if (meshes[i].first != info) {
      constexpr std::array tags{Tag::car, Tag::pedestrian, Tag::dynamic_object};
      MeshBuilder builder;
      builder.box({.centre = info.box_centre, .half_size = info.half_size},
                  {.tag = tags.at(index_of(info.kind)), .paint = Paint::first});
      meshes[i] = {info, builder.mesh()};
    }
    if (meshes[i].second.triangles.empty()) continue;
    scene.instances.push_back({.mesh = &meshes[i].second,
                               .transform = transform_of(frame.state(actor).pose),
                               .actor = actor,
                               .id = i < ids.size() ? ids[i] : static_cast<std::uint32_t>(i + 1),
                               .velocity = frame.state(actor).velocity,
                               .paints = {appearance.of(actor).paint.value_or(Colour{150, 30, 30})}});
  }
  return scene;
}

}  // namespace roadtest
