#pragma once

#include <filesystem>
#include <memory>
#include <optional>
#include <string>
#include <vector>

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
  /// The names or roles of those to compare. Empty means every vehicle and walker.
  std::vector<std::string> actors;
  /// The file's clock less the run's. By default 0, unless they start over 1 s apart: then the starts meet.
  std::optional<double> offset;
  bool whole = true;  ///< Whether both must last equally long. If not, only the time that they share counts.
};

/// Whether `update` is carried out. No run can bring back a recording, or the part of a file that is not
/// compared, so those are kept.
bool renews(const MatchesTrace& options);

/// Throws InputError when the file cannot be read or, with `update`, written.
std::unique_ptr<Expectation> expect(const MatchesTrace& options, const OracleContext& context);

}  // namespace roadtest
