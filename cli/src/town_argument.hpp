#pragma once

#include <memory>
#include <string>

#include "common_arguments.hpp"

namespace roadtest::cli {

/// The `MAP` argument and the `--map-path` option.
struct TownArgument {
  std::string map;
  MapArguments maps;

  Arguments arguments() {
    return Arguments{{"MAP", &map, "An OpenDRIVE file, a map's name, or a generator in YAML"}} +
           maps.arguments();
  }
  std::shared_ptr<const Town> load(const Console& console) { return maps.find(map, console); }
};

}  // namespace roadtest::cli
