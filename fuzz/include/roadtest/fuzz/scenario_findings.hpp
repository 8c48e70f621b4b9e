#pragma once

#include <filesystem>
#include <string>

#include "roadtest/fuzz/scenario_fuzzer.hpp"

/// Handing the scenario fuzzer's findings to people.
namespace roadtest {

/// Writes an ordinary scenario file into `folder`, and gives its path. A file that holds anything else is
/// never replaced. Throws InputError.
std::filesystem::path save_finding(const ScenarioTemplate& scenario, const Finding& finding,
                                   const std::filesystem::path& folder);

/// How the runs came out, and for each finding which parameters matter and where the failures lie.
std::string summarize(const ScenarioFuzzReport& report);

}  // namespace roadtest
