#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "roadtest/geometry/sweep.hpp"
#include "roadtest/runner/check.hpp"
#include "roadtest/trace/trace.hpp"

/// What a CSV log may fail to show. Its gaps are in trace_gaps.hpp.
namespace roadtest::dsl {

/// Makes a check throw InputError instead of passing, if the log is too short, if its actors' clocks or
/// spellings differ, or if the check needs speeds that are in doubt. `doubts` must outlive the check.
void guard_against_faulty_log(Check& check, std::span<const SpeedDoubt> doubts);

/// Finds the first two bodies that only their heights keep apart, for a log with no map to confirm a bridge.
class OverpassFinder {
 public:
  /// Call with each Frame.
  void observe(const Frame& frame);
  /// The words of a warning, or nothing.
  const std::string& finding() const { return finding_; }

 private:
  double time_ = 0;
  std::vector<std::optional<MovingBox>> bodies_;  ///< By ActorId, in the previous Frame.
  std::string finding_;
};

}  // namespace roadtest::dsl
