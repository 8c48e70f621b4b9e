#pragma once

#include <functional>
#include <optional>
#include <string>

#include "roadtest/model/frame_context.hpp"

namespace roadtest {

/// A question to put to each Frame. It has no answer while an actor that it names is absent, and throws
/// InputError when it cannot be evaluated.
template <class Value>
struct Expression {
  std::string text;  ///< For messages.
  std::function<std::optional<Value>(const FrameContext&)> evaluate;
};

using Condition = Expression<bool>;
using Measure = Expression<double>;

inline bool holds(const Condition& condition, const FrameContext& now) {
  return condition.evaluate(now).value_or(false);
}

}  // namespace roadtest
