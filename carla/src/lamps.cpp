// CARLA's light flags, as the lamps that Frames and cameras know.

#include <array>
#include <set>

#include "roadtest/carla/episode.hpp"

namespace roadtest::carla {
namespace {

enum Flag : std::uint16_t {
  position = 1U << 0U,
  low_beam = 1U << 1U,
  high_beam = 1U << 2U,
  brake_light = 1U << 3U,
  right_blinker = 1U << 4U,
  left_blinker = 1U << 5U,
  reversing = 1U << 6U,
  fog = 1U << 7U,
  special = 3U << 9U,
};

struct LampOfFlags {
  const char* lamp;  ///< OpenSCENARIO's name for it.
  LightFlags flags;
  LampMode lit;  ///< `off` for a lamp that only OpenSCENARIO switches on.

  LampMode mode_for(LightFlags state) const { return (state & flags) != 0 ? lit : LampMode::off; }
};

constexpr auto lamps_of_flags = std::to_array<LampOfFlags>({
    {"brakeLights", brake_light, LampMode::on},
    {"daytimeRunningLights", position, LampMode::on},
    {"fogLights", fog, LampMode::on},
    {"fogLightsFront", fog, LampMode::off},
    {"fogLightsRear", fog, LampMode::off},
    {"highBeam", high_beam, LampMode::on},
    {"indicatorLeft", left_blinker, LampMode::flashing},
    {"indicatorRight", right_blinker, LampMode::flashing},
    {"lowBeam", low_beam, LampMode::on},
    {"reversingLights", reversing, LampMode::on},
    {"specialPurposeLights", special, LampMode::flashing},
    {"warningLights", left_blinker | right_blinker, LampMode::off},
});

}  // namespace

/// The mode of each of the vehicle's lamps that was ever switched.
std::map<std::string, LampMode> Episode::lamps_of(ActorId vehicle) const {
  std::map<std::string, LampMode> modes;
  for (const auto& [lamp, mode] : world().appearance().of(vehicle).lamps) modes[lamp] = mode;
  if (queued_lamps_.tick != world().frame().tick) return modes;
  const auto queued = queued_lamps_.modes.find(vehicle);
  if (queued == queued_lamps_.modes.end()) return modes;
  for (const auto& [lamp, mode] : queued->second) modes[lamp] = mode;
  return modes;
}

LightFlags Episode::light_flags(Id vehicle) const {
  const Body& body = body_of(vehicle, ActorKind::vehicle);
  const std::map<std::string, LampMode> modes = lamps_of(body.actor);
  LightFlags flags = 0;
  bool is_as_set = true;
  for (const LampOfFlags& entry : lamps_of_flags) {
    const auto found = modes.find(entry.lamp);
    const bool is_lit = found != modes.end() && found->second != LampMode::off;
    if (is_lit) flags |= entry.flags;
    is_as_set = is_as_set && is_lit == (entry.mode_for(body.lights) != LampMode::off);
  }
  return is_as_set ? body.lights : flags;
}

void Episode::set_light_flags(Id vehicle, LightFlags flags) {
  Body& body = body_of(vehicle, ActorKind::vehicle);
  const std::map<std::string, LampMode> before = lamps_of(body.actor);
  if (queued_lamps_.tick != world().frame().tick) queued_lamps_ = {.tick = world().frame().tick};
  for (const LampOfFlags& entry : lamps_of_flags) {
    const LampMode mode = entry.mode_for(flags);
    const auto found = before.find(entry.lamp);
    if (found != before.end() ? found->second == mode : entry.lit == LampMode::off) continue;
    world().report({body.actor, LampSet{entry.lamp, mode}});
    queued_lamps_.modes[body.actor][entry.lamp] = mode;
  }
  body.lights = flags;
}

}  // namespace roadtest::carla
