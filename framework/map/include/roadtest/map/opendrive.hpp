#pragma once

#include <filesystem>
#include <string>
#include <string_view>

#include "roadtest/map/map.hpp"

namespace roadtest {

/// Reads OpenDRIVE 1.4 to 1.8. Throws InputError with the line, the road and the cause.
Map load_opendrive(const std::filesystem::path& file);

/// The same from memory; messages call it `file_name`.
Map parse_opendrive(std::string_view xml, const std::string& file_name = "map.xodr");

}  // namespace roadtest
