#pragma once

#include <cstdint>
#include <map>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "roadtest/model/appearance.hpp"
#include "roadtest/sensors/sensor_blueprints.hpp"

/// What a CARLA server does, for the wire protocol and for Python's stand-in alike.
namespace roadtest::carla {

inline constexpr std::string_view collision_sensor = "sensor.other.collision";
inline constexpr std::string_view lane_invasion_sensor = "sensor.other.lane_invasion";
inline constexpr std::string_view walker_controller = "controller.ai.walker";
inline constexpr std::string_view friction_trigger = "static.trigger.friction";
inline constexpr std::string_view mesh_prop = "static.prop.mesh";

struct Attribute {
  std::string id;
  AttributeType type = AttributeType::text;
  std::vector<std::string> recommended;  ///< The first is the default.
  bool is_modifiable = true;
};

/// An entry of the blueprint library. Its tags are the words of its id.
struct Definition {
  enum class Availability : std::uint8_t {
    listed,
    unlisted,     ///< CARLA 0.9 lacks it, but it can be spawned by its id.
    unsupported,  ///< Scripts such as `manual_control.py` configure it, but spawning it is an error.
  };

  std::string id;
  std::vector<Attribute> attributes;
  Availability availability = Availability::listed;
  std::uint32_t uid = 0;

  /// Null if there is none of that id.
  const Attribute* find(std::string_view attribute) const;
};

using AttributeTexts = std::map<std::string, std::string, std::less<>>;

/// A blueprint's id, with some of its attributes.
struct Description {
  std::string id;
  AttributeTexts attributes{};

  /// Empty for an attribute that it lacks.
  std::string_view value_of(std::string_view attribute) const;
  /// Text, unless the library gives the attribute another type.
  AttributeType type_of(std::string_view attribute) const;
};

/// The library, sorted by id.
std::span<const Definition> definitions();
/// Null if there is none of that id.
const Definition* find_definition(std::string_view id);

/// Throws InputError if the blueprint lacks the attribute, or the value is not of its type.
void check_attribute(const Definition& definition, const std::string& attribute, const std::string& value);
/// The description with the default of each attribute that it leaves out. Throws InputError as
/// `check_attribute` does, and for a blueprint that is unknown or unsupported.
Description completed(Description description);

/// Reads `R,G,B`. Throws InputError for anything else.
Colour parse_colour(std::string_view text);
std::string to_string(Colour colour);

}  // namespace roadtest::carla
