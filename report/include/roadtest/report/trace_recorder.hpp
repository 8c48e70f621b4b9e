#pragma once

#include <filesystem>
#include <span>
#include <vector>

#include "roadtest/runner/suite.hpp"

namespace roadtest {

/// An observer for `run_suite` that writes each case's trace into `folder`, in a file named after the case.
/// Throws InputError immediately if the folder cannot be written.
ObserverFactory record_traces(const std::filesystem::path& folder, std::span<const Case> cases);

/// The files that `record_traces` writes, one for each case.
std::vector<std::filesystem::path> trace_files(const std::filesystem::path& folder,
                                               std::span<const Case> cases);

/// Throws InputError if two cases would write the same `matches_trace` file under `update_traces`, or a case
/// the file that it replays.
void require_distinct_snapshots(std::span<const Case> cases);

}  // namespace roadtest
