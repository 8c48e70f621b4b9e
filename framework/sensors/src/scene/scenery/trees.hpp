#pragma once

#include "roadtest/base/random.hpp"
#include "roadtest/sensors/mesh_builder.hpp"

namespace roadtest::scenery {

enum class TreeKind : std::uint8_t { broadleaf, blossom, poplar, conifer, bush };

/// A tree lies within the cylinder of its `radius` and `height`.
struct Tree {
  TreeKind kind = TreeKind::broadleaf;
  Vec3 foot{};
  double radius = 0;
  double height = 0;
  bool detailed = true;  ///< False for a tree far from the road, which gets half the triangles.
};

/// A tree of a usual size for its kind, at the origin.
Tree random_tree(TreeKind kind, Random& random);

void add_tree(const Tree& tree, Random& random, MeshBuilder& builder);

/// A lump of leaves that about fills the ellipsoid in `box`.
void add_foliage(const Box& box, Colour colour, Random& random, MeshBuilder& builder);

inline constexpr Colour leaf_green{84, 122, 54};
inline constexpr Surface bark{Tag::vegetation, Material::concrete, {92, 72, 54}};

}  // namespace roadtest::scenery
