#include "funnel.hpp"

#include <algorithm>

#include "roadtest/geometry/polygon.hpp"

namespace roadtest::walkers {
namespace {

/// Points this near to each other, or to a gate, are taken to be on it.
constexpr double hair = 1e-6;

/// What the path must pass through: a portal less its margins, or an end of the path.
struct Gate {
  Vec3 left;
  Vec3 right;
  const NavPolygon* beyond = nullptr;

  Vec3 nearest(Vec2 point) const {
    return lerp(left, right, nearest_fraction({left.xy(), right.xy()}, point));
  }
};

struct Bend {
  std::size_t gate = 0;
  Vec3 position;
};

std::vector<Gate> gates_of(const NavMesh& mesh, std::span<const std::uint32_t> corridor, Vec3 from, Vec3 to,
                           double margin) {
  constexpr double largest_share = 0.4;
  std::vector<Gate> gates;
  gates.reserve(corridor.size() + 1);
  gates.push_back({from, from, &mesh.polygon(corridor.front())});
  for (const std::uint32_t next : corridor.subspan(1)) {
    const Portal& portal = *std::ranges::find(gates.back().beyond->portals, next, &Portal::to);
    const double share =
        margin > 0 ? std::min(largest_share, margin / distance(portal.left, portal.right)) : 0;
    gates.push_back({lerp(portal.left, portal.right, share), lerp(portal.right, portal.left, share),
                     &mesh.polygon(next)});
  }
  gates.push_back({to, to, gates.back().beyond});
  return gates;
}

/// Narrows a funnel from `apex` through the gates that follow, until one of its sides crosses the other.
Bend next_bend(std::span<const Gate> gates, const Bend& apex) {
  const auto from_apex = [&](Vec3 point) { return (point - apex.position).xy(); };
  const std::size_t first = apex.gate + 1;
  Bend left{first, gates[first].left};
  Bend right{first, gates[first].right};
  if (first + 1 == gates.size()) return left;
  if (cross(from_apex(left.position), from_apex(right.position)) < hair) {
    // The apex is on the gate, or past it in a seam or an overlap, and no funnel opens from there.
    const Vec2 here = apex.position.xy();
    return {first, gates[first].beyond->contains(here) ? apex.position : gates[first].nearest(here)};
  }
  for (std::size_t i = first + 1; i < gates.size(); ++i) {
    if (cross(from_apex(right.position), from_apex(gates[i].right)) <= 0) {
      if (cross(from_apex(left.position), from_apex(gates[i].right)) < 0) return left;
      right = {i, gates[i].right};
    }
    if (cross(from_apex(left.position), from_apex(gates[i].left)) >= 0) {
      if (cross(from_apex(right.position), from_apex(gates[i].left)) > 0) return right;
      left = {i, gates[i].left};
    }
  }
  return left.gate < right.gate ? left : right;
}

/// Where the line through `from` and `to` meets a gate, and by how far it misses if it does not.
struct Passage {
  Vec3 position;
  double miss = 0;
};

Passage passage(const Gate& gate, Vec2 from, Vec2 to) {
  const Vec2 along = normalized(to - from);
  const double left = cross(along, gate.left.xy() - from);
  const double right = cross(along, gate.right.xy() - from);
  if (left == right) return {gate.nearest(from), std::abs(left)};
  const double share = std::clamp(left / (left - right), 0.0, 1.0);
  return {lerp(gate.left, gate.right, share), std::abs(left + (right - left) * share)};
}

void add_point(std::vector<PathPoint>& path, Vec3 position, Area area) {
  if (distance(path.back().position.xy(), position.xy()) > hair) path.push_back({position, area});
}

/// Among polygons that overlap, the funnel's line can miss a gate. Says which it misses most.
std::optional<Bend> missed_gate(std::span<const Gate> gates, const Bend& from, const Bend& to) {
  std::optional<Bend> missed;
  double worst = hair;
  for (std::size_t i = from.gate + 1; i < to.gate; ++i) {
    const Passage through = passage(gates[i], from.position.xy(), to.position.xy());
    if (through.miss <= worst) continue;
    worst = through.miss;
    missed = {i, through.position};
  }
  return missed;
}

void add_leg(std::span<const Gate> gates, const Bend& from, const Bend& to, std::vector<PathPoint>& path) {
  for (std::size_t i = from.gate + 1; i < to.gate; ++i) {
    const Area before = gates[i - 1].beyond->area;
    if (before == gates[i].beyond->area) continue;
    add_point(path, passage(gates[i], from.position.xy(), to.position.xy()).position, before);
  }
  add_point(path, to.position, gates[to.gate - 1].beyond->area);
}

}  // namespace

std::vector<PathPoint> pull_tight(const NavMesh& mesh, std::span<const std::uint32_t> corridor, Vec3 from,
                                  Vec3 to, double margin) {
  if (corridor.empty()) return {};
  const std::vector<Gate> gates = gates_of(mesh, corridor, from, to, margin);
  std::vector<PathPoint> path{{from, gates.front().beyond->area}};
  for (Bend apex{0, from}; apex.gate + 1 < gates.size();) {
    Bend bend = next_bend(gates, apex);
    while (const auto missed = missed_gate(gates, apex, bend)) bend = *missed;
    add_leg(gates, apex, bend, path);
    apex = bend;
  }
  return path;
}

}  // namespace roadtest::walkers
