#pragma once

#include <optional>
#include <string>
#include <vector>

#include "sensor_choice.hpp"

namespace roadtest::render {

/// The Frames whose readings are rendered.
struct Schedule {
  std::vector<bool> is_chosen{};  ///< By a Frame's position in the source, up to the last that is chosen.
  std::size_t count = 0;
  double first = 0;  ///< The times of the first reading and of the last.
  double last = 0;
  std::string reason{};  ///< Why this time was chosen, if the options gave none.
};

/// Finds the readings that the options' times ask for, without rendering any. Throws InputError if there is
/// none, or if the sensor is not valid.
Schedule make_schedule(const Source& source, const ChosenSensor& chosen, const RenderOptions& options,
                       Layout layout);

}  // namespace roadtest::render
