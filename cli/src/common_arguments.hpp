#pragma once

#include <memory>
#include <mutex>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "command.hpp"
#include "roadtest/dsl/selection.hpp"
#include "roadtest/runner/town_cache.hpp"

/// Groups of options that several commands take.
namespace roadtest::cli {

/// `--map-path`.
class MapArguments {
 public:
  Arguments arguments();
  /// The cache that searches the `--map-path` folders, created on first use.
  TownCache& towns();
  /// Loads the town for a MAP argument, and prints the map's warnings.
  std::shared_ptr<const Town> find(const std::string& map, const Console& console);
  /// Prints the warnings of the maps loaded since the last call, at most five for each map.
  void print_warnings(const Console& console);
  /// The `--map-path` options as shell words for a rerun command, each with a leading space.
  std::string as_given() const;

 private:
  std::vector<std::string> folders_;
  std::optional<TownCache> towns_;
};

/// `--set`, `--agent` and `--allow-exec`.
class ScenarioArguments {
 public:
  LoadOptions options;

  Arguments arguments();
  /// The options to load scenarios with. They note each file that a scenario uses, for `claim_files_used`.
  LoadOptions for_console(const Console& console) const;
  std::string as_given() const;
  /// Adds the files that the cases built so far have used to `claims`, as inputs. Throws InputError.
  void claim_files_used(FileClaims& claims) const;

 private:
  struct FilesUsed {
    std::mutex mutex;
    std::set<std::filesystem::path> paths;
  };

  std::shared_ptr<FilesUsed> used_ = std::make_shared<FilesUsed>();
};

/// `--filter`, `--tag` and `--shard`.
class SelectionArguments {
 public:
  Arguments arguments();
  Selection selection() const;

 private:
  Selection selection_;
  std::string shard_;
};

/// `--jobs`.
class JobsArgument {
 public:
  Arguments arguments();
  /// The number of threads; 0 means one per core. Throws InputError above 256.
  unsigned count() const;

 private:
  std::uint64_t jobs_ = 0;
};

}  // namespace roadtest::cli
