#pragma once

#include <string>
#include <string_view>

#include "roadtest/model/actor.hpp"
#include "roadtest/model/sensor_spec.hpp"
#include "roadtest/model/weather.hpp"
#include "roadtest/runner/town_cache.hpp"

/// Sensors and weather in YAML on the command line. Errors name `option`.
namespace roadtest {

/// The sensor that an entry of `carrier`'s `sensors` would be, in a scenario with this time step.
SensorSpec parse_sensor(const std::string& option, std::string_view text, const ActorInfo& carrier,
                        double step, TownCache& towns);

Weather parse_weather(const std::string& option, std::string_view text, TownCache& towns);

}  // namespace roadtest
