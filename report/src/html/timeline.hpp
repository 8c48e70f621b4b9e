#pragma once

#include <vector>

#include "html/json.hpp"
#include "html/replay_data.hpp"
#include "roadtest/model/town_view.hpp"

/// A replay's events and plans. Both are limited to `main_actors` and, if there are too many, to those
/// nearest to the time `focus`.
namespace roadtest::html {

/// The timeline's entries. Includes the scenario's own events, and any actor's collisions except between two
/// walkers.
Json events_of(const ReplayData& data, std::span<const ActorId> main_actors, double focus);

/// Goals, routes and walks. If `town` is not null, each route and walk comes with the oracle's optimal path.
Json plans_of(const ReplayData& data, std::span<const ActorId> main_actors, double focus,
              const TownView* town);

}  // namespace roadtest::html
