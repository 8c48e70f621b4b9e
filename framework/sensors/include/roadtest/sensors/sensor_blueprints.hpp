#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "roadtest/model/sensor_spec.hpp"

/// Sensors as CARLA's API names them: a blueprint id, and attributes that are texts in CARLA's units.
namespace roadtest {

/// With the numbers of CARLA's `ActorAttributeType`.
enum class AttributeType : std::uint8_t { boolean = 1, integer = 2, real = 3, text = 4, colour = 5 };

struct SensorAttribute {
  std::string id;
  AttributeType type = AttributeType::real;
  std::vector<std::string> recommended;  ///< The first is the default.
};

struct SensorBlueprint {
  std::string id;
  std::vector<SensorAttribute> attributes;
};

/// A blueprint for each type of SensorSpec, with all the attributes that CARLA gives it.
const std::vector<SensorBlueprint>& sensor_blueprints();

/// A blueprint's id, and those of its attributes that were set.
struct SensorDescription {
  std::string blueprint;
  std::map<std::string, std::string> attributes{};
};

struct ParsedSensor {
  SensorSpec spec;                   ///< Named after the `role_name`, or else after the sensor's type.
  std::vector<std::string> ignored;  ///< The attributes that differ from their default, but have no effect.
};

/// Throws InputError for an unknown blueprint or attribute, and for a value that is malformed or that
/// `validate` refuses at this time step. The message names the attribute.
ParsedSensor parse_sensor(const SensorDescription& description, double step);

/// Throws InputError as `parse_sensor` does, but not for a value that is well formed and out of range.
void check_sensor_attribute(const std::string& blueprint, const std::string& attribute,
                            const std::string& value);

/// The inverse of `parse_sensor`, with every attribute that has an effect.
SensorDescription describe_sensor(SensorSpec spec);

/// The rigid mount at which CARLA's spring arm comes to rest. The arm points at the parent's origin, and the
/// sensor's own rotation is relative to the arm. `lifted` is false for a `SpringArmGhost`.
Mount spring_arm_mount(const Mount& given, bool lifted);

}  // namespace roadtest
