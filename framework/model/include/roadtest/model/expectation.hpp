#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>

#include "roadtest/base/diagnostic.hpp"
#include "roadtest/model/frame_context.hpp"
#include "roadtest/model/town_view.hpp"

namespace roadtest {

/// When, where and to whom something happened.
struct Moment {
  std::int64_t tick = 0;
  double time = 0;
  std::string actor;             ///< Empty when it concerns no one actor.
  std::optional<Vec3> position;  ///< That actor's.
};

struct Verdict {
  bool passed = true;
  std::string message;           ///< What was seen and what was expected, for a pass too.
  std::optional<Moment> moment;  ///< Of the first failure; every failure has one.
  /// How far the run stayed from failing, in the expectation's own unit: at most 0 for a failure.
  std::optional<double> margin;
  /// It failed only because the run never put it to the test, as when its actor never appeared. Such a
  /// failure shows no fault, so it does not satisfy `fails`.
  bool untested = false;
};

/// Judges one run from its Frames alone.
class Expectation {
 public:
  virtual ~Expectation() = default;

  /// Called for each Frame in order, from tick 0. The steps between them may be uneven.
  virtual void observe(const FrameContext& now) = 0;
  /// True once this expectation's rules end the run. A run ends when that is true of all its expectations.
  virtual bool has_ended() const { return false; }
  /// Called once, with the last Frame observed.
  virtual Verdict conclude(const FrameContext& end) = 0;
  /// An independent copy that has seen the same Frames.
  virtual std::unique_ptr<Expectation> clone() const {
    throw InputError("this expectation cannot be copied");
  }
};

/// What an expectation is given besides the Frames. The town must outlive it.
struct OracleContext {
  const TownView& town;
  TraceChannels channels;
};

/// Throws InputError when the context lacks what the expectation needs: it never passes by default.
using ExpectationFactory = std::function<std::unique_ptr<Expectation>(const OracleContext&)>;

}  // namespace roadtest
