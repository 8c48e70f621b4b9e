#pragma once

#include <memory>
#include <string>

#include "roadtest/model/expectation.hpp"

/// Expectations of where on the road a vehicle is. Each `actor` is a name, a role, or `all`.
namespace roadtest {

/// At most `max_share` of the vehicle's footprint is off the roadway. The margin is a share too.
struct StaysOnRoad {
  std::string actor;
  double max_share = 0.3;
};

/// Outside junctions, at most `max_share` of the vehicle's footprint is on oncoming lanes.
struct KeepsDirection {
  std::string actor;
  double max_share = 0.3;
};

/// Outside junctions, no corner of the vehicle goes more than `tolerance` over a mark that is solid on the
/// corner's side. The margin is in metres.
struct NoSolidLineCrossing {
  std::string actor;
  double tolerance = 0;
};

std::unique_ptr<Expectation> expect(const StaysOnRoad& options, const OracleContext& context);
std::unique_ptr<Expectation> expect(const KeepsDirection& options, const OracleContext& context);
std::unique_ptr<Expectation> expect(const NoSolidLineCrossing& options, const OracleContext& context);

}  // namespace roadtest
