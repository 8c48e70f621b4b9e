#include "sensor_player.hpp"

#include <fmt/core.h>

#include "roadtest/base/diagnostic.hpp"

namespace roadtest::render {

SensorPlayer::SensorPlayer(const TownView& town, ActorId actor, const SensorAttached& sensor, bool is_carried)
    : rig_(town), actor_(actor), follower_(actor, sensor.spec.name) {
  if (!is_carried) added_ = sensor;
}

bool SensorPlayer::observe(const Frame& frame) {
  try {
    if (!added_) {
      follower_.follow(frame, rig_);
    } else if (!is_attached() && index_of(actor_) < frame.actors.size() && frame.state(actor_).present) {
      follower_.attach(*added_, rig_);
    }
  } catch (const InputError& error) {
    const std::string& cause = error.diagnostic().message;
    if (added_) throw InputError({.file = "--sensor"}, cause);
    throw InputError(fmt::format("the sensor \"{}\" is not valid: {}", sensor().spec.name, cause));
  }
  rig_.observe(frame);
  return is_attached() && rig_.is_due(*follower_.id());
}

const Reading* SensorPlayer::read(const Frame& frame, const AppearanceState& appearance) {
  rig_.read(frame, appearance);
  return rig_.reading(follower_.id().value());
}

}  // namespace roadtest::render
