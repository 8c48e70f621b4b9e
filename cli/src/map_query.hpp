#pragma once

#include <iosfwd>

#include "roadtest/model/town_view.hpp"

namespace roadtest::cli {

/// Answers each JSON line with one line, as soon as it is read. A bad query gets `{"error": "…"}`.
void answer_queries(const TownView& town, std::istream& queries, std::ostream& answers);

}  // namespace roadtest::cli
