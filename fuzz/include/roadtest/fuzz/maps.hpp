#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <vector>

#include "roadtest/base/random.hpp"
#include "roadtest/fuzz/verify_map.hpp"

namespace roadtest {

/// A random, valid OpenDRIVE map: a few linked roads of every geometry type, with elevation, lane offsets,
/// borders, junctions, loops and tiny segments, in left-hand or right-hand traffic.
std::string random_opendrive(Random& random);

/// A copy of `xml` with a few values changed, or elements removed, duplicated or reordered; rarely, a
/// truncated copy.
std::string mutated_opendrive(const std::string& xml, Random& random);

/// A rule of `verify_map` that some of the fuzzed maps violated.
struct MapFinding {
  MapFault fault;
  std::string opendrive;       ///< The smallest map found that violates the rule.
  std::uint64_t seed = 1;      ///< The seed with which `verify_map` finds the fault in that map.
  std::int64_t first_run = 0;  ///< The first run that violated the rule, counted from 1.
  std::int64_t runs = 0;       ///< How many runs violated the rule.

  bool operator==(const MapFinding&) const = default;
};

struct MapFuzzResult {
  std::int64_t generated = 0;
  std::int64_t mutated = 0;
  std::int64_t refused = 0;  ///< How many mutated maps the reader rejected with an InputError.
  std::vector<MapFinding> findings;

  std::int64_t runs() const { return generated + mutated; }
  bool operator==(const MapFuzzResult&) const = default;
};

struct MapFuzzOptions {
  std::int64_t runs = 1000;
  std::uint64_t seed = 1;
  unsigned jobs = 0;  ///< Threads; 0 means one per core. The result does not depend on the count.
  /// OpenDRIVE documents to mutate. If there are none, half of the runs check a generated map, and the other
  /// half a mutation of a generated map.
  std::vector<std::string> originals;
  MapQueries answers;
  /// Called periodically with the number of finished runs. Returning false stops the fuzzing, and keeps the
  /// findings so far.
  std::function<bool(std::int64_t runs)> keep_going;
};

/// Checks generated and mutated maps, and shrinks each finding. A generated map must load without a warning
/// and pass `verify_map`. A mutated map may instead be rejected, and may have gaps between lanes if the
/// reader warns of them.
MapFuzzResult fuzz_maps(const MapFuzzOptions& options = {});

}  // namespace roadtest
