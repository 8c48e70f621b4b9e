#pragma once

#include <filesystem>
#include <span>

#include "roadtest/runner/run.hpp"

namespace roadtest::cli {

/// Stores each case's Frames in `folder`, in a file named after the case. Throws InputError at once when
/// the folder cannot be written.
ObserverFactory record_traces(const std::filesystem::path& folder, std::span<const Case> cases);

}  // namespace roadtest::cli
