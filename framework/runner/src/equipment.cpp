#include "equipment.hpp"

#include <algorithm>

#include "roadtest/sensors/sensor_rig.hpp"

namespace roadtest {

void equip(ActorManager& actors, ActorId actor, std::span<const SensorSpec> sensors,
           std::optional<Colour> colour) {
  const Scenario& scenario = actors.scenario();
  validate(sensors, scenario.step);
  if (colour) actors.world().report({actor, PaintSet{*colour}});
  for (const SensorSpec& spec : sensors) {
    if (std::ranges::count(sensors, spec.name, &SensorSpec::name) > 1)
      throw InputError("there is already a sensor called " + spec.name);
    actors.world().report({actor, SensorAttached{spec, scenario.seed, scenario.step}});
  }
}

void restart_sensors(World& world, ActorId actor) {
  const auto attaches = [](const Event& event) { return std::holds_alternative<SensorAttached>(event.what); };
  if (world.frame().tick == 0 && std::ranges::none_of(world.frame().events, attaches)) return;
  const std::vector<SensorAttached> sensors = world.appearance().of(actor).sensors;
  for (const SensorAttached& sensor : sensors) {
    world.report({actor, SensorDetached{sensor.spec.name}});
    world.report({actor, sensor});
  }
}

}  // namespace roadtest
