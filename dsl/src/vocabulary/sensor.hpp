#pragma once

#include <string_view>
#include <vector>

#include "roadtest/model/sensor_spec.hpp"
#include "roadtest/world/blueprint.hpp"
#include "vocabulary/decoder.hpp"

namespace roadtest::dsl {

/// Decodes an actor's `sensors`, in the order of their names.
std::vector<SensorSpec> read_sensors(const Node& node, Context& context, const Blueprint& carrier);

/// The mapping that decodes to this sensor. It has `type`, `at`, and the keys that differ from their
/// defaults.
Node sensor_node(SensorSpec spec);

/// True if sensors of this type are known, and do not have this key.
bool sensor_type_lacks(std::string_view type, std::string_view key);

}  // namespace roadtest::dsl
