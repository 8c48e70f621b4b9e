#pragma once

#include <filesystem>
#include <iosfwd>
#include <span>
#include <vector>

#include "roadtest/dsl/selection.hpp"
#include "roadtest/report/suite_info.hpp"
#include "roadtest/runner/case.hpp"

namespace roadtest {

/// The latest format of results. Format 2 adds the status `skipped`, which a reader of format 1 could take
/// for a pass. A file with no skipped case is written as format 1.
inline constexpr int results_format = 2;

/// Converts between a result and its one-line entry in a results file's `cases`.
std::string result_to_json(const CaseResult& result);
CaseResult result_from_json(std::string_view text);

/// Writes the results file of `roadtest run`. It holds no wall times, so the same suite gives the same bytes.
/// `results` holds the cases of each of `suites` in turn, or one shard of one suite.
void write_json(std::ostream& out, std::span<const CaseResult> results, Shard shard = {},
                std::span<const SuiteInfo> suites = {});

/// Reads and joins files that `write_json` wrote, and stores their suites in `suites` if that is not null.
/// Shards are put back in the whole suite's order. Throws InputError for another kind of file, for shards of
/// different runs, for a missing shard or case, and for a repeated file, shard or case.
std::vector<CaseResult> merge_results(std::span<const std::filesystem::path> files,
                                      std::vector<SuiteInfo>* suites = nullptr);

/// Throws InputError if `output` holds results that an earlier merge of `files` cannot have written: a shard,
/// or one run of other cases or with other options. In `merge --json *.json` the first input is the output.
void require_replaceable_by_merge(const std::filesystem::path& output,
                                  std::span<const std::filesystem::path> files);

}  // namespace roadtest
