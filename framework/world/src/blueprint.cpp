#include "roadtest/world/blueprint.hpp"

#include <algorithm>
#include <vector>

#include <fmt/core.h>

#include "blueprint_sizes.hpp"
#include "roadtest/base/diagnostic.hpp"
#include "roadtest/base/text.hpp"

namespace roadtest {
namespace {

/// The half size of the car that the default VehiclePhysics describes.
constexpr Vec3 default_car{2.4508, 1.0642, 0.7554};

/// The Nissan Patrol's physics, as CARLA 0.9.13 records it.
VehiclePhysics nissan_patrol() {
  return {.mass = 2355,
          .max_rpm = 6000,
          .torque_curve = {{1000, 262.2},
                           {1500, 531.05},
                           {2500, 881.6},
                           {3100, 974.7},
                           {3800, 974.7},
                           {4700, 897.75},
                           {5500, 784.7},
                           {6000, 632.7}},
          .damping_full_throttle = 0.15,
          .final_ratio = 4.814,
          .gears = {{5.08, 0.25, 0.58},
                    {2.804, 0.17, 0.54},
                    {1.783, 0.17, 0.5},
                    {1.26, 0.25, 0.5},
                    {1, 0.25, 0.5},
                    {0.835, 0.25, 0.5}},
          .wheelbase = 2.8385,
          .track = 1.6303,
          .rear_axle_behind_origin = 1.3805,
          .wheel_radius = 0.39,
          .longitudinal_stiffness = 4000,
          .brake_torque = 1300,
          .hand_brake_torque = 2600};
}

VehiclePhysics physics_of(const Size& size) {
  if (size.id.starts_with("vehicle.lincoln.mkz")) return {};
  if (size.id.starts_with("vehicle.nissan.patrol")) return nissan_patrol();
  return physics_for_size(size.half_size);
}

std::vector<Blueprint> make_blueprints() {
  std::vector<Blueprint> all;
  for (const Size& size : vehicle_sizes) {
    all.push_back({std::string(size.id), ActorKind::vehicle, size.half_size,
                   std::make_shared<const VehicleModel>(physics_of(size))});
  }
  for (const Size& size : prop_sizes) all.push_back({std::string(size.id), ActorKind::prop, size.half_size});
  for (const WalkerSize& size : walker_sizes) {
    for (int number = size.first; number <= size.last; ++number) {
      all.push_back({fmt::format("walker.pedestrian.{:04}", number),
                     ActorKind::walker,
                     {size.radius, size.radius, size.half_height}});
    }
  }
  std::ranges::sort(all, {}, &Blueprint::id);
  return all;
}

}  // namespace

VehiclePhysics physics_for_size(Vec3 half_size) {
  const double length_scale = half_size.x / default_car.x;
  const double width_scale = half_size.y / default_car.y;
  const double height_scale = half_size.z / default_car.z;
  const double mass_scale = length_scale * width_scale * height_scale;

  VehiclePhysics physics;
  physics.wheelbase *= length_scale;
  physics.rear_axle_behind_origin *= length_scale;
  physics.track *= width_scale;
  physics.drag_coefficient *= width_scale * height_scale;
  for (double* value :
       {&physics.mass, &physics.engine_inertia, &physics.damping_full_throttle, &physics.damping_in_gear,
        &physics.damping_in_neutral, &physics.clutch_strength, &physics.wheel_damping,
        &physics.longitudinal_stiffness, &physics.brake_torque, &physics.hand_brake_torque}) {
    *value *= mass_scale;
  }
  for (Vec2& point : physics.torque_curve) point.y *= mass_scale;
  return physics;
}

std::span<const Blueprint> blueprints() {
  static const std::vector<Blueprint> all = make_blueprints();
  return all;
}

const Blueprint& find_blueprint(std::string_view id) {
  const auto all = blueprints();
  const auto found = std::ranges::lower_bound(all, id, std::less{}, &Blueprint::id);
  if (found != all.end() && found->id == id) return *found;

  std::vector<std::string> ids;
  for (const Blueprint& blueprint : all) ids.push_back(blueprint.id);
  throw InputError(fmt::format("there is no blueprint \"{}\"{}", id, suggestion(id, ids)));
}

}  // namespace roadtest
