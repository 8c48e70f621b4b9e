#pragma once

#include <memory>
#include <optional>

#include "lua/interpreter.hpp"
#include "roadtest/model/expectation.hpp"

namespace roadtest::dsl {

/// The Lua functions of one `hook` expectation.
struct Hook {
  std::optional<FunctionId> on_start;
  std::optional<FunctionId> on_tick;
  std::optional<FunctionId> on_event;
  std::optional<FunctionId> on_end;
};

/// An expectation that holds unless one of the hook's functions calls `fail`. None is called after that.
std::unique_ptr<Expectation> expect_hook(const Hook& hook);

}  // namespace roadtest::dsl
