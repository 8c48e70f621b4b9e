#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include "html/footage.hpp"
#include "roadtest/model/town_view.hpp"

namespace roadtest::html {

struct Replay {
  std::string json;
  std::vector<Vec2> sights;  ///< Some of the places where the actors that matter most go.
};

/// The run in at most about `bytes`. What does not fit is drawn more coarsely and then left out, beginning
/// with what lies furthest from the failure. The footage holds at least one Still; `town` may be null.
Replay edit_replay(const Footage& footage, const std::optional<Moment>& failure, const TownView* town,
                   std::size_t bytes);

}  // namespace roadtest::html
