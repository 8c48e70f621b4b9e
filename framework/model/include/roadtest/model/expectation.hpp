#pragma once

#include <functional>
#include <memory>

#include "roadtest/base/diagnostic.hpp"
#include "roadtest/model/frame_context.hpp"
#include "roadtest/model/town_view.hpp"
#include "roadtest/model/verdict.hpp"

namespace roadtest {

/// Judges one run from its Frames alone.
class Expectation {
 public:
  virtual ~Expectation() = default;

  /// Called for each Frame in order, from tick 0. The time step may vary.
  virtual void observe(const FrameContext& now) = 0;
  /// True once this expectation's rules end the run. A run ends when that is true of all its expectations.
  virtual bool has_ended() const { return false; }
  /// True if the Verdict is still meaningful for a run that an agent's failure cut short.
  virtual bool judges_partial_runs() const { return false; }
  /// Called once, with the last Frame observed.
  virtual Verdict conclude(const FrameContext& end) = 0;
  /// An independent copy that has seen the same Frames. Throws InputError if the state cannot be copied.
  virtual std::unique_ptr<Expectation> clone() const = 0;
};

/// Implements `clone` with the copy constructor of `Derived`, which must hold no address of its own members.
template <class Derived, class Base = Expectation>
// NOLINTNEXTLINE(bugprone-crtp-constructor-accessibility): the constructors are inherited from `Base`.
class CopyableExpectation : public Base {
 public:
  using Base::Base;

  std::unique_ptr<Expectation> clone() const final {
    return std::make_unique<Derived>(static_cast<const Derived&>(*this));
  }
};

/// An expectation's inputs besides the Frames. The town must outlive the expectation.
struct OracleContext {
  const TownView& town;
  TraceChannels channels;
};

/// Makes an expectation for one run. Throws InputError when the context lacks data that the expectation
/// needs, so that missing data never gives a pass.
using ExpectationFactory = std::function<std::unique_ptr<Expectation>(const OracleContext&)>;

}  // namespace roadtest
