#pragma once

#include <string>

#include "roadtest/runner/case.hpp"

/// Results in words, as every report gives them.
namespace roadtest {

/// What failed, with its source line, then when, where and to whom. No final newline.
std::string explain(const Outcome& failure);

/// That for each failure of the case, or its error; and how to run it again. Empty for a pass.
std::string explain(const CaseResult& result);

}  // namespace roadtest
