#include "roadtest/carla/blueprint_library.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <ranges>

#include <fmt/core.h>

#include "roadtest/base/diagnostic.hpp"
#include "roadtest/base/id.hpp"
#include "roadtest/base/text.hpp"
#include "roadtest/model/vehicle_class.hpp"
#include "roadtest/world/blueprint.hpp"
#include "roadtest/world/measured_size.hpp"

namespace roadtest::carla {
namespace {

using enum Definition::Availability;
using Words = std::initializer_list<std::string_view>;

constexpr std::array paints{"255,255,255", "20,20,22",  "170,172,178", "75,78,84",
                            "150,20,25",   "25,55,125", "30,80,55"};

bool mentions(std::string_view id, Words words) {
  return std::ranges::any_of(words, [&](std::string_view word) { return id.find(word) != id.npos; });
}

Attribute read_only(std::string id, std::string value, AttributeType type = AttributeType::text) {
  return {std::move(id), type, {std::move(value)}, false};
}

Attribute read_only_number(std::string id, int value) {
  return read_only(std::move(id), std::to_string(value), AttributeType::integer);
}

Attribute read_only_flag(std::string id, bool value) {
  return read_only(std::move(id), value ? "true" : "false", AttributeType::boolean);
}

Attribute role_names(std::vector<std::string> names) {
  return {"role_name", AttributeType::text, std::move(names)};
}

/// CARLA's word for the vehicle's class. It calls one pickup a truck, which drives like a car here.
std::string base_type_of(std::string_view id) {
  constexpr std::array words{"bicycle", "motorcycle", "car", "van", "bus", "truck"};
  return mentions(id, {"cybertruck"}) ? "truck" : words.at(index_of(vehicle_class_of(id)));
}

std::string special_type_of(std::string_view id) {
  if (mentions(id, {"ambulance", "firetruck", "police", "dodgecop"})) return "emergency";
  if (mentions(id, {"crown", "taxi"})) return "taxi";
  return mentions(id, {"etron", "microlino", "prius", "tesla"}) ? "electric" : "";
}

/// `paint` picks the default colour, so that a fleet of default blueprints is not all white.
std::vector<Attribute> vehicle_attributes(std::string_view id, std::size_t paint) {
  const std::string base_type = base_type_of(id);
  const bool has_doors = mentions(id, {"_202", "ambulance", "crown", "firetruck", "sprinter", "taxi"});
  const bool is_newer = has_doors || mentions(id, {"cybertruck", "european_hgv", "fuso"});
  std::vector<std::string> colours(paints.begin(), paints.end());
  std::ranges::rotate(colours, colours.begin() + static_cast<std::ptrdiff_t>(paint % paints.size()));
  return {role_names({"autopilot", "scenario", "ego_vehicle"}),
          {"color", AttributeType::colour, colours},
          {"sticky_control", AttributeType::boolean, {"true"}},
          {"terramechanics", AttributeType::boolean, {"false"}},
          read_only("object_type", ""),
          read_only("base_type", base_type),
          read_only("special_type", special_type_of(id)),
          read_only_number("number_of_wheels", base_type.ends_with("cycle") ? 2 : 4),
          read_only_number("generation", is_newer ? 2 : 1),
          read_only_flag("has_dynamic_doors", has_doors),
          read_only_flag("has_lights", base_type != "bicycle")};
}

std::vector<Attribute> walker_attributes(const Blueprint& walker) {
  constexpr double half_height_of_tallest_child = 0.8;
  return {role_names({"pedestrian"}),
          {"speed", AttributeType::real, {"0.0", "1.4", "2.8"}},
          {"is_invincible", AttributeType::boolean, {"true"}},
          {"use_wheelchair", AttributeType::boolean, {"false"}},
          read_only_flag("can_use_wheelchair", false),
          read_only("gender", "other"),
          read_only("age", walker.half_size.z < half_height_of_tallest_child ? "child" : "adult"),
          read_only_number("generation", walker.id > "walker.pedestrian.0014" ? 2 : 1)};
}

Definition definition_of(const Blueprint& body, std::size_t position) {
  // The blueprint that is named here was renamed before 0.9.15.
  const bool is_current =
      measured_half_size(body.id, CarlaSeries::v0_9) && body.id != "vehicle.lincoln.mkz2017";
  return {body.id,
          body.kind == ActorKind::vehicle  ? vehicle_attributes(body.id, position)
          : body.kind == ActorKind::walker ? walker_attributes(body)
                                           : std::vector{role_names({"prop"})},
          is_current ? listed : unlisted};
}

void add_sensors(std::vector<Definition>& all) {
  for (const SensorBlueprint& sensor : sensor_blueprints()) {
    Definition definition{sensor.id};
    for (const auto& [id, type, recommended] : sensor.attributes)
      definition.attributes.push_back({id, type, recommended});
    all.push_back(definition);
    if (sensor.id != "sensor.camera.rgb") continue;
    for (const char* camera : {"cosmos_visualization", "dvs", "normals", "optical_flow"})
      all.push_back({fmt::format("sensor.camera.{}", camera), definition.attributes, unsupported});
  }
}

std::vector<Definition> make_definitions() {
  const auto number = [](const char* id, const char* value) {
    return Attribute{id, AttributeType::real, {value}};
  };
  const Attribute no_role = role_names({"default"});
  std::vector<Definition> all{
      {std::string(collision_sensor), {no_role}},
      {std::string(lane_invasion_sensor), {no_role}},
      {std::string(walker_controller), {no_role}},
      {std::string(mesh_prop),
       {no_role, {"mesh_path", AttributeType::text, {""}}, number("mass", "0.0"), number("scale", "1.0")}},
      {std::string(friction_trigger),
       {no_role, number("friction", "3.5"), number("extent_x", "1.0"), number("extent_y", "1.0"),
        number("extent_z", "1.0")}}};
  for (const Blueprint& body : blueprints()) all.push_back(definition_of(body, all.size()));
  add_sensors(all);
  std::ranges::sort(all, {}, &Definition::id);
  for (std::uint32_t uid = 0; Definition& definition : all) {
    definition.uid = ++uid;
    definition.attributes.push_back({"ros_name", AttributeType::text, {definition.id}});
  }
  return all;
}

template <class Items>
std::string suggest_id(std::string_view id, const Items& items) {
  std::vector<std::string> ids;
  for (const auto& item : items) ids.push_back(item.id);
  return near_suggestion(id, ids);
}

}  // namespace

const Attribute* Definition::find(std::string_view attribute) const {
  const auto found = std::ranges::find(attributes, attribute, &Attribute::id);
  return found != attributes.end() ? &*found : nullptr;
}

std::string_view Description::value_of(std::string_view attribute) const {
  const auto found = attributes.find(attribute);
  return found != attributes.end() ? found->second : std::string_view();
}

AttributeType Description::type_of(std::string_view attribute) const {
  const Definition* definition = find_definition(id);
  const Attribute* known = definition != nullptr ? definition->find(attribute) : nullptr;
  return known != nullptr ? known->type : AttributeType::text;
}

std::span<const Definition> definitions() {
  static const std::vector<Definition> all = make_definitions();
  return all;
}

const Definition* find_definition(std::string_view id) {
  const auto all = definitions();
  const auto found = std::ranges::lower_bound(all, id, std::less{}, &Definition::id);
  return found != all.end() && found->id == id ? &*found : nullptr;
}

void check_attribute(const Definition& definition, const std::string& attribute, const std::string& value) {
  const Attribute* known = definition.find(attribute);
  if (known == nullptr) {
    throw InputError(fmt::format("{} has no attribute \"{:.60}\"{}", definition.id, attribute,
                                 suggest_id(attribute, definition.attributes)));
  }
  constexpr std::size_t longest_value = 1000;
  const auto require = [&](bool holds, std::string_view what) {
    if (!holds)
      throw InputError(
          fmt::format("{} of {} must be {}, not \"{:.60}\"", attribute, definition.id, what, value));
  };
  require(value.size() <= longest_value, "at most 1,000 bytes long");
  if (attribute != "ros_name" &&
      std::ranges::count(sensor_blueprints(), definition.id, &SensorBlueprint::id) > 0)
    return check_sensor_attribute(definition.id, attribute, value);
  const std::string word = lower_case(trimmed(value));
  if (known->type == AttributeType::colour) parse_colour(value);
  if (known->type == AttributeType::boolean) require(word == "true" || word == "false", "true or false");
  if (known->type == AttributeType::real || known->type == AttributeType::integer)
    require(parse_number(value).has_value(), "a number");
}

Description completed(Description description) {
  const Definition* definition = find_definition(description.id);
  if (definition == nullptr) {
    throw InputError(fmt::format("there is no blueprint \"{:.60}\"{}", description.id,
                                 suggest_id(description.id, definitions())));
  }
  if (definition->availability == unsupported) throw InputError("roadtest has no " + description.id);
  for (const auto& [id, value] : description.attributes) check_attribute(*definition, id, value);
  for (const Attribute& attribute : definition->attributes)
    description.attributes.try_emplace(attribute.id, attribute.recommended.front());
  return description;
}

Colour parse_colour(std::string_view text) {
  std::vector<std::uint8_t> channels;
  bool is_valid = true;
  for (const auto part : std::views::split(text, ',')) {
    const double value = parse_number({part.begin(), part.end()}).value_or(-1);
    is_valid = is_valid && value >= 0 && value <= UINT8_MAX && value == std::floor(value);
    if (is_valid) channels.push_back(static_cast<std::uint8_t>(value));
  }
  if (!is_valid || channels.size() != 3)
    throw InputError(fmt::format(R"(color must be "R,G,B", with each from 0 to 255, not "{:.60}")", text));
  return {channels[0], channels[1], channels[2]};
}

std::string to_string(Colour colour) { return fmt::format("{},{},{}", colour.r, colour.g, colour.b); }

}  // namespace roadtest::carla
