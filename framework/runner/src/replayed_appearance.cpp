#include "replayed_appearance.hpp"

#include <algorithm>
#include <utility>

namespace roadtest {

void ReplayedAppearance::start(const World& world) {
  replays_weather_ = std::ranges::none_of(
      world.frame().events, [](const Event& event) { return std::holds_alternative<Weather>(event.what); });
}

void ReplayedAppearance::observe(const Frame& recorded) { recorded_.observe(recorded); }

void ReplayedAppearance::update_town(World& world) {
  if (replays_weather_ && std::exchange(weather_, recorded_.weather()) != recorded_.weather())
    world.report({.what = weather_});
  if (std::exchange(has_scenery_, recorded_.has_scenery()) != recorded_.has_scenery())
    world.report({.what = ScenerySet{has_scenery_}});
}

void ReplayedAppearance::update_actor(World& world, ActorId recorded, ActorId live) const {
  const ActorAppearance& wanted = recorded_.of(recorded);
  const ActorAppearance& shown = world.appearance().of(live);
  if (wanted.visibility != shown.visibility) world.report({live, wanted.visibility});
  for (const LampSet& lamp : wanted.lamps) {
    if (std::ranges::count(shown.lamps, lamp) == 0) world.report({live, lamp});
  }
  if (wanted.paint && wanted.paint != shown.paint) world.report({live, PaintSet{*wanted.paint}});
}

}  // namespace roadtest
