#include "map_store.hpp"

#include <algorithm>

#include <fmt/core.h>

#include "roadtest/base/digest.hpp"
#include "roadtest/base/text.hpp"
#include "roadtest/carla/detour_mesh.hpp"
#include "roadtest/carla/maps.hpp"
#include "roadtest/map/opendrive.hpp"

namespace roadtest::server {

std::vector<std::string> MapStore::names() const {
  std::vector<std::string> all = carla::available_maps(towns_);
  if (std::ranges::count(all, first_.name) == 0) all.push_back(first_.name);
  return all;
}

ServedMap MapStore::find(const std::string& wanted) {
  const std::string name = carla::short_map_name(wanted);
  if (name.empty()) return current_;
  if (name == carla::opendrive_map && received_) return *received_;
  if (name == first_.name || name == first_.name + "_Opt") return {name, first_.town};
  const std::vector<std::string> known = names();
  if (std::ranges::none_of(known,
                           [&](const std::string& one) { return name == one || name == one + "_Opt"; })) {
    throw InputError(
        fmt::format("there is no map \"{:.100}\": give roadtest serve its folder with --map-path; it has {}",
                    wanted, listed(known, "and")));
  }
  return {name, towns_.find(name)};
}

void MapStore::select(ServedMap map) {
  if (map.town != current_.town) {
    navigation_files_.erase("");
    opendrive_.reset();
  }
  current_ = std::move(map);
}

const Town& MapStore::receive(std::string opendrive) {
  received_.reset();
  auto town = std::make_shared<const Town>(parse_opendrive(opendrive, carla::opendrive_map));
  received_ = {carla::opendrive_map, town, std::make_shared<const std::string>(std::move(opendrive))};
  return *town;
}

const std::string& MapStore::opendrive() {
  if (current_.sent_text) return *current_.sent_text;
  return opendrive_ ? *opendrive_ : opendrive_.emplace(towns_.opendrive_of(*current_.town));
}

const ClientFile& MapStore::navigation_file() {
  const auto [entry, is_new] = navigation_files_.try_emplace(current_.town->label());
  ClientFile& file = entry->second;
  if (is_new) {
    file.bytes = carla::detour_mesh(current_.town->mesh());
    file.name = fmt::format("Carla/Maps/Nav/roadtest-{}.bin", digest_of(file.bytes));
  }
  return file;
}

}  // namespace roadtest::server
