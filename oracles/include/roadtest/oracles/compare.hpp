#pragma once

#include <filesystem>
#include <memory>

#include "roadtest/geometry/units.hpp"
#include "roadtest/model/expectation.hpp"

namespace roadtest {

/// The run stays within these tolerances of a stored trace, a CARLA recording or a CSV log.
struct MatchesTrace {
  std::filesystem::path file;
  double position = 0.1;      ///< In metres.
  double speed = 0.1;         ///< In m/s.
  double heading = infinity;  ///< In radians.
  bool update = false;        ///< Writes this run to `file` instead, and holds.
};

/// Throws InputError when the file cannot be read or, with `update`, written.
std::unique_ptr<Expectation> expect(const MatchesTrace& options, const Setting& setting);

}  // namespace roadtest
