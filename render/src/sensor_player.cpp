#include "sensor_player.hpp"

#include <fmt/core.h>

#include "roadtest/base/diagnostic.hpp"

namespace roadtest::render {

SensorPlayer::SensorPlayer(const TownView& town, ActorId actor, const SensorAttached& sensor, bool is_carried)
    : rig_(town), actor_(actor), sensor_(sensor), is_carried_(is_carried) {}

bool SensorPlayer::observe(const Frame& frame) {
  for (const Event& event : frame.events) {
    const auto* attached = std::get_if<SensorAttached>(&event.what);
    if (!is_carried_ || attached == nullptr || event.actor != actor_ ||
        attached->spec.name != sensor_.spec.name)
      continue;
    sensor_ = *attached;
    attach();
  }
  if (!is_carried_ && !id_ && index_of(actor_) < frame.actors.size() && frame.state(actor_).present) attach();
  rig_.observe(frame);
  return id_ && rig_.is_due(*id_);
}

const Reading* SensorPlayer::read(const Frame& frame, const AppearanceState& appearance) {
  rig_.read(frame, appearance);
  return rig_.reading(id_.value());
}

void SensorPlayer::attach() {
  if (id_) rig_.detach(*id_);
  try {
    id_ = rig_.attach(sensor_, actor_);
  } catch (const InputError& error) {
    const std::string& cause = error.diagnostic().message;
    if (!is_carried_) throw InputError({.file = "--sensor"}, cause);
    throw InputError(fmt::format("the sensor \"{}\" is not valid: {}", sensor_.spec.name, cause));
  }
}

}  // namespace roadtest::render
