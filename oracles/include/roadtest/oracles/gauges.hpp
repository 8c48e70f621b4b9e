#pragma once

#include "roadtest/oracles/collisions.hpp"
#include "roadtest/oracles/lane_keeping.hpp"
#include "roadtest/oracles/logic.hpp"
#include "roadtest/oracles/progress.hpp"
#include "roadtest/oracles/walkers.hpp"

/// A gauge is the value that an expectation bounds, tick by tick, for plots; it affects no verdict. For
/// several actors it is the worst of their values. A gauge has state: make one for each run, and evaluate it
/// on every Frame in order. A town must outlive its gauges.
namespace roadtest {

Bounded gauge_of(const Arrives& options);
Bounded gauge_of(const NoCollision& options);
Bounded gauge_of(const NotBlocked& options);
Bounded gauge_of(const StaysOnRoad& options, const TownView& town);
Bounded gauge_of(const KeepsDirection& options, const TownView& town);
/// The walker's distance from the nearest crosswalk; it has a value only with `only_at_crosswalk`.
Bounded gauge_of(const Crosses& options, const TownView& town);

}  // namespace roadtest
