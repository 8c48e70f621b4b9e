#pragma once

#include <filesystem>
#include <span>

#include "roadtest/runner/suite.hpp"

namespace roadtest::cli {

/// Stores each case's Frames in `folder`, in a file named after the case. Throws InputError at once when
/// the folder cannot be written.
ObserverFactory record_traces(const std::filesystem::path& folder, std::span<const Case> cases);

/// Throws InputError when two of the cases would write the same trace under `--update-traces`.
void require_own_traces(std::span<const Case> cases);

}  // namespace roadtest::cli
