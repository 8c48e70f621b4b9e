#pragma once

#include <string>

#include "roadtest/runner/case.hpp"

/// The failure messages that all reports share.
namespace roadtest {

/// Describes a failed expectation: its message, source line, time, actor and position. No final newline.
std::string explain(const Outcome& failure);

/// Describes a case's input error, or each of its failures and the command to rerun it. Empty for a pass.
std::string explain(const CaseResult& result);

}  // namespace roadtest
