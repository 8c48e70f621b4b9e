#pragma once

#include "roadtest/runner/scenario.hpp"

namespace roadtest::carla {

/// True if the scenario has a `weather`, or an action or an environment that sets one.
bool sets_weather(const Scenario& scenario);
/// True if the scenario replays a file that has a weather. It reads the file as far as that.
bool replays_weather(const Scenario& scenario);

}  // namespace roadtest::carla
