#pragma once

#include <string>
#include <string_view>

#include "roadtest/sensors/reading.hpp"

namespace roadtest {

/// The line of column names for a sensor's readings. Empty for a camera or a lidar, which have no CSV form.
std::string_view readings_csv_header(const SensorOptions& sensor);

/// A reading's lines, whose numbers read back exactly. A radar has one for each detection.
std::string readings_csv_rows(const Reading& reading);

/// True if the text starts with one of those headers.
bool is_readings_csv(std::string_view text);

}  // namespace roadtest
