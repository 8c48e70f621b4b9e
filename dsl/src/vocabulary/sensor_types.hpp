#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "roadtest/model/sensor_spec.hpp"
#include "vocabulary/decoder.hpp"

/// The table of the sensors' types and keys, by which sensors are decoded, documented and written.
namespace roadtest::dsl {

struct SensorKey {
  Key<SensorSpec> key;
  SharedFunction<Node(const SensorSpec& spec)> write;  ///< The value that decodes to what `spec` has.
};

struct SensorType {
  SensorOptions defaults;
  std::string_view help;
  std::vector<SensorKey> keys;
};

std::span<const SensorType> sensor_types();

}  // namespace roadtest::dsl
