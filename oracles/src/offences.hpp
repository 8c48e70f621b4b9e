#pragma once

#include <span>
#include <vector>

#include "roadtest/model/expectation.hpp"

namespace roadtest {

struct Offence {
  SignalId signal{};
  Verdict verdict;
};

/// The times that vehicles passed a line which they should not have. A signal may govern only some of the
/// ways through a junction, so a charge stands only once the vehicle is seen to take one of them.
class Offences {
 public:
  explicit Offences(const Map& map) : map_(&map) {}

  /// `lines` are those that forbade this one passage.
  void charge(ActorId vehicle, std::span<const SignalLine* const> lines, Verdict failure);

  /// Settles the charges whose vehicles have shown their way.
  void observe(const Frame& frame) {
    if (!open_.empty()) settle(frame, false);
  }
  /// Settles the rest by the nearest way. A vehicle that has shown none has the benefit of the doubt.
  void conclude(const Frame& last) { settle(last, true); }

  /// In order of time.
  std::span<const Offence> proven() const { return proven_; }

 private:
  struct Charge {
    ActorId vehicle{};
    Offence offence;
    std::vector<LaneId> governed;  ///< The lanes of the ways that the signals govern.
    std::vector<LaneId> free;      ///< Those of the others from the same line.
  };

  void settle(const Frame& frame, bool is_last);
  void prove(Offence offence);

  const Map* map_;
  std::vector<Charge> open_;
  std::vector<Offence> proven_;
};

}  // namespace roadtest
