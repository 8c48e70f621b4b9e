#pragma once

#include <map>
#include <optional>
#include <vector>

#include "roadtest/model/frame.hpp"

namespace roadtest {

/// How one actor looks, and the sensors that it carries.
struct ActorAppearance {
  std::optional<Colour> paint{};
  VisibilitySet visibility{};
  std::vector<LampSet> lamps{};  ///< The latest state of each lamp that was ever switched.
  std::vector<SensorAttached> sensors{};
};

/// The sum of the events of appearance.hpp so far. With a Town and a Frame, it is all that a sensor needs.
class AppearanceState {
 public:
  void apply(const Event& event);
  /// Applies a Frame's events. Call it for each Frame, in order.
  void observe(const Frame& frame);

  const Weather& weather() const { return weather_; }
  bool has_scenery() const { return has_scenery_; }
  const ActorAppearance& of(ActorId actor) const;

 private:
  Weather weather_ = default_weather();
  bool has_scenery_ = true;
  std::map<ActorId, ActorAppearance> actors_;
};

}  // namespace roadtest
