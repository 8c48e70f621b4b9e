#include "roadtest/model/appearance_state.hpp"

#include <algorithm>
#include <utility>

#include "roadtest/base/overloaded.hpp"

namespace roadtest {
namespace {

/// Replaces the item that has the same key, or else appends.
template <class Item, class Key>
void replace_or_append(std::vector<Item>& items, const Item& item, const Key& key) {
  const auto old = std::ranges::find(items, key(item), key);
  if (old == items.end()) {
    items.push_back(item);
  } else {
    *old = item;
  }
}

/// CARLA's preset `Default` has -1 for "as the town has it", and scripts set single fields on top of it.
Weather with_defaults(Weather weather) {
  constexpr double unset = -1;
  bool is_from_default = false;
  for (const auto field : {&Weather::cloudiness, &Weather::precipitation, &Weather::precipitation_deposits,
                           &Weather::wind_intensity, &Weather::fog_density, &Weather::fog_distance,
                           &Weather::fog_falloff, &Weather::wetness}) {
    if (weather.*field != unset) continue;
    weather.*field = default_weather().*field;
    is_from_default = true;
  }
  // Otherwise an altitude of -1 is the sun just after it has set.
  if (is_from_default && weather.sun_altitude_angle == unset)
    weather.sun_altitude_angle = default_weather().sun_altitude_angle;
  return weather;
}

}  // namespace

void AppearanceState::apply(const Event& event) {
  const auto actor = [&]() -> ActorAppearance& { return actors_[event.actor.value()]; };
  std::visit(Overloaded{
                 [&](const Weather& weather) { weather_ = with_defaults(weather); },
                 [&](const WeatherSet& change) { weather_ = changed(weather_, change); },
                 [&](const ScenerySet& set) { has_scenery_ = set.shown; },
                 [&](const PaintSet& set) { actor().paint = set.colour; },
                 [&](const VisibilitySet& set) { actor().visibility = set; },
                 [&](const LampSet& set) {
                   replace_or_append(actor().lamps, set, [](const LampSet& lamp) { return lamp.lamp; });
                 },
                 [&](const SensorAttached& attached) {
                   replace_or_append(actor().sensors, attached,
                                     [](const SensorAttached& sensor) { return sensor.spec.name; });
                 },
                 [&](const SensorDetached& detached) {
                   std::erase_if(actor().sensors, [&](const SensorAttached& sensor) {
                     return sensor.spec.name == detached.name;
                   });
                 },
                 [](const auto& /*other*/) {},
             },
             event.what);
}

void AppearanceState::observe(const Frame& frame) {
  for (const Event& event : frame.events) apply(event);
}

const ActorAppearance& AppearanceState::of(ActorId actor) const {
  static const ActorAppearance plain;
  const auto found = actors_.find(actor);
  return found == actors_.end() ? plain : found->second;
}

}  // namespace roadtest
