#pragma once

#include <optional>

#include "scene/scenery/barriers.hpp"
#include "scene/scenery/box_grid.hpp"
#include "scene/scenery/buildings.hpp"
#include "scene/scenery/roadside.hpp"
#include "scene/scenery/signal_layout.hpp"
#include "scene/scenery/trees.hpp"
#include "scene/terrain.hpp"

namespace roadtest::scenery {

/// The ground that the scenery is built on. Each `try_` function builds only where there is room: clear of
/// the lanes, of the map's objects and of what is already built, and not in the way of a signal.
class Site {
 public:
  Site(const Map& map, const Terrain& terrain, Random random, MeshBuilder& builder)
      : Site(map, lay_out_signals(map, terrain.pavement()), terrain, random, builder) {}

  const BoxIndex& lanes() const { return lanes_; }
  Random& random() { return random_; }

  /// `front` is the middle of the front wall, and its height is the least for the ground floor.
  bool try_building(const Building& building, LocalAxes front);
  bool try_tree(TreeKind kind, Vec2 place, bool detailed = true);
  /// Builds those pieces that have room, `setback` metres from the edge, between two distances along it.
  void try_barrier(const Barrier& barrier, const Roadside& roadside, double from, double to, double setback);
  /// A guard rail on the edge itself, wherever the road is well above the ground.
  void try_bridge_rail(const Roadside& roadside);
  /// A paved rectangle at the sidewalk's level, from the edge to `depth` metres away from it.
  void try_paving(const Roadside& roadside, double middle, double width, double depth);
  /// Returns the point from which the lamp shines.
  std::optional<Vec3> try_street_lamp(const LocalAxes& edge);

 private:
  Site(const Map& map, const SignalLayout& signals, const Terrain& terrain, Random random,
       MeshBuilder& builder);

  Vec3 on_ground(Vec2 point) const { return with_z(point, terrain_.height(point)); }
  /// True if the ground is too steep for a trunk or a footing to reach into it all round.
  bool is_steep(Vec3 foot) const;
  /// True if no lane, object or pole of the map is over, under or in the box.
  bool is_open_ground(const Box& box) const;
  /// Takes `own` if nothing is built there, and the map leaves room for `whole`. Neighbours may share the
  /// rest.
  bool try_reserve(const Box& whole, const Box& own);

  const Terrain& terrain_;
  MeshBuilder& builder_;
  Random random_;
  BoxIndex lanes_;
  BoxIndex objects_;  ///< With the signals' poles.
  BoxIndex sight_lines_;
  BoxGrid built_;
  BoxGrid lamps_;
};

}  // namespace roadtest::scenery
