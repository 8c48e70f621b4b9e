#include "roadtest/suites/episode.hpp"

#include <fmt/core.h>

#include "roadtest/dsl/compose.hpp"
#include "roadtest/dsl/load.hpp"

namespace roadtest {

std::string Episode::yaml(const std::filesystem::path& file) const {
  return fmt::format("name: {}\nmap: {}\n{}", yaml_text(name), yaml_map(*town, file), keys);
}

Case Episode::load(const std::filesystem::path& file, TownCache& towns,
                   const PythonAgentFactory& python) const {
  return parse_cases(yaml(file), file, towns, {.allow_exec = true, .python_agent = python}).front();
}

}  // namespace roadtest
