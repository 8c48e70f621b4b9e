#pragma once

#include <filesystem>
#include <iosfwd>
#include <span>
#include <vector>

#include "roadtest/dsl/selection.hpp"
#include "roadtest/runner/case.hpp"

namespace roadtest {

inline constexpr int results_format = 1;

/// Converts between a result and its one-line entry in a results file's `cases`.
std::string result_to_json(const CaseResult& result);
CaseResult result_from_json(std::string_view text);

/// Writes the results file of `roadtest run`. It holds no wall times, so the same suite gives the same bytes.
void write_json(std::ostream& out, std::span<const CaseResult> results, Shard shard = {});

/// Reads and joins files that `write_json` wrote. Shards are put back in the whole suite's order. Throws
/// InputError for another kind of file, for a missing shard, and for a repeated file, shard or case.
std::vector<CaseResult> merge_results(std::span<const std::filesystem::path> files);

}  // namespace roadtest
