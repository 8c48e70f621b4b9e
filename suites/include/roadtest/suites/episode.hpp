#pragma once

#include <cstdint>
#include <filesystem>
#include <memory>
#include <optional>
#include <string>

#include "roadtest/runner/town_cache.hpp"

namespace roadtest {

/// What both driving benchmarks take.
struct BenchmarkOptions {
  std::uint64_t seed = 1;  ///< Of the traffic. The starts and the goals never change.
  /// By default, the CoRL 2017 benchmark's density.
  std::optional<std::size_t> vehicles{};
  std::optional<std::size_t> walkers{};
};

/// One drive of a benchmark: an ordinary scenario, in which the autopilot drives `ego`.
struct Episode {
  std::string name;
  std::shared_ptr<const Town> town;
  std::string keys;  ///< In YAML: all but `name` and `map`.

  /// The scenario, to be saved as `file`.
  std::string yaml(const std::filesystem::path& file) const;
};

}  // namespace roadtest
