#include "roadtest/map/generators.hpp"

namespace roadtest {

std::optional<std::string_view> builtin_map(std::string_view name) {
  if (name != "town") return std::nullopt;
  return
#include "town.xodr.inc"
      ;
}

std::vector<std::string> builtin_map_names() { return {"town"}; }

}  // namespace roadtest
