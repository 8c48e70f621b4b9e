#pragma once

#include <string>
#include <vector>

#include "dense_route.hpp"
#include "roadtest/dsl/compose.hpp"

namespace roadtest {

/// The scenario events that carry out a hazard on the route. The first event is called `name`, which also
/// prefixes the names of the other events and of the actors. Throws InputError if the hazard cannot be built.
std::vector<ScenarioNode> events_for(const Hazard& hazard, const std::string& name, const DenseRoute& route,
                                     const Map& map);

}  // namespace roadtest
