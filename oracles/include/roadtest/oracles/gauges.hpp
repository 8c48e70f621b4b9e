#pragma once

#include "roadtest/oracles/collisions.hpp"
#include "roadtest/oracles/lane_keeping.hpp"
#include "roadtest/oracles/logic.hpp"
#include "roadtest/oracles/progress.hpp"
#include "roadtest/oracles/walkers.hpp"

/// The value that an expectation holds to a bound, tick by tick, for plots; it decides no verdict. With
/// several actors it is the worst of theirs. Show each gauge every Frame of one run, in order. A map must
/// outlive its gauge.
namespace roadtest {

Bounded gauge_of(const Arrives& options);
Bounded gauge_of(const NoCollision& options);
Bounded gauge_of(const NotBlocked& options);
Bounded gauge_of(const StaysOnRoad& options, const Map& map);
Bounded gauge_of(const KeepsDirection& options, const Map& map);
/// It has no value unless the walker must keep to crosswalks.
Bounded gauge_of(const Crosses& options, const Map& map);

}  // namespace roadtest
