#pragma once

#include <cstdint>
#include <limits>

#include "roadtest/base/value_ptr.hpp"
#include "roadtest/model/nav_mesh.hpp"

namespace roadtest {

/// The default search budget for walks, 64 times that for routes: a town has hundreds of lanes but tens of
/// thousands of polygons, and a search that may use roads can discover most of them.
inline constexpr SearchBudget walk_budget{
    .nodes = 262'144, .expansions = 524'288, .queue = 524'288, .pops = 2'097'152, .edges = 4'194'304};

struct WalkOptions {
  Crossing crossing = Crossing::crosswalks;
  SearchBudget budget = walk_budget;
  /// Truncates the returned polygon corridor. It does not limit the search.
  std::int64_t max_polygons = std::numeric_limits<std::int64_t>::max();
  AreaCosts costs;
  /// The path's clearance from the ends of each portal, in metres; less at a narrow portal.
  double margin = 0;
};

/// Throws InputError when the mesh has no sidewalk.
void require_sidewalk(const NavMesh& mesh);

/// The nearest mesh point that `crossing` allows, within 2 m horizontally and 4 m vertically. Throws
/// InputError if there is none, giving the distance to the nearest, and if the mesh has no sidewalk.
NavPoint snap_to_mesh(const NavMesh& mesh, Vec3 point, Crossing crossing);

/// Plans walks over a navigation mesh, which must outlive the planner. It owns scratch space, so give each
/// thread its own.
class WalkPlanner {
 public:
  explicit WalkPlanner(const NavMesh& mesh);
  ~WalkPlanner();
  WalkPlanner(const WalkPlanner&);
  WalkPlanner(WalkPlanner&&) noexcept;
  WalkPlanner& operator=(const WalkPlanner&);
  WalkPlanner& operator=(WalkPlanner&&) noexcept;

  /// Plans a walk. If the search fails, the result holds a partial path. Throws InputError as `snap_to_mesh`
  /// does, for a negative limit, and for an area cost that is under 1 or not finite.
  Walk plan(Vec3 from, Vec3 to, const WalkOptions& options = {});
  Walk plan_between(const NavPoint& from, const NavPoint& to, const WalkOptions& options = {});

 private:
  struct Scratch;

  const NavMesh* mesh_;
  ValuePtr<Scratch> scratch_;
};

}  // namespace roadtest
