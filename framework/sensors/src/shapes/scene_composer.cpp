#include "roadtest/sensors/scene_composer.hpp"

#include <algorithm>
#include <cmath>

#include "roadtest/sensors/town_scene.hpp"
#include "shapes/actor_shape.hpp"
#include "shapes/lamps.hpp"

namespace roadtest {
namespace shapes {
namespace {

LampMask lit_lamp_of(const Frame& frame, SignalId signal) {
  switch (index_of(signal) < frame.lights.size() ? frame.light(signal) : LightState::off) {
    case LightState::red:
      return mask_of(Lamp::red);
    case LightState::yellow:
      return mask_of(Lamp::yellow);
    case LightState::green:
      return mask_of(Lamp::green);
    case LightState::off:
      break;
  }
  return 0;
}

/// False for a corrupt pose: one that is not finite, or far beyond any map.
bool is_drawable(const Pose& pose) {
  constexpr double furthest = 1e9;
  return length(pose.position) < furthest && std::isfinite(pose.yaw + pose.pitch);
}

}  // namespace
}  // namespace shapes

struct SceneComposer::State {
  const Map& map;
  const TownScene& town;
  std::vector<std::unique_ptr<shapes::ActorShape>> actors{};  ///< By ActorId; null for those not drawn.
  Scene scene{};

  /// How far to raise an actor so that it stands on the surface. The world has no kerbs, so its walkers and
  /// props stand at the road's level on a raised sidewalk.
  double lift_of(const shapes::ActorShape& shape, Vec3 position) const {
    const Vec3 feet = position + Vec3{0, 0, shape.box().low.z};
    if (!shape.has_height()) return level_of(position).value_or(feet.z) - feet.z;
    if (shape.info().kind == ActorKind::vehicle) return 0;
    const std::optional<LanePosition> lane = map.lane_under(feet);
    if (!lane) return 0;
    const double rise = town.surface_rise(lane->waypoint.lane);
    return std::clamp(lane->centre.z + rise - feet.z, 0.0, rise);
  }

  /// The height of the ground for an actor from a log, whose z may be of any part of it. Beside the lanes, it
  /// is the nearest one's. Empty if that is on another level.
  std::optional<double> level_of(Vec3 position) const {
    constexpr double reach = 3;
    if (const std::optional<LanePosition> lane = map.lane_under(position))
      return lane->centre.z + town.surface_rise(lane->waypoint.lane);
    const std::optional<LanePosition> lane = map.nearest(position, LaneTypes::all());
    return lane && std::abs(lane->centre.z - position.z) < reach ? std::optional(lane->centre.z)
                                                                 : std::nullopt;
  }

  void add_actor(const Frame& frame, ActorId actor, const ActorAppearance& appearance, std::uint32_t id,
                 bool dark) {
    const ActorInfo& info = frame.info(actor);
    const ActorState& state = frame.state(actor);
    std::unique_ptr<shapes::ActorShape>& shape = actors[index_of(actor)];
    if (!state.present || !appearance.visibility.sensors || !shapes::is_drawable(state.pose))
      return shape.reset();
    if (!shape || shape->info() != info) shape = std::make_unique<shapes::ActorShape>(info);

    Instance instance{.mesh = &shape->mesh(frame.time, length(state.velocity.xy())),
                      .transform = transform_of(state.pose),
                      .actor = actor,
                      .id = id,
                      .velocity = state.velocity,
                      .paint = appearance.paint.value_or(shape->paint())};
    instance.transform.position.z += lift_of(*shape, state.pose.position);
    if (info.kind == ActorKind::vehicle)
      instance.lit = shapes::lit_lamps(appearance.lamps, state.control, dark, frame.time);
    scene.instances.push_back(instance);
  }
};

SceneComposer::SceneComposer(const TownView& town)
    : state_(std::make_unique<State>(State{town.map(), town.derived<TownScene>()})) {}
SceneComposer::SceneComposer(SceneComposer&& other) noexcept = default;
SceneComposer::~SceneComposer() = default;

const Scene& SceneComposer::compose(const Frame& frame, const AppearanceState& appearance) {
  const TownScene& town = state_->town;
  Scene& scene = state_->scene;
  scene.weather = appearance.weather();
  scene.time = frame.time;
  scene.layers.assign(1, &town.roads());
  if (appearance.has_scenery()) scene.layers.push_back(&town.scenery());

  scene.instances.clear();
  for (const SignalHead& head : town.signal_heads())
    scene.instances.push_back({.mesh = &head.mesh, .lit = shapes::lit_lamp_of(frame, head.signal)});

  const bool dark = is_dark(scene.weather);
  state_->actors.resize(frame.actors.size());
  for (std::size_t i = 0; i < frame.actors.size(); ++i) {
    const auto actor = id_at<ActorId>(i);
    const auto id = static_cast<std::uint32_t>(i + 1);
    state_->add_actor(frame, actor, appearance.of(actor), id, dark);
  }
  return scene;
}

}  // namespace roadtest
