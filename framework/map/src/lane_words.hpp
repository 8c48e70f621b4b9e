#pragma once

#include <optional>
#include <string_view>

#include "roadtest/map/lane.hpp"

/// OpenDRIVE's words, in any case. One that has no value of its own is `other`.
namespace roadtest {

LaneType lane_type_named(std::string_view word);
MarkType mark_type_named(std::string_view word);
MarkColor mark_color_named(std::string_view word);

}  // namespace roadtest
