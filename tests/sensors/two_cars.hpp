#pragma once

#include <cmath>
#include <span>
#include <string>

#include "map/small_maps.hpp"
#include "map_town.hpp"
#include "roadtest/base/digest.hpp"
#include "roadtest/geometry/angle.hpp"
#include "roadtest/sensors/sensor_rig.hpp"

/// Helpers for the tests of sensors.
namespace roadtest::rig_test {

inline constexpr double time_step = 0.05;
inline constexpr ActorId ego{0};
inline constexpr ActorId lead{1};

/// Two cars that stand 20 m apart on a straight road with no scenery. Tests move them by hand.
struct TwoCars {
  explicit TwoCars(Map map = test::map_of({})) : town(std::move(map)) {
    for (const char* name : {"ego", "lead"}) {
      frame.actor_info.push_back({.name = name,
                                  .blueprint = "vehicle.tesla.model3",
                                  .half_size = {2.4, 1, 0.75},
                                  .box_centre = {0, 0, 0.75}});
      frame.actors.push_back(
          {.pose = {{20.0 * static_cast<double>(frame.actor_info.size()), 1.75, 0}}, .present = true});
    }
    appearance.apply({.what = ScenerySet{false}});
  }

  ActorState& state(ActorId actor) { return frame.actors[index_of(actor)]; }
  SensorId attach(const SensorSpec& spec, std::uint64_t seed = 1) {
    return rig.attach({spec, seed, time_step}, ego);
  }

  /// Shows the rig the next Frame, of which the first is tick 0.
  void tick(bool read = true) {
    frame.tick = ticks++;
    frame.time = static_cast<double>(frame.tick) * time_step;
    rig.observe(frame);
    if (read) rig.read(frame, appearance);
  }

  template <class Data>
  const Data& data(SensorId sensor) const {
    const Reading* reading = rig.reading(sensor);
    if (reading == nullptr) throw std::logic_error("there is no reading");
    return std::get<Data>(reading->data);
  }

  MapTown town;
  SensorRig rig{town};
  Frame frame;
  AppearanceState appearance;
  std::int64_t ticks = 0;
};

template <class Element>
std::string digest(std::span<const Element> elements) {
  return digest_of({reinterpret_cast<const char*>(elements.data()), elements.size_bytes()});
}

struct Moments {
  void add(double value) {
    ++count;
    sum += value;
    squares += value * value;
  }
  double mean() const { return sum / count; }
  double deviation() const { return std::sqrt(squares / count - mean() * mean()); }

  double count = 0, sum = 0, squares = 0;
};

}  // namespace roadtest::rig_test
