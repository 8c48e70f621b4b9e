#pragma once

#include <functional>
#include <optional>
#include <string>

#include "roadtest/model/frame_context.hpp"

namespace roadtest {

/// A function of a Frame. `evaluate` returns nothing while a value that it needs is missing, and
/// throws InputError when evaluation fails.
template <class Value>
struct Expression {
  std::string text;  ///< The source text, for messages.
  std::function<std::optional<Value>(const FrameContext&)> evaluate;
};

using Condition = Expression<bool>;
using Measure = Expression<double>;

inline bool holds(const Condition& condition, const FrameContext& now) {
  return condition.evaluate(now).value_or(false);
}

}  // namespace roadtest
