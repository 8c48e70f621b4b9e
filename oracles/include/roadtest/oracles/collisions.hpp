#pragma once

#include <memory>
#include <string>

#include "roadtest/model/expectation.hpp"

namespace roadtest {

/// The actor's body touches no other, at a tick or between two, and no Collision event names it. Two walkers
/// touching do not count. The margin is the least clearance, or minus the speed of the impact in m/s.
struct NoCollision {
  std::string actor;  ///< A name, a role, or `all` for every vehicle and walker.
};

std::unique_ptr<Expectation> expect(const NoCollision& options, const OracleContext& context);

}  // namespace roadtest
