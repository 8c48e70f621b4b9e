#include "roadtest/walkers/walk_planner.hpp"

#include <fmt/format.h>

#include "mesh_search.hpp"
#include "roadtest/base/diagnostic.hpp"

namespace roadtest {
namespace {

constexpr double snap_radius = 2;
constexpr double snap_height = 4;

std::string format_point(Vec3 point) {
  return fmt::format("({:.1f}, {:.1f}, {:.1f})", point.x, point.y, point.z);
}

std::string off_mesh_message(const NavMesh& mesh, Vec3 point, Crossing crossing) {
  std::string message = fmt::format("{} is off the walkers' mesh", format_point(point));
  if (const auto nearest = mesh.nearest(point, crossing, infinity, infinity)) {
    message += fmt::format(": the nearest walkable point is {:.1f} m away, at {}",
                           distance(point, nearest->position), format_point(nearest->position));
  }
  if (mesh.nearest(point, Crossing::anywhere, snap_radius, snap_height)) {
    message += "; only a walker with `cross: anywhere` may use the road there";
  }
  return message;
}

}  // namespace

void require_sidewalk(const NavMesh& mesh) {
  if (mesh.has_sidewalk()) return;
  throw InputError(
      "the map has no sidewalk, so nobody can walk on it: give a road a lane of type \"sidewalk\"");
}

NavPoint snap_to_mesh(const NavMesh& mesh, Vec3 point, Crossing crossing) {
  require_sidewalk(mesh);
  if (!is_finite(point)) throw InputError(fmt::format("{} is not a place", format_point(point)));
  if (const auto snapped = mesh.nearest(point, crossing, snap_radius, snap_height)) return *snapped;
  throw InputError(off_mesh_message(mesh, point, crossing));
}

struct WalkPlanner::Scratch : walkers::MeshSearch {};

WalkPlanner::WalkPlanner(const NavMesh& mesh) : mesh_(&mesh), scratch_(std::make_unique<Scratch>()) {}
WalkPlanner::~WalkPlanner() = default;
WalkPlanner::WalkPlanner(const WalkPlanner&) = default;
WalkPlanner::WalkPlanner(WalkPlanner&&) noexcept = default;
WalkPlanner& WalkPlanner::operator=(const WalkPlanner&) = default;
WalkPlanner& WalkPlanner::operator=(WalkPlanner&&) noexcept = default;

Walk WalkPlanner::plan(Vec3 from, Vec3 to, const WalkOptions& options) {
  const NavPoint start = snap_to_mesh(*mesh_, from, options.crossing);
  return plan_between(start, snap_to_mesh(*mesh_, to, options.crossing), options);
}

Walk WalkPlanner::plan_between(const NavPoint& from, const NavPoint& to, const WalkOptions& options) {
  return scratch_->find(*mesh_, from, to, options).walk;
}

}  // namespace roadtest
