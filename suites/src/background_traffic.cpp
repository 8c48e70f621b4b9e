#include "background_traffic.hpp"

#include <cmath>

#include "roadtest/base/random.hpp"

namespace roadtest {
namespace {

struct Population {
  std::size_t vehicles;
  std::size_t walkers;
};

constexpr Population town01{20, 50};
constexpr Population town02{15, 50};
constexpr double town01_road_length = 3923;
constexpr double cross_factor = 0.1;  ///< The share of walkers that cross the road anywhere.

/// The CoRL 2017 paper's traffic on its two towns. Other maps get Town01's numbers, scaled by road length.
Population corl_population(const Town& town) {
  const Map& map = town.map();
  if (map.name() == "Town01" || map.name() == "Town01_Opt") return town01;
  if (map.name() == "Town02" || map.name() == "Town02_Opt") return town02;
  double road_length = 0;
  for (const Road& road : map.roads()) road_length += road.length;
  const auto scaled = [&](std::size_t count) {
    return static_cast<std::size_t>(
        std::round(static_cast<double>(count) * road_length / town01_road_length));
  };
  return {scaled(town01.vehicles), town.mesh().has_sidewalk() ? scaled(town01.walkers) : 0};
}

}  // namespace

void add_background_traffic(Episode& episode, const BenchmarkOptions& options) {
  const Population usual = corl_population(*episode.town);
  episode.scenario.set("seed", Random::stream(options.seed, episode.name).next());
  episode.scenario.set("traffic", {{"vehicles", options.vehicles.value_or(usual.vehicles)},
                                   {"walkers", options.walkers.value_or(usual.walkers)},
                                   {"cross_factor", number_node(cross_factor)}});
}

}  // namespace roadtest
