#pragma once

#include <cstddef>
#include <memory>
#include <vector>

#include "roadtest/base/random.hpp"
#include "roadtest/world/world.hpp"

namespace roadtest {

namespace autopilot {
class Network;
class Scene;
}  // namespace autopilot

/// What autopilots know of a map: how fast its bends can be taken, where its lanes cross and merge, and who
/// gives way there. It never changes, so any number of runs and threads may share it.
class TrafficMap {
 public:
  /// The map must outlive this.
  explicit TrafficMap(const Map& map);

  const autopilot::Network& network() const { return *network_; }

 private:
  std::shared_ptr<const autopilot::Network> network_;
};

/// What the autopilots of one run share: who is on which lane, and who has the right of way where.
class Traffic {
 public:
  /// The traffic map must outlive this, and this its autopilots.
  explicit Traffic(const TrafficMap& map);
  ~Traffic();
  Traffic(Traffic&&) noexcept;
  Traffic& operator=(Traffic&&) noexcept;

  /// Call it once a tick, before any autopilot's step.
  void update(const World& world);

  autopilot::Scene& scene() { return *scene_; }

 private:
  std::unique_ptr<autopilot::Scene> scene_;
};

/// A vehicle to spawn, at rest.
struct Placement {
  const Blueprint* blueprint = nullptr;
  Pose pose;
};

/// Vehicles of mixed blueprints, spread along the lanes outside junctions. They keep clear of the world's
/// actors, and of the stretch that a moving one needs to stop. Throws InputError, with how many fit, when
/// `count` is more than that.
std::vector<Placement> place_traffic(const TrafficMap& map, const World& world, std::size_t count,
                                     Random random);

}  // namespace roadtest
