#include "roadtest/suites/episode.hpp"

#include <fmt/core.h>

#include "roadtest/dsl/compose.hpp"

namespace roadtest {

std::string Episode::yaml(const std::filesystem::path& file) const {
  return fmt::format("name: {}\nmap: {}\n{}", yaml_text(name), yaml_map(*town, file), keys);
}

}  // namespace roadtest
