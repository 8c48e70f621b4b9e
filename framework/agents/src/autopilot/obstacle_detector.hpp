#pragma once

#include <optional>

#include "autopilot/scene.hpp"
#include "autopilot/speed_planner.hpp"

namespace roadtest::autopilot {

/// The nearest body in a vehicle's way.
struct Leader {
  double gap = infinity;
  double speed = 0;
  const Car* car = nullptr;  ///< When it is an autopilot in its lane.
  ActorId actor{};
  const Box* object = nullptr;  ///< In place of an actor, for a part of the map.
  bool parked = false;
  bool walker = false;

  bool exists() const { return gap < infinity; }
  Box box(const Frame& frame) const { return object ? *object : frame.body(actor); }
};

/// Looks along one path for whatever is in a vehicle's way, or soon will be, and slows for it.
class ObstacleDetector {
 public:
  /// The path is the car's own, or one that it thinks of taking. `horizon` is a station.
  ObstacleDetector(const World& world, const Car& car, const Path& path, double horizon,
                   SpeedPlanner& planner)
      : world_(world), car_(car), path_(path), horizon_(horizon), planner_(planner) {}

  Leader detect(const Scene& scene, bool all_actors);

 private:
  /// Where a stray lies against the line.
  struct ProjectedObstacle {
    Span stations;
    double side_gap;  ///< Between it and the ground that the vehicle sweeps; negative on it.
    double breadth;   ///< How far it must move across to clear that ground, beyond the gap.
    double speed;     ///< Along the path.
    double closing;   ///< Toward the line.
  };

  void find_chain_leaders(const Scene& scene);
  void consider(const Scene& scene, const Occupant& occupant, double start, Leader& nearest);
  void limit_for_obstacle(const Obstacle& obstacle);
  double range_for(const Obstacle& obstacle) const;
  std::optional<ProjectedObstacle> project(const Obstacle& obstacle) const;
  void limit_for_stationary(const Obstacle& obstacle, const ProjectedObstacle& projected);
  void limit_for_walker(const Obstacle& obstacle, const ProjectedObstacle& projected);
  void limit_for_vehicle(const Obstacle& obstacle, const ProjectedObstacle& projected);
  /// Whether it will be on the line when the vehicle gets there, give or take `margin` seconds.
  bool paths_cross(const ProjectedObstacle& projected, double margin) const;
  void follow_leader(const Leader& leader);
  Box body_at(double station) const;
  double front() const { return path_.station() + car_.front_length; }

  const World& world_;
  const Car& car_;
  const Path& path_;
  double horizon_;
  SpeedPlanner& planner_;
  Leader leader_;
};

/// For a vehicle that has lost its line: whether it is about to touch anyone, going straight on.
bool collision_is_imminent(const World& world, const Car& car);

}  // namespace roadtest::autopilot
