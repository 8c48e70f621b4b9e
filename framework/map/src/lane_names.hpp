#pragma once

#include <optional>
#include <string_view>

#include "roadtest/map/lane.hpp"

/// Parses OpenDRIVE's names of lane types, marking types and colours, ignoring case. An unknown name gives
/// `other`.
namespace roadtest {

LaneType lane_type_named(std::string_view word);
MarkType mark_type_named(std::string_view word);
MarkColor mark_color_named(std::string_view word);

}  // namespace roadtest
