#pragma once

#include <filesystem>
#include <vector>

#include "roadtest/report/suite_info.hpp"

namespace roadtest {

/// What `write_json` wrote.
struct ResultsFile {
  std::filesystem::path file;
  Shard shard;
  std::vector<SuiteInfo> suites;  ///< Empty if the file does not say, as those of version 0.1.0 do not.
  std::vector<CaseResult> results;
};

/// Throws InputError, which names the file and the key, for anything but whole and consistent results.
ResultsFile read_results_file(const std::filesystem::path& file);

}  // namespace roadtest
