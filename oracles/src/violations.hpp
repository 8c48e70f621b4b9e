#pragma once

#include <span>
#include <vector>

#include "roadtest/model/expectation.hpp"

namespace roadtest {

struct Violation {
  SignalId signal{};
  Verdict verdict;
};

/// The stop lines that vehicles crossed illegally. A signal may govern only some paths through a junction, so
/// a violation is pending until the vehicle is seen to take a governed path, which confirms it.
class ViolationLog {
 public:
  explicit ViolationLog(const Map& map) : map_(&map) {}

  /// Records one crossing. `lines` are all the lines that forbade the crossing.
  void report(ActorId vehicle, std::span<const SignalLine* const> lines, Verdict failure);

  /// Confirms or drops each pending violation whose vehicle has clearly taken a path.
  void observe(const Frame& frame) {
    if (!pending_.empty()) resolve(frame, false);
  }
  /// Resolves the remaining violations by each vehicle's nearest path. An unclear case is dropped.
  void conclude(const Frame& last) { resolve(last, true); }

  /// The confirmed violations, in order of time.
  std::span<const Violation> confirmed() const { return confirmed_; }

 private:
  struct PendingViolation {
    ActorId vehicle{};
    Violation violation;
    std::vector<LaneId> governed;    ///< The lanes of the paths that the signals govern.
    std::vector<LaneId> ungoverned;  ///< The lanes of the other paths from the same line.
  };

  void resolve(const Frame& frame, bool is_last);
  void confirm(Violation violation);

  const Map* map_;
  std::vector<PendingViolation> pending_;
  std::vector<Violation> confirmed_;
};

}  // namespace roadtest
