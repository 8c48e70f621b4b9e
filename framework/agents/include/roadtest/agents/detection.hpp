#pragma once

#include <optional>

#include "roadtest/agents/local_planner.hpp"
#include "roadtest/model/town_view.hpp"

/// How CARLA's agents see red lights and obstacles, blind spots included.
namespace roadtest {

/// Angles from straight ahead, to either side.
struct AngleRange {
  double low = 0;
  double high = pi;
  bool open = false;  ///< Whether it leaves out its own ends.
};

/// Whether `target` is within that distance of `from` in plan view, and within those angles.
bool is_within_distance(Vec3 target, const Pose& from, double max_distance, const AngleRange& angles = {});

/// What an agent looks for, and where.
struct ObstacleQuery {
  ActorKind kind = ActorKind::vehicle;
  double range = 5;  ///< From the agent's front to the other's origin.
  double low_angle = 0;
  double high_angle = pi / 2;
  std::optional<Side> lane;  ///< Looks at the lane on this side in place of its own.
  double radius = infinity;  ///< Ignores what is further than this from the agent's waypoint.
  bool use_boxes = false;    ///< Tests boxes against the plan's outline everywhere, as in a junction.
};

struct DetectedObstacle {
  ActorId actor{};
  double distance = 0;  ///< From the agent's front to its rear; to its origin when boxes were tested.
};

/// The obstacle with the lowest id, which need not be the nearest.
std::optional<DetectedObstacle> detect_obstacle(const World& world, ActorId vehicle,
                                                const LocalPlanner& planner, const ObstacleQuery& query);

/// Watches the lights of the road that a vehicle is on.
class RedLightDetector {
 public:
  /// The town must outlive the detector.
  explicit RedLightDetector(const TownView& town);

  /// A red light whose trigger is ahead and within `range`. Once seen, it counts until it is no longer red.
  std::optional<SignalId> detect(const World& world, ActorId vehicle, double range);

 private:
  struct RoadTriggers;

  const RoadTriggers* triggers_;
  std::optional<SignalId> waiting_for_;
};

}  // namespace roadtest
