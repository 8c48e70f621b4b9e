#pragma once

#include <cstdlib>
#include <filesystem>
#include <optional>
#include <string>

#include <benchmark/benchmark.h>

namespace roadtest::bench {

/// The file of one of CARLA's towns, from the folder in ROADTEST_MAP_PATH. Skips the benchmark without it.
inline std::optional<std::filesystem::path> carla_town(benchmark::State& state, const std::string& name) {
  if (const char* folder = std::getenv("ROADTEST_MAP_PATH")) {
    auto file = std::filesystem::path(folder) / (name + ".xodr");
    if (std::filesystem::exists(file)) return file;
  }
  state.SkipWithError(("set ROADTEST_MAP_PATH to the folder that holds " + name + ".xodr").c_str());
  return std::nullopt;
}

}  // namespace roadtest::bench
