#include "scene/scenery/countryside.hpp"

namespace roadtest::scenery {
namespace {

constexpr double field_length = 72;

/// Scatters trees over a field, between two distances from the road.
void scatter_trees(const Roadside& roadside, double start, TreeKind kind, double count, Vec2 distances,
                   Site& site) {
  constexpr double detailed_within = 12;
  Random& random = site.random();
  const double length = std::min(field_length, roadside.length() - start);
  for (int i = 0; i < count * length / field_length; ++i) {
    const Vec2 place{start + random.uniform(0, length), random.uniform(distances.x, distances.y)};
    site.try_tree(kind, roadside.at(place.x).at({0, place.y, 0}).xy(), place.y < detailed_within);
  }
}

void add_row_of_trees(const Roadside& roadside, double start, TreeKind kind, Site& site) {
  constexpr double spacing = 9;
  const double end = std::min(start + field_length, roadside.length());
  for (int i = 0; start + i * spacing < end; ++i)
    site.try_tree(kind, roadside.at(start + i * spacing).at({0, 6.5, 0}).xy());
}

}  // namespace

void add_road_barrier(const Roadside& roadside, Site& site) {
  if (roadside.kind() == RoadsideKind::highway)
    return site.try_barrier(guard_rail, roadside, 0, roadside.length(), 0.45);
  constexpr Barrier fence{BarrierKind::rail_fence, {142, 116, 84}, 1.2, 0.16};
  constexpr std::array boundaries{fence, Barrier{BarrierKind::hedge, {74, 112, 54}, 1.4, 1.2}, fence,
                                  Barrier{BarrierKind::wall, {150, 146, 134}, 0.9, 0.5}};
  std::size_t next = site.random().below(boundaries.size());
  for (int field = 0; field * field_length < roadside.length(); ++field) {
    constexpr double gateway = 4;
    const double end = std::min((field + 1) * field_length - gateway, roadside.length());
    site.try_barrier(boundaries.at(next++ % boundaries.size()), roadside, field * field_length, end, 2.5);
  }
}

void add_countryside(const Roadside& roadside, Site& site) {
  Random& random = site.random();
  for (int field = 0; field * field_length < roadside.length(); ++field) {
    const double start = field * field_length;
    const double use = random.uniform();
    if (use < 0.45) {
      scatter_trees(roadside, start, use < 0.22 ? TreeKind::conifer : TreeKind::broadleaf, 26, {6, 34}, site);
    } else if (use < 0.65) {
      add_row_of_trees(roadside, start, use < 0.55 ? TreeKind::poplar : TreeKind::broadleaf, site);
    } else if (use < 0.8 && roadside.length() - start > field_length / 2) {
      const double setback = roadside.kind() == RoadsideKind::highway ? 35 : 12;
      site.try_building({BuildingKind::house, 4, 3, 2},
                        roadside.at(start + field_length / 3).moved({0, setback, -1}));
      scatter_trees(roadside, start, TreeKind::blossom, 3, {setback - 5, setback + 10}, site);
    }
    scatter_trees(roadside, start, TreeKind::bush, 3, {4, 14}, site);
    scatter_trees(roadside, start, TreeKind::broadleaf, 5, {20, 80}, site);
  }
}

}  // namespace roadtest::scenery
