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
  bool update = false;        ///< Writes this run to `file` instead of comparing, and passes.
  /// The names or roles of the actors to compare. Empty means every vehicle and walker.
  std::vector<std::string> actors;
  /// The file's time minus the run's time, in seconds. The default is 0, or the difference of the two start
  /// times if that is over 1 s.
  std::optional<double> offset;
  /// True if the run and the file must last equally long; otherwise only their overlap in time is compared.
  bool whole = true;
};

/// True if the expectation will write `file`. Even with `update`, a recording, a CSV log or a file that is
/// only partly compared is kept, since a run cannot reproduce it.
bool overwrites_trace(const MatchesTrace& options);

/// Throws InputError when the file cannot be read or, with `update`, written.
std::unique_ptr<Expectation> expect(const MatchesTrace& options, const OracleContext& context);

}  // namespace roadtest
