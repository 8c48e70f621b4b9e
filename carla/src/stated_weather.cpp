#include "stated_weather.hpp"

#include <algorithm>

#include "roadtest/runner/story/storyboard.hpp"
#include "roadtest/trace/trace.hpp"

namespace roadtest::carla {
namespace {

bool is_weather_action(const Action& action) { return std::holds_alternative<SetWeather>(action); }

bool is_weather_element(const story::Element& element) {
  if (const auto* action = std::get_if<Action>(&element.action)) return is_weather_action(*action);
  const auto* environment = std::get_if<story::SetEnvironment>(&element.action);
  return environment != nullptr && environment->weather != WeatherSet{};
}

bool is_weather_event(const Event& event) {
  return std::holds_alternative<Weather>(event.what) || std::holds_alternative<WeatherSet>(event.what);
}

}  // namespace

bool sets_weather(const Scenario& scenario) {
  const auto has_weather_action = [](const EventSpec& event) {
    return std::ranges::any_of(event.actions, is_weather_action);
  };
  return scenario.weather || std::ranges::any_of(scenario.events, has_weather_action) ||
         (scenario.storyboard && std::ranges::any_of(scenario.storyboard->elements, is_weather_element));
}

bool replays_weather(const Scenario& scenario) {
  if (!scenario.replay) return false;
  const auto trace = open_trace(scenario.replay->file);
  trace->use_map(scenario.town->map());
  while (const Frame* frame = trace->next()) {
    if (std::ranges::any_of(frame->events, is_weather_event)) return true;
  }
  return false;
}

}  // namespace roadtest::carla
