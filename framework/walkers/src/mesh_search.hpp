#pragma once

#include <vector>

#include "funnel.hpp"
#include "roadtest/search/best_first.hpp"
#include "roadtest/walkers/walk_planner.hpp"

namespace roadtest::walkers {

struct FoundWalk {
  Walk walk;
  std::vector<PathPoint> path;  ///< The walk's points, with their areas.
};

/// Finds a path with A* over the polygons, followed by string pulling. The object is scratch space.
class MeshSearch {
 public:
  FoundWalk find(const NavMesh& mesh, const NavPoint& from, const NavPoint& to, const WalkOptions& options);

 private:
  BestFirstSearch<double, Vec3> search_;
};

}  // namespace roadtest::walkers
