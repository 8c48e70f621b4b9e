#pragma once

#include <optional>
#include <string_view>

#include "roadtest/model/vehicle_class.hpp"
#include "roadtest/world/vehicle.hpp"

/// The plausible vehicles: a few figures for each class, from which the model's constants follow.
/// docs/vehicles.md has the figures' sources.
namespace roadtest {

std::string_view name(VehicleClass vehicle_class);

/// A vehicle as a data sheet gives it, in SI units.
struct VehicleSpec {
  double mass = 0;       ///< With its driver and a usual load.
  double power = 0;      ///< At the wheels.
  double drag_area = 0;  ///< The drag coefficient times the frontal area.
  double rolling_resistance = 0;
  double max_speed = 0;
  double max_acceleration = 0;    ///< At low speeds, where the power is not the limit.
  double max_braking = infinity;  ///< Infinite if only the grip limits it.
  double brake_delay = 0;
};

const VehicleSpec& spec_of(VehicleClass vehicle_class);

/// The figures in which one vehicle differs from its blueprint.
struct VehicleOverrides {
  std::optional<Vec3> size{};  ///< Length, width and height.
  std::optional<double> mass{};
  std::optional<double> wheelbase{};
  std::optional<double> max_speed{};
  std::optional<double> max_acceleration{};
  std::optional<double> max_braking{};
  std::optional<double> brake_delay{};
};

/// `spec` with the overrides' figures. Another mass keeps the engine, and so changes the acceleration. The
/// power rises as far as a given top speed or acceleration needs.
VehicleSpec overridden(VehicleSpec spec, const VehicleOverrides& overrides);

/// The model of a vehicle with these figures and the axles of `chassis`, on a road whose friction is 1.
VehicleModel plausible_model(const VehicleSpec& spec, const VehiclePhysics& chassis);

}  // namespace roadtest
