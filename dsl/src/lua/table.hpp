#pragma once

#include <optional>
#include <vector>

#include "document/node.hpp"
#include "lua/sandbox.hpp"

namespace roadtest::dsl {

bool is_lua(const Source& source);

/// Runs a Lua file, and gives the scenario that it returns or each in its list; with `only`, just that one.
/// Their functions stay in `sandbox`.
std::vector<Node> run_lua(Sandbox& sandbox, const std::shared_ptr<const Source>& source,
                          std::optional<std::size_t> only = std::nullopt);

}  // namespace roadtest::dsl
