#pragma once

#include <map>
#include <memory>
#include <optional>
#include <string>

#include "roadtest/runner/town_cache.hpp"

namespace roadtest::server {

struct ServedMap {
  std::string name;  ///< Such as `Town01_Opt`.
  std::shared_ptr<const Town> town;
  std::shared_ptr<const std::string> sent_text{};  ///< The OpenDRIVE, if a client sent it.
};

/// A file that clients fetch, and keep for ever under its name.
struct ClientFile {
  std::string name;
  std::string bytes;
};

/// The maps that clients may load, and the one that is loaded.
class MapStore {
 public:
  MapStore(TownCache& towns, ServedMap first) : towns_(towns), first_(first), current_(std::move(first)) {}

  const ServedMap& current() const { return current_; }
  std::vector<std::string> names() const;
  /// Throws InputError for a name that is not among the `names`, so that no client can name a file.
  ServedMap find(const std::string& wanted);
  void select(ServedMap map);
  /// Parses the text that `OpenDriveMap` stands for from now on. Throws InputError.
  const Town& receive(std::string opendrive);

  const std::string& opendrive();
  /// The walkers' navigation mesh; its bytes are empty on a map with no sidewalk. For a map that can have
  /// none, the first call throws InputError.
  const ClientFile& navigation_file();

 private:
  TownCache& towns_;
  ServedMap first_;
  ServedMap current_;
  std::optional<ServedMap> received_;
  std::optional<std::string> opendrive_;  ///< That of the present map, once a client has asked for it.
  std::map<std::string, ClientFile> navigation_files_;  ///< By the town's label, which a sent one lacks.
};

}  // namespace roadtest::server
