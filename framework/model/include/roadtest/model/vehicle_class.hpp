#pragma once

#include <cstdint>
#include <string_view>

namespace roadtest {

enum class VehicleClass : std::uint8_t { bicycle, motorcycle, car, van, bus, lorry };

/// The class of the vehicle with this blueprint id. An unknown id is a car.
VehicleClass vehicle_class_of(std::string_view blueprint);

}  // namespace roadtest
