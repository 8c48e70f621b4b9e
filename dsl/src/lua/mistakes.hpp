#pragma once

#include <string>
#include <vector>

#include "lua/purpose.hpp"
#include "lua/scope.hpp"

/// Finds valid Lua that can never be true, or that silently drops a value. Each function throws InputError.
namespace roadtest::dsl {

/// Refuses what is a mistake anywhere in a file: a decimal comma, a surplus argument or `not a == b`.
void refuse_file_mistakes(const Scope& scope);

/// Refuses those too, and also comparisons and results that make no sense for the purpose.
void refuse_mistakes(const Scope& scope, Purpose purpose);

/// Refuses a hook's comparison with a field or a kind that no event has. Returns the names that it compares
/// with an event's `actor` or `other`, for the caller to check.
std::vector<std::string> check_event_comparisons(const Scope& scope);

}  // namespace roadtest::dsl
