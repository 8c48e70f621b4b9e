#include "scene/scenery/trees.hpp"

#include "roadtest/geometry/angle.hpp"
#include "scene/scenery/shapes.hpp"

namespace roadtest::scenery {
namespace {

/// Metres of trunk under the ground, for a slope.
constexpr double root_depth = 0.5;

Colour leaf_colour(TreeKind kind, Random& random) {
  constexpr std::array<Colour, 5> greens{
      {leaf_green, {104, 138, 58}, {72, 112, 56}, {122, 144, 60}, {92, 130, 66}}};
  // None is red, since a round crown on its trunk would pass for a stop sign.
  constexpr std::array<Colour, 3> blossoms{{{222, 186, 194}, {184, 150, 66}, {226, 224, 206}}};
  if (kind == TreeKind::conifer) return shaded({52, 92, 60}, random.uniform(0.85, 1.2));
  return kind == TreeKind::blossom ? pick(blossoms, random) : pick(greens, random);
}

void add_conifer(const Tree& tree, Colour colour, Random& random, MeshBuilder& builder) {
  const int tiers = tree.detailed ? 3 : 2;
  const double step = 0.85 * tree.height / (tiers + 0.6);
  for (int tier = 0; tier < tiers; ++tier) {
    const Vec2 turn = direction(random.uniform(0, pi));
    const Vec3 centre = tree.foot + Vec3{0, 0, 0.15 * tree.height + tier * step};
    std::vector<Vec3> skirt;
    for (const Vec2 corner : regular_polygon(6, tree.radius * (1 - 0.8 * tier / tiers)))
      skirt.push_back(centre + with_z(rotated(corner, turn), 0));
    const Surface needles{Tag::vegetation, Material::foliage, shaded(colour, 0.92 + 0.07 * tier)};
    builder.tube(skirt, std::vector(skirt.size(), centre + Vec3{0, 0, 1.6 * step}), needles);
    builder.face(skirt, {0, 0, -1}, needles);
  }
}

/// A large lump with a smaller one on either side.
void add_lumpy_crown(const Tree& tree, Colour colour, Random& random, MeshBuilder& builder) {
  constexpr int lumps = 2;
  const double start = random.uniform(0, 2 * pi);
  const double radius = tree.radius;
  add_foliage({tree.foot + Vec3{0, 0, 0.69 * tree.height},
               direction(start),
               {0.8 * radius, 0.8 * radius, 0.31 * tree.height}},
              shaded(colour, 1.08), random, builder);
  for (int lump = 0; lump < lumps; ++lump) {
    const Vec2 way = direction(start + 2 * pi * lump / lumps);
    const double height = tree.height * random.uniform(0.46, 0.6);
    const double brightness = random.uniform(0.86, 1.04);
    add_foliage({tree.foot + with_z(way * (0.36 * radius), height),
                 way,
                 {0.64 * radius, 0.8 * radius, 0.2 * tree.height}},
                shaded(colour, brightness), random, builder);
  }
}

/// A slender lump on a wider one.
void add_tapered_crown(const Tree& tree, Colour colour, Random& random, MeshBuilder& builder) {
  const Vec3 size{tree.radius, tree.radius, 0.3 * tree.height};
  add_foliage({tree.foot + Vec3{0, 0, 0.38 * tree.height}, {0, 1}, size}, shaded(colour, 0.92), random,
              builder);
  add_foliage({tree.foot + Vec3{0, 0, 0.7 * tree.height}, {1, 0}, with_z(size.xy() * 0.75, size.z)}, colour,
              random, builder);
}

}  // namespace

Tree random_tree(TreeKind kind, Random& random) {
  // The radius and the height, in the order of TreeKind.
  constexpr std::array<Vec2, 5> sizes{{{3.3, 8.5}, {2.3, 5.5}, {1.6, 12}, {2.5, 10.5}, {1.1, 1.5}}};
  const Vec2 size = sizes.at(static_cast<std::size_t>(kind)) * random.uniform(0.75, 1.25);
  return {.kind = kind, .radius = size.x, .height = size.y * random.uniform(0.9, 1.1)};
}

void add_tree(const Tree& tree, Random& random, MeshBuilder& builder) {
  const Colour colour = leaf_colour(tree.kind, random);
  if (tree.kind != TreeKind::bush) {
    const double girth = std::min(0.03 * tree.height, tree.radius / 3);
    builder.open_cylinder(tree.foot - Vec3{0, 0, root_depth}, tree.foot + Vec3{0, 0, 0.55 * tree.height},
                          girth, 0.5 * girth, tree.detailed ? 4 : 3, bark);
  }
  if (tree.kind == TreeKind::conifer) return add_conifer(tree, colour, random, builder);
  const bool is_round = tree.kind == TreeKind::broadleaf || tree.kind == TreeKind::blossom;
  if (is_round && tree.detailed) return add_lumpy_crown(tree, colour, random, builder);
  if (tree.kind == TreeKind::poplar && tree.detailed) return add_tapered_crown(tree, colour, random, builder);

  const double bottom = tree.height * (tree.kind == TreeKind::bush ? -0.5 : is_round ? 0.2 : 0.06);
  const Vec2 turn = direction(random.uniform(0, pi));
  add_foliage({tree.foot + Vec3{0, 0, (bottom + tree.height) / 2},
               turn,
               {tree.radius, tree.radius, (tree.height - bottom) / 2}},
              colour, random, builder);
}

/// An icosahedron with a vertex at each pole, whose other vertices are moved at random.
void add_foliage(const Box& box, Colour colour, Random& random, MeshBuilder& builder) {
  constexpr std::size_t count = 10;
  std::array<Vec3, count> zigzag;
  for (std::size_t i = 0; i < count; ++i) {
    const Vec2 way = direction(2 * pi * static_cast<double>(i) / count) * random.uniform(0.82, 1);
    const double height = (i % 2 == 0 ? 1 : -1) * random.uniform(0.35, 0.62);
    zigzag[i] = box.centre + with_z(rotated({way.x * box.half_size.x, way.y * box.half_size.y}, box.forward),
                                    height * box.half_size.z);
  }
  const auto add = [&](Vec3 a, Vec3 b, Vec3 c) {
    builder.triangle(a, b, c, (a + b + c) / 3 - box.centre, {Tag::vegetation, Material::foliage, colour});
  };
  for (std::size_t i = 0; i < count; ++i) {
    const Vec3 pole = box.centre + Vec3{0, 0, i % 2 == 0 ? box.half_size.z : -box.half_size.z};
    add(zigzag[i], zigzag[(i + 1) % count], zigzag[(i + 2) % count]);
    add(zigzag[i], pole, zigzag[(i + 2) % count]);
  }
}

}  // namespace roadtest::scenery
