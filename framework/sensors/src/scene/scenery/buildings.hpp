#pragma once

#include "scene/scenery/shapes.hpp"

namespace roadtest::scenery {

enum class BuildingKind : std::uint8_t { house, terrace, shop, tower };

/// A building's size, in the bays of Material::facade.
struct Building {
  BuildingKind kind = BuildingKind::house;
  int width = 3;
  int depth = 3;
  int storeys = 2;
};

/// The corners of a box that holds the building with its eaves, awnings and balconies, in its own axes.
Aabb extent_of(const Building& building);

/// The x of a house's front door, in its own axes.
double door_offset(const Building& building);

/// The origin of `axes` is the middle of the front wall, at the ground floor's level. The plinth reaches
/// `foundation` metres below it.
void add_building(const Building& building, const LocalAxes& axes, double foundation, Random& random,
                  MeshBuilder& builder);

/// A wall of any size, with as many whole bays as fit. It is seen from the left of the way from `from` to
/// `to`.
void add_windowed_wall(Vec2 from, Vec2 to, double bottom, double top, Colour colour, MeshBuilder& builder);

Colour random_plaster(Random& random);

}  // namespace roadtest::scenery
