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

/// Finds the first two bodies that only the heights in their log keep apart.
class OverpassFinder {
 public:
  /// Call with each Frame, as it is read without a map. With `on_map`, the same Frame as it is read with one,
  /// only the bodies count that the map puts on one level.
  void observe(const Frame& frame, const Frame* on_map = nullptr);
  /// The start of a warning, which names the two, their heights and the time. Empty if there are none.
  const std::string& finding() const { return finding_; }

 private:
  double time_ = 0;
  std::vector<std::optional<MovingBox>> bodies_;  ///< By ActorId, in the previous Frame.
  std::string finding_;
};

}  // namespace roadtest::dsl
