#pragma once

#include <filesystem>
#include <string>
#include <string_view>

#include "roadtest/map/map.hpp"

namespace roadtest {

inline constexpr std::size_t largest_map_file = 500'000'000;  ///< In bytes.

/// The reader warns of a gap wider than this many metres within a driving lane or between two linked ones.
inline constexpr double widest_lane_gap = 0.25;

/// Reads OpenDRIVE 1.4 to 1.8. Throws InputError with the line, the road and the cause.
Map load_opendrive(const std::filesystem::path& file);

/// Reads OpenDRIVE from UTF-8 text, whatever encoding the text declares. Messages call it `file_name`.
Map parse_opendrive(std::string_view xml, const std::string& file_name = "map.xodr");

}  // namespace roadtest
