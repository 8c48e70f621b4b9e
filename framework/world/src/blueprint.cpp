#include "roadtest/world/blueprint.hpp"

#include <algorithm>
#include <array>
#include <map>
#include <utility>
#include <vector>

#include <fmt/core.h>

#include "blueprint_sizes.hpp"
#include "roadtest/base/diagnostic.hpp"
#include "roadtest/base/text.hpp"
#include "roadtest/world/measured_size.hpp"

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

VehiclePhysics carla_physics_of(const Blueprint& vehicle) {
  if (vehicle.id.starts_with("vehicle.lincoln.mkz")) return {};
  if (vehicle.id.starts_with("vehicle.nissan.patrol")) return nissan_patrol();
  return physics_for_size(vehicle.half_size);
}

void add_models(Blueprint& vehicle) {
  const VehicleClass vehicle_class = vehicle_class_of(vehicle.id);
  vehicle.vehicle_class = vehicle_class;
  vehicle.carla_model = std::make_shared<const VehicleModel>(carla_physics_of(vehicle));
  vehicle.model = std::make_shared<const VehicleModel>(
      plausible_model(spec_of(vehicle_class), vehicle.carla_model->physics()));
}

/// A blueprint's half size in each series that has it.
using HalfSizes = std::map<CarlaSeries, Vec3>;
using SizeTable = std::map<std::string, HalfSizes, std::less<>>;

SizeTable make_size_table() {
  SizeTable table;
  const auto add = [&](const blueprint_sizes::Size& size) {
    for (const CarlaSeries series : {CarlaSeries::v0_9, CarlaSeries::v0_10}) {
      if (size.series.value_or(series) == series) table[std::string(size.id)][series] = size.half_size;
    }
  };
  std::ranges::for_each(blueprint_sizes::vehicles, add);
  std::ranges::for_each(blueprint_sizes::props, add);
  for (const auto& [first, last, radius, half_height, series] : blueprint_sizes::walkers) {
    for (int number = first; number <= last; ++number)
      add({fmt::format("walker.pedestrian.{:04}", number), {radius, radius, half_height}, series});
  }
  return table;
}

const SizeTable& size_table() {
  static const SizeTable table = make_size_table();
  return table;
}

/// Each blueprint has its size in the newest series that has it.
std::vector<Blueprint> make_blueprints() {
  // This one is not CARLA's: a cube for scenarios to resize.
  std::vector<Blueprint> all{Blueprint{"static.prop.box", ActorKind::prop, {0.5, 0.5, 0.5}}};
  for (const auto& [id, sizes] : size_table()) {
    Blueprint blueprint{id, ActorKind::vehicle, sizes.rbegin()->second};
    if (id.starts_with("static.")) {
      blueprint.kind = ActorKind::prop;
    } else if (id.starts_with("walker.")) {
      blueprint.kind = ActorKind::walker;
    } else {
      add_models(blueprint);
    }
    all.push_back(std::move(blueprint));
  }
  std::ranges::sort(all, {}, &Blueprint::id);
  return all;
}

}  // namespace

Blueprint overridden(Blueprint vehicle, const VehicleOverrides& overrides) {
  VehiclePhysics chassis = vehicle.model ? vehicle.model->physics() : physics_for_size(vehicle.half_size);
  const Vec3 half_size = overrides.size ? *overrides.size / 2 : vehicle.half_size;
  const double wheelbase =
      overrides.wheelbase.value_or(chassis.wheelbase * (half_size.x / vehicle.half_size.x));
  chassis.rear_axle_behind_origin *= wheelbase / chassis.wheelbase;
  chassis.wheelbase = wheelbase;
  chassis.track *= half_size.y / vehicle.half_size.y;
  const VehicleSpec spec = overridden(spec_of(vehicle.vehicle_class.value_or(VehicleClass::car)), overrides);
  vehicle.half_size = half_size;
  vehicle.model = std::make_shared<const VehicleModel>(plausible_model(spec, chassis));
  return vehicle;
}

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

std::optional<Vec3> measured_half_size(std::string_view id, CarlaSeries series) {
  const auto found = size_table().find(id);
  if (found == size_table().end() || !found->second.contains(series)) return std::nullopt;
  return found->second.at(series);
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
