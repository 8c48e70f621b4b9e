#include "roadtest/carla/maps.hpp"

#include <algorithm>
#include <set>

namespace roadtest::carla {

std::string short_map_name(const std::string& name) {
  const bool is_long = name.find("Carla/Maps/") != std::string::npos && !name.ends_with(".xodr");
  return is_long ? name.substr(name.rfind('/') + 1) : name;
}

std::string map_name_for(const std::string& wanted, const Town& town) {
  const std::string layered = town.map().name() + "_Opt";
  return short_map_name(wanted) == layered ? layered : town.map().name();
}

std::vector<std::string> available_maps(const TownCache& towns) {
  std::set<std::string> names;
  for (const std::string& name : towns.known_names()) {
    names.insert(name);
    if (name.starts_with("Town") && !name.ends_with("_Opt")) names.insert(name + "_Opt");
  }
  return {names.begin(), names.end()};
}

Scenario empty_scenario(std::shared_ptr<const Town> town) {
  return {.town = std::move(town), .quirks = {.carla_physics = true}};
}

}  // namespace roadtest::carla
