#pragma once

#include <cstddef>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "html/map_features.hpp"
#include "html/pictures.hpp"
#include "html/replay_data.hpp"
#include "roadtest/runner/town.hpp"

namespace roadtest::html {

/// The blocks that make one case's replay.
struct ReplayBlocks {
  std::vector<std::size_t> runs;
  std::optional<std::size_t> map{};
  std::optional<std::size_t> cameras{};
};

/// The page's large data: runs, maps and pictures. Each is a block of JSON, which the page parses only to
/// show it.
class Blocks {
 public:
  /// Returns the block's index. The page reads it with `readBlock("block-INDEX")`.
  std::size_t add(std::string_view json);

  /// Adds runs, with most detail around `focus`, their map and their cameras' pictures. With a null `town`,
  /// no map is drawn.
  ReplayBlocks add_replay(const Town* town, std::span<const ReplayData> runs,
                          const std::optional<Moment>& focus);

  /// The block of a town's map. All callers share a map that fits its budget; of a larger map, each gets only
  /// the surroundings of `key_positions`.
  std::size_t add_map(const Town& town, std::span<const Vec2> key_positions);

  /// A block as the HTML element that holds it.
  const std::string& element(std::size_t block) const { return elements_[block]; }
  std::size_t bytes() const { return bytes_; }

 private:
  struct EncodedMap {
    MapFeatures features;
    std::optional<std::size_t> whole{};  ///< The block with the whole map, if the map fits in one.
  };

  std::vector<std::string> elements_;
  std::size_t bytes_ = 0;
  std::map<std::string, EncodedMap> towns_;  ///< By the town's label.
  Pictures pictures_;
};

}  // namespace roadtest::html
