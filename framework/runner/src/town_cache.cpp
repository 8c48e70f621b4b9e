#include "roadtest/runner/town_cache.hpp"

#include <algorithm>
#include <cstdlib>
#include <sstream>
#include <utility>

#include <fmt/core.h>

#include "roadtest/base/files.hpp"
#include "roadtest/base/lazy.hpp"
#include "roadtest/base/text.hpp"
#include "roadtest/map/generators.hpp"
#include "roadtest/map/included_files.hpp"
#include "roadtest/map/opendrive.hpp"

namespace roadtest {
namespace {

namespace fs = std::filesystem;

/// The cache's capacity. It is limited because a sweep over a map generator's parameters makes a town for
/// each case.
constexpr std::size_t most_towns = 32;

bool is_file(const fs::path& path) {
  std::error_code ignored;
  return fs::is_regular_file(path, ignored);
}

/// The paths in a folder; empty if the folder cannot be read.
std::vector<fs::path> entries_of(const fs::path& folder) {
  std::error_code ignored;
  std::vector<fs::path> entries(fs::directory_iterator(folder, ignored), fs::directory_iterator());
  std::ranges::sort(entries);
  return entries;
}

/// The map folders under CARLA_ROOT, which differ between packages and source builds of CARLA 0.9 and 0.10.
void add_carla_folders(const fs::path& root, std::vector<fs::path>& folders) {
  for (const char* project : {"CarlaUE4", "CarlaUnreal", "Unreal/CarlaUE4", "Unreal/CarlaUnreal"}) {
    const fs::path maps = root / project / "Content/Carla/Maps";
    folders.push_back(maps / "OpenDrive");
    for (const fs::path& large_map : entries_of(maps)) {
      if (large_map.extension().empty()) folders.push_back(large_map / "OpenDrive");
    }
  }
  folders.push_back(root);
}

}  // namespace

struct TownCache::Slot {
  Lazy<Town*> loaded;
  std::unique_ptr<Town> town;
  std::string generated_text;
};

TownCache::TownCache(std::vector<fs::path> map_path) : folders_(std::move(map_path)) {
  for (const fs::path& folder : folders_) {
    std::error_code ignored;
    if (!fs::is_directory(folder, ignored))
      throw InputError({.file = folder}, "there is no such folder of maps");
  }
  if (const char* list = std::getenv("ROADTEST_MAP_PATH")) {
    std::istringstream entries(list);
    for (std::string folder; std::getline(entries, folder, ':');) {
      if (!folder.empty()) folders_.emplace_back(folder);
    }
  }
  if (const char* root = std::getenv("CARLA_ROOT")) add_carla_folders(root, folders_);
}

std::shared_ptr<const Town> TownCache::find(const std::string& map, const fs::path& folder) {
  std::string portable = map;
  std::ranges::replace(portable, '\\', '/');  // As a path is typed on Windows.
  const fs::path path = folder / portable;
  if (is_file(path)) return load_file(path);
  if (fs::path(portable).has_parent_path()) {
    throw InputError(fmt::format("there is no map file {}", path.lexically_normal().string()));
  }

  const std::string name = map.ends_with(".xodr") ? path.stem().string() : map;
  for (const fs::path& searched : folders_) {
    if (is_file(searched / (name + ".xodr"))) return load_file(searched / (name + ".xodr"));
  }
  if (name == map) {
    if (const auto text = builtin_map(name)) return load(name, [&] { return parse_opendrive(*text, name); });
    if (is_file(folder / (name + ".xodr"))) return load_file(folder / (name + ".xodr"));
  }
  // A layered CARLA town, such as Town01_Opt, has the same roads as the town without the suffix.
  if (constexpr std::string_view layered = "_Opt"; name.ends_with(layered)) {
    return find(name.substr(0, name.size() - layered.size()), folder);
  }
  // A missing CARLA town is not a misspelling of another town, so none is suggested.
  const bool is_carlas = name.starts_with("Town") && name.size() > 5 && parse_number(name.substr(4, 2));
  const std::string near = is_carlas ? "" : near_suggestion(name, known_names());
  throw InputError(fmt::format(
      "there is no map \"{}\": give its path, or its folder in --map-path, ROADTEST_MAP_PATH or CARLA_ROOT{}",
      map, near));
}

std::shared_ptr<const Town> TownCache::generate(const std::string& label,
                                                const std::function<std::string()>& opendrive) {
  const std::shared_ptr<Slot> slot = slot_of(label);
  return load(label, [&] { return parse_opendrive(slot->generated_text = opendrive(), label); });
}

std::string TownCache::opendrive_of(const Town& town) {
  if (const auto text = builtin_map(town.label())) return std::string(*text);
  if (!fs::path(town.label()).is_absolute()) return slot_of(town.label())->generated_text;
  if (!included_files(town.label()).empty())
    throw InputError({.file = town.label()}, "this map includes other files, so it is not one text");
  return read_text_file(town.label(), largest_map_file);
}

std::vector<Diagnostic> TownCache::take_warnings() {
  const std::scoped_lock lock(mutex_);
  return std::exchange(warnings_, {});
}

std::shared_ptr<const Town> TownCache::load_file(const fs::path& file) {
  return load(fs::weakly_canonical(file), [&] { return load_opendrive(file); });
}

std::shared_ptr<const Town> TownCache::load(const std::string& label, const std::function<Map()>& read) {
  const std::shared_ptr<Slot> slot = slot_of(label);
  const Town* town = slot->loaded.get([&] {
    slot->town = std::make_unique<Town>(read(), label);
    const std::scoped_lock lock(mutex_);
    std::ranges::copy(slot->town->map().warnings(), std::back_inserter(warnings_));
    return slot->town.get();
  });
  return {slot, town};
}

std::shared_ptr<TownCache::Slot> TownCache::slot_of(const std::string& label) {
  const std::scoped_lock lock(mutex_);
  if (const auto found = slots_.find(label); found != slots_.end()) return found->second;
  if (slots_.size() >= most_towns) {
    std::erase_if(slots_, [](const auto& entry) { return entry.second.use_count() == 1; });
  }
  return slots_[label] = std::make_shared<Slot>();
}

std::vector<std::string> TownCache::known_names() const {
  std::vector<std::string> names;
  for (const auto& name : builtin_map_names()) names.emplace_back(name);
  for (const fs::path& folder : folders_) {
    for (const fs::path& file : entries_of(folder)) {
      if (file.extension() == ".xodr") names.push_back(file.stem());
    }
  }
  return names;
}

}  // namespace roadtest
