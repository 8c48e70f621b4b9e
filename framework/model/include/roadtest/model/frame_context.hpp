#pragma once

#include <memory>

#include "roadtest/model/frame.hpp"

namespace roadtest {

/// The state in which one run's expressions and hooks are evaluated, such as a Lua state.
class Interpreter {
 public:
  virtual ~Interpreter() = default;

  /// Called for each Frame in order, before anything is evaluated on that Frame.
  virtual void observe(const Frame& frame) = 0;
  /// Throws InputError when the state cannot be copied, as when it holds a Lua file's functions.
  virtual std::unique_ptr<Interpreter> clone() const = 0;
};

/// One Frame, with the state that all of a run's expectations and expressions share. It is valid for one
/// call, so that nothing which is copied with a run keeps an address in it.
struct FrameContext {
  const Frame& frame;
  Interpreter* interpreter = nullptr;  ///< Null when the scenario has no expression or hook.
};

}  // namespace roadtest
