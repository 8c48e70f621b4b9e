#pragma once

#include <filesystem>
#include <iosfwd>
#include <span>
#include <vector>

#include "roadtest/dsl/selection.hpp"
#include "roadtest/runner/case.hpp"

namespace roadtest {

inline constexpr int results_format = 1;

/// One entry of `cases`, on one line, and back.
std::string result_to_json(const CaseResult& result);
CaseResult result_from_json(std::string_view text);

/// The results of `run`. They hold no wall times, so the same suite gives the same bytes.
void write_json(std::ostream& out, std::span<const CaseResult> results, Shard shard = {});

/// The results in such files. Shards come back in the order of the whole suite. Throws InputError for
/// another kind of file, and for a shard that is missing or repeated.
std::vector<CaseResult> merge_results(std::span<const std::filesystem::path> files);

}  // namespace roadtest
