#include "roadtest/walkers/placement.hpp"

#include <cmath>
#include <map>
#include <utility>

#include <fmt/format.h>

#include "roadtest/walkers/walk_planner.hpp"

namespace roadtest {
namespace {

/// The least distance between two walkers' centres, so that their boxes cannot touch at any yaw.
constexpr double spacing = 0.9;
/// The sidewalks count as full after this many consecutive rejected samples.
constexpr int max_misses = 1000;

/// A grid of occupied positions. A cell's diagonal equals `spacing`, so a cell holds at most one position.
class OccupancyGrid {
 public:
  void add(Vec2 point) { points_.emplace(cell_at(point), point); }

  bool is_too_near(Vec2 point) const {
    const auto [column, row] = cell_at(point);
    for (int offset = -2; offset <= 2; ++offset) {
      const auto end = points_.upper_bound({column + offset, row + 2});
      for (auto other = points_.lower_bound({column + offset, row - 2}); other != end; ++other) {
        if (distance(other->second, point) < spacing) return true;
      }
    }
    return false;
  }

 private:
  using Cell = std::pair<double, double>;

  static Cell cell_at(Vec2 point) {
    constexpr double side = spacing / std::numbers::sqrt2;
    return {std::floor(point.x / side), std::floor(point.y / side)};
  }

  std::map<Cell, Vec2> points_;
};

std::vector<const Blueprint*> walker_blueprints() {
  std::vector<const Blueprint*> walkers;
  for (const Blueprint& blueprint : blueprints()) {
    if (blueprint.kind == ActorKind::walker) walkers.push_back(&blueprint);
  }
  return walkers;
}

}  // namespace

std::vector<WalkerPlacement> place_walkers(const NavMesh& mesh, const World& world, std::size_t count,
                                           double cross_factor, Random random) {
  if (!(cross_factor >= 0 && cross_factor <= 1)) {
    throw InputError(fmt::format("the cross factor is {}; it is a chance, from 0 to 1", cross_factor));
  }
  if (count > 0) require_sidewalk(mesh);

  const std::vector<const Blueprint*> bodies = walker_blueprints();
  std::vector<WalkerPlacement> placed;
  OccupancyGrid occupied;
  for (int misses = 0; placed.size() < count;) {
    const Blueprint* blueprint = bodies[random.below(bodies.size())];
    const Pose pose{.position = mesh.random_point(random)->position, .yaw = random.uniform(-pi, pi)};
    if (occupied.is_too_near(pose.position.xy()) || world.overlapping_actor(*blueprint, pose)) {
      if (++misses < max_misses) continue;
      throw InputError(fmt::format("{} walkers do not fit on the map's sidewalks; there is room for about {}",
                                   count, placed.size()));
    }
    misses = 0;
    occupied.add(pose.position.xy());
    const Crossing crossing = random.uniform() < cross_factor ? Crossing::anywhere : Crossing::crosswalks;
    placed.push_back({blueprint, pose, {.crossing = crossing}});
  }
  return placed;
}

}  // namespace roadtest
