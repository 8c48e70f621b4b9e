#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <vector>

#include "roadtest/base/random.hpp"
#include "roadtest/fuzz/verify_map.hpp"

namespace roadtest {

/// Valid OpenDRIVE: a few linked roads of every geometry, with hills, offsets, borders, junctions, loops and
/// tiny pieces, under either traffic rule.
std::string random_opendrive(Random& random);

/// The same XML with a few values changed, or elements dropped, doubled or swapped; or cut short.
std::string mutated_opendrive(const std::string& xml, Random& random);

/// One rule that some maps broke.
struct MapFinding {
  MapFault fault;
  std::string opendrive;       ///< The smallest map that was found to break it.
  std::uint64_t seed = 1;      ///< With which `verify_map` finds the fault there.
  std::int64_t first_run = 0;  ///< From 1.
  std::int64_t runs = 0;       ///< That broke it.

  bool operator==(const MapFinding&) const = default;
};

struct MapFuzzResult {
  std::int64_t generated = 0;
  std::int64_t mutated = 0;
  std::int64_t refused = 0;  ///< Of the mutated ones, with a message.
  std::vector<MapFinding> findings;

  std::int64_t runs() const { return generated + mutated; }
  bool operator==(const MapFuzzResult&) const = default;
};

struct MapFuzzOptions {
  std::int64_t runs = 1000;
  std::uint64_t seed = 1;
  unsigned jobs = 0;  ///< 0 is one for each core. It does not change the result.
  /// OpenDRIVE to mutate. With none, half the runs generate a map and the others mutate a generated one.
  std::vector<std::string> originals;
  MapAnswers answers;
  /// Told now and then how many runs are done. Returning false ends the search, and keeps what it found.
  std::function<bool(std::int64_t runs)> keep_going;
};

/// A generated map must load without a warning and pass `verify_map`. A mutated one may instead be refused,
/// and its lanes may part if the reader warns of that. Each finding is shrunk.
MapFuzzResult fuzz_maps(const MapFuzzOptions& options = {});

}  // namespace roadtest
