#include "shapes/lamps.hpp"

#include <algorithm>
#include <cmath>
#include <string_view>

namespace roadtest::shapes {
namespace {

struct LampSwitch {
  std::string_view name;  ///< OpenSCENARIO's `vehicleLightType`.
  LampMask lamps = 0;
  bool is_automatic_on = false;
};

}  // namespace

LampMask lit_lamps(std::span<const LampSet> switched, const Control& control, bool dark, double time) {
  constexpr double blink_period = 0.8;
  // The control that a Frame shows for a vehicle that nobody drives, whether it is parked or scripted.
  constexpr Control undriven{.brake = 1, .hand_brake = true};
  constexpr LampMask head = mask_of(Lamp::head);
  constexpr LampMask tail = mask_of(Lamp::tail);
  constexpr LampMask indicators = mask_of(Lamp::left_indicator) | mask_of(Lamp::right_indicator);
  const auto switches = std::to_array<LampSwitch>({
      {"lowBeam", head | tail, dark},
      {"highBeam", head | tail},
      {"daytimeRunningLights", head},
      {"fogLights", head | tail},
      {"fogLightsFront", head},
      {"fogLightsRear", tail},
      {"brakeLights", mask_of(Lamp::brake), control.brake > 0 && control != undriven},
      {"reversingLights", mask_of(Lamp::reverse), control.reverse},
      {"indicatorLeft", mask_of(Lamp::left_indicator)},
      {"indicatorRight", mask_of(Lamp::right_indicator)},
      {"warningLights", indicators},
      {"specialPurposeLights", mask_of(Lamp::beacon)},
  });
  const double blinks = time / blink_period;
  const bool is_blink_on = blinks - std::floor(blinks) < 0.5;

  LampMask lit = 0;
  for (const auto& [name, lamps, is_automatic_on] : switches) {
    const auto set = std::ranges::find(switched, name, &LampSet::lamp);
    const LampMode mode = set != switched.end() ? set->mode : is_automatic_on ? LampMode::on : LampMode::off;
    const bool is_blinking = mode == LampMode::flashing || (lamps & indicators) != 0;
    if (mode != LampMode::off && (is_blink_on || !is_blinking)) lit |= lamps;
  }
  return lit;
}

}  // namespace roadtest::shapes
