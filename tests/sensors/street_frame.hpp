#pragma once

#include <string>
#include <utility>

#include "map_town.hpp"
#include "roadtest/geometry/angle.hpp"
#include "roadtest/map/generators.hpp"
#include "roadtest/map/opendrive.hpp"
#include "roadtest/sensors/scene_composer.hpp"
#include "roadtest/world/blueprint.hpp"

/// Frames made by hand on a short street along x, with a traffic light at x = 40.
namespace roadtest::street_frame {

inline const MapTown& street() {
  static const MapTown town(parse_opendrive(to_opendrive(StreetOptions{.length = 80, .lights = true})));
  return town;
}

inline constexpr Vec3 on_road{20, 1.75, 0};
inline constexpr Vec3 on_sidewalk{20, 4.8, 0};
inline constexpr std::string_view lincoln = "vehicle.lincoln.mkz_2017";

/// The ActorInfo that a live run gives.
inline ActorInfo info_of(std::string_view id, std::string name = "actor") {
  const Blueprint& blueprint = find_blueprint(id);
  return {.name = std::move(name),
          .blueprint = blueprint.id,
          .kind = blueprint.kind,
          .half_size = blueprint.half_size,
          .box_centre = {0, 0, blueprint.kind == ActorKind::walker ? 0 : blueprint.half_size.z}};
}

inline ActorState& add_actor(Frame& frame, ActorInfo info, Vec3 origin) {
  frame.actor_info.push_back(std::move(info));
  return frame.actors.emplace_back(ActorState{.pose = {origin}, .present = true});
}

inline Frame frame_of(ActorInfo info, Vec3 origin = on_road) {
  Frame frame;
  add_actor(frame, std::move(info), origin);
  return frame;
}

inline AppearanceState without_scenery() {
  AppearanceState appearance;
  appearance.apply({std::nullopt, ScenerySet{false}});
  return appearance;
}

}  // namespace roadtest::street_frame
