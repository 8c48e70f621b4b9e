#include "roadtest/dsl/parse_sensor.hpp"

#include "document/yaml.hpp"
#include "patch.hpp"
#include "vocabulary/definitions.hpp"
#include "vocabulary/sensor.hpp"

namespace roadtest {

SensorSpec parse_sensor(const std::string& option, std::string_view text, const ActorInfo& carrier,
                        double step, TownCache& towns) {
  const LoadOptions options;
  const CaseInfo info;
  dsl::Context context{.towns = towns, .options = options, .info = info, .step = step};
  const dsl::Node sensors = dsl::mapping_of("added", dsl::parse_option(option, text));
  return dsl::read_sensors(sensors, context, {.kind = carrier.kind, .half_size = carrier.half_size}).front();
}

Weather parse_weather(const std::string& option, std::string_view text, TownCache& towns) {
  const LoadOptions options;
  const CaseInfo info;
  dsl::Context context{towns, options, info};
  return dsl::weather().read(dsl::parse_option(option, text), context);
}

}  // namespace roadtest
