#pragma once

#include <cmath>
#include <string>
#include <variant>
#include <vector>

#include <gtest/gtest.h>

#include "roadtest/map/generators.hpp"
#include "roadtest/map/opendrive.hpp"
#include "roadtest/world/world.hpp"

namespace roadtest::test {

inline const Blueprint& car() { return find_blueprint("vehicle.lincoln.mkz"); }
inline const Blueprint& adult() { return find_blueprint("walker.pedestrian.0020"); }

template <class Options>
Map generated(const Options& options) {
  return parse_opendrive(to_opendrive(options));
}

inline Pose on_lane(const Map& map, int lane, double s) { return map.pose(map.waypoint("1", lane, s)); }

inline void hold_all_lights(World& world, LightState state) {
  for (std::size_t i = 0; i < world.frame().lights.size(); ++i) {
    if (world.frame().lights[i] != LightState::off) world.hold_light(id_at<SignalId>(i), state);
  }
}

/// The events of type `What` in the current Frame.
template <class What>
std::vector<Event> events_of(const World& world) {
  std::vector<Event> found;
  for (const Event& event : world.frame().events) {
    if (std::holds_alternative<What>(event.what)) found.push_back(event);
  }
  return found;
}

/// Ticks for `seconds`, and returns all events of type `What`.
template <class What = Collision>
std::vector<Event> run_for(World& world, double seconds) {
  std::vector<Event> found;
  for (auto left = std::lround(seconds / world.options().step); left > 0; --left) {
    world.tick();
    for (const Event& event : events_of<What>(world)) found.push_back(event);
  }
  return found;
}

/// Succeeds if `work` throws an Error whose message contains `words`.
template <class Error = InputError, class Work>
testing::AssertionResult throws_saying(const std::string& words, const Work& work) {
  try {
    work();
  } catch (const Error& error) {
    const std::string message = error.what();
    return testing::AssertionResult(message.find(words) != std::string::npos) << "it said: " << message;
  }
  return testing::AssertionFailure() << "nothing was thrown";
}

}  // namespace roadtest::test
