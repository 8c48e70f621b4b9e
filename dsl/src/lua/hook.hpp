#pragma once

#include <memory>
#include <optional>

#include "lua/script.hpp"

namespace roadtest::dsl {

struct Hook {
  std::optional<Function> on_start;
  std::optional<Function> on_tick;
  std::optional<Function> on_event;
  std::optional<Function> on_end;
};

/// Holds unless one of the functions calls `fail`. After that, none is called again.
std::unique_ptr<Expectation> watch(Hook hook, std::shared_ptr<Script> script);

}  // namespace roadtest::dsl
