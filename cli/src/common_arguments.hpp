#pragma once

#include <optional>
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
  /// Made on first use.
  TownCache& towns();
  /// The town for a MAP argument. Prints its warnings.
  std::shared_ptr<const Town> find(const std::string& map, const Console& console);
  /// Those of the maps loaded since the last call.
  void print_warnings(const Console& console);
  /// As it was given, for a command to run again: empty, or starting with a space.
  std::string as_given() const;

 private:
  std::vector<std::string> folders_;
  std::optional<TownCache> towns_;
};

/// `--set`, `--agent` and `--allow-exec`.
struct ScenarioArguments {
  LoadOptions options;

  Arguments arguments();
  LoadOptions for_console(const Console& console) const;
  std::string as_given() const;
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
  /// 0 is one for each core. Throws InputError for too many.
  unsigned count() const;

 private:
  std::uint64_t jobs_ = 0;
};

}  // namespace roadtest::cli
