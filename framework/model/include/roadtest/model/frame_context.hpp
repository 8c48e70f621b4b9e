#pragma once

#include <memory>

#include "roadtest/model/frame.hpp"

namespace roadtest {

class LaneTracker;

/// The state in which one run's expressions and hooks are evaluated, such as a Lua state.
class Interpreter {
 public:
  virtual ~Interpreter() = default;

  /// Called for each Frame in order, before anything is evaluated on that Frame.
  virtual void observe(const Frame& frame) = 0;
  /// Throws InputError when the state cannot be copied, as when it holds a Lua file's functions.
  virtual std::unique_ptr<Interpreter> clone() const = 0;
};

/// One Frame, with the state that all of a run's expectations and expressions share. Do not keep it beyond
/// the call that receives it: in a copy of the run, its pointers would still refer to the original.
struct FrameContext {
  const Frame& frame;
  Interpreter* interpreter = nullptr;  ///< Null when the scenario has no expression or hook.
  LaneTracker* lanes = nullptr;        ///< The Evaluator's lane lookups; null outside an Evaluator.

  /// The shared LaneTracker if there is one, and else the caller's own.
  LaneTracker& lanes_or(LaneTracker& own) const { return lanes != nullptr ? *lanes : own; }
};

}  // namespace roadtest
