#pragma once

#include <iosfwd>

#include "roadtest/model/town_view.hpp"

namespace roadtest::cli {

/// Answers each line of JSON in `queries` with one line, flushed at once. A bad query gets `{"error": "…"}`.
void answer_queries(const TownView& town, std::istream& queries, std::ostream& answers);

}  // namespace roadtest::cli
