#pragma once

#include <filesystem>
#include <functional>
#include <map>
#include <memory>
#include <mutex>
#include <string>
#include <vector>

#include "roadtest/runner/town.hpp"

namespace roadtest {

/// Finds maps, and loads each once. Any number of threads may share it.
class TownCache {
 public:
  /// Names are looked for in `map_path`, then in ROADTEST_MAP_PATH, then under CARLA_ROOT, then among the
  /// built-in maps. Throws InputError for an entry of `map_path` that is not a folder.
  explicit TownCache(std::vector<std::filesystem::path> map_path = {});

  /// The town for a map's name, or for a path relative to `folder`. Throws InputError when the map is missing
  /// or broken.
  std::shared_ptr<const Town> find(const std::string& map, const std::filesystem::path& folder = {});

  /// The town that has this label; `opendrive` is called only if there is none yet.
  std::shared_ptr<const Town> generate(const std::string& label,
                                       const std::function<std::string()>& opendrive);

  /// The names of the built-in maps, and of those in the folders.
  std::vector<std::string> known_names() const;
  /// The OpenDRIVE text of a town from this cache. Throws InputError if that is not one file.
  std::string opendrive_of(const Town& town);

  /// The OpenDRIVE reader's warnings on the maps that were loaded since the last call.
  std::vector<Diagnostic> take_warnings();

 private:
  struct Slot;

  std::shared_ptr<const Town> load(const std::string& label, const std::function<Map()>& read);
  std::shared_ptr<const Town> load_file(const std::filesystem::path& file);
  std::shared_ptr<Slot> slot_of(const std::string& label);

  std::vector<std::filesystem::path> folders_;
  std::mutex mutex_;
  std::map<std::string, std::shared_ptr<Slot>> slots_;
  std::vector<Diagnostic> warnings_;
};

}  // namespace roadtest
