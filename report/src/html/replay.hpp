#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include "html/replay_data.hpp"
#include "roadtest/model/town_view.hpp"

namespace roadtest::html {

struct EncodedReplay {
  std::string json;
  std::vector<Vec2>
      key_positions;  ///< Some positions of the top-ranked actors, around which the map is kept.
};

/// Encodes a run as JSON of at most about `bytes`. To fit, actors are simplified and then dropped, those
/// furthest from the failure first. `data` must hold at least one Sample; `town` may be null.
EncodedReplay encode_replay(const ReplayData& data, const std::optional<Moment>& failure,
                            const TownView* town, std::size_t bytes);

}  // namespace roadtest::html
