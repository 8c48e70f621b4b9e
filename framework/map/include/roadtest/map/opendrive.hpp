#pragma once

#include <filesystem>
#include <string>
#include <string_view>

#include "roadtest/map/map.hpp"

namespace roadtest {

inline constexpr std::size_t largest_map_file = 500'000'000;  ///< In bytes.

/// Metres by which a driving lane may miss the next, or jump, before the reader warns of it.
inline constexpr double widest_lane_gap = 0.25;

/// Reads OpenDRIVE 1.4 to 1.8. Throws InputError with the line, the road and the cause.
Map load_opendrive(const std::filesystem::path& file);

/// Reads OpenDRIVE from UTF-8 text, whatever encoding the text declares. Messages call it `file_name`.
Map parse_opendrive(std::string_view xml, const std::string& file_name = "map.xodr");

}  // namespace roadtest
