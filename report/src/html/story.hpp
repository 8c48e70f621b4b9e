#pragma once

#include <vector>

#include "html/footage.hpp"
#include "html/json.hpp"
#include "roadtest/model/town_view.hpp"

/// What happened in a run, and what its actors meant to do. Both keep to the `leads`, and where there is
/// too much, to what lies nearest to the time `focus`.
namespace roadtest::html {

/// The timeline. Collisions and the scenario's own events are always in it.
Json events_of(const Footage& footage, std::span<const ActorId> leads, double focus);

/// Goals, routes and walks, with the oracle's way where there is a town to search.
Json plans_of(const Footage& footage, std::span<const ActorId> leads, double focus, const TownView* town);

}  // namespace roadtest::html
