#pragma once

namespace roadtest::dsl {

/// What an expression or a Lua function is used for. The first three are conditions.
enum class Purpose {
  invariant,   ///< The condition of `always`, which a tick decides by being false.
  occurrence,  ///< The condition of `never` or `eventually`, which a tick decides by being true.
  trigger,     ///< `when`, `after` or `end_when`, for which no answer is the same as false.
  measure,
  hook,
};

}  // namespace roadtest::dsl
