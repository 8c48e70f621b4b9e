#pragma once

#include <initializer_list>

#include "roadtest/sensors/mesh_builder.hpp"

/// The parts that actors' shapes are made of. A shape faces along x, and stands on z = 0.
namespace roadtest::shapes {

// These surfaces have no tag. `ActorShape::mesh` gives them the actor's.
constexpr Surface matte(Colour colour) { return {.colour = colour}; }
constexpr Surface glossy(Colour colour) { return {.material = Material::gloss, .colour = colour}; }

inline constexpr Surface paintwork{.material = Material::gloss, .painted = true};
inline constexpr Surface matte_paint{.painted = true};
inline constexpr Surface glazing{.material = Material::glass, .colour = {24, 32, 40}};
inline constexpr Surface black_trim = matte({38, 38, 41});
inline constexpr Surface rubber = matte({26, 26, 27});
inline constexpr Surface steel = glossy({165, 168, 172});
inline constexpr Surface white_paint = glossy({232, 232, 228});

inline constexpr Surface head_lamp{.colour = {255, 248, 228}, .lamp = Lamp::head};
inline constexpr Surface tail_lamp{.colour = {225, 18, 14}, .lamp = Lamp::tail};
inline constexpr Surface brake_lamp{.colour = {255, 22, 16}, .lamp = Lamp::brake};
inline constexpr Surface reversing_lamp{.colour = {245, 245, 245}, .lamp = Lamp::reverse};
inline constexpr Surface left_indicator{.colour = {255, 120, 10}, .lamp = Lamp::left_indicator};
inline constexpr Surface right_indicator{.colour = {255, 120, 10}, .lamp = Lamp::right_indicator};

/// A part of a Panel's width or height, from 0 to 1.
struct Share {
  double from = 0;
  double to = 1;

  Share mirrored() const { return {1 - to, 1 - from}; }
};

/// A flat quadrilateral. Its width runs from the rear to the front, or else from the left to the right.
struct Panel {
  std::array<Vec3, 4> corners;  ///< The lower edge along the width, then the upper edge back.
  Vec3 outward;                 ///< Any direction on the side from which it is seen.
};

void add_panel(MeshBuilder& builder, const Panel& panel, const Surface& surface);

/// Covers a part of a panel, as a window or a lamp does. Each `layer` stands a few millimetres further out.
void add_patch(MeshBuilder& builder, const Panel& panel, Share across, Share up, const Surface& surface,
               int layer = 1);
/// A patch and its mirror image.
void add_patch_pair(MeshBuilder& builder, const Panel& panel, Share across, Share up, const Surface& surface,
                    int layer = 1);
/// `count` patches side by side, with a `gap` between neighbours.
void add_patch_row(MeshBuilder& builder, const Panel& panel, Share across, Share up, int count, double gap,
                   const Surface& surface);

/// A level rectangle that is symmetric about y = 0.
struct Level {
  double rear = 0;
  double front = 0;
  double half_width = 0;
  double z = 0;

  /// The level that is `rise` higher, and smaller by `inset` all round.
  Level raised(double rise, double inset = 0) const {
    return {rear + inset, front - inset, half_width - inset, z + rise};
  }
  Panel top() const;
  Panel underside() const;
};

struct Walls {
  Panel front;
  Panel rear;
  std::array<Panel, 2> sides;  ///< The left, then the right.
};

Walls walls_between(const Level& low, const Level& high);
Walls add_walls(MeshBuilder& builder, const Level& low, const Level& high, const Surface& surface);
/// Walls with a top and an underside.
Walls add_block(MeshBuilder& builder, const Level& low, const Level& high, const Surface& surface);
void add_cuboid(MeshBuilder& builder, Vec3 low, Vec3 high, const Surface& surface);

/// A cross-section of a sweep.
struct Section {
  Vec3 centre;
  double half_depth = 0;  ///< Across the sweep's path, as seen from the side.
  double half_width = 0;  ///< Along y.
  Surface surface{};      ///< From this section to the next.
};

enum class Ends : std::uint8_t { open, closed };

/// A tube with an even number of sides through the sections: a limb, a cone or a barrel. Its path must not
/// run along y.
void add_sweep(MeshBuilder& builder, int sides, Ends ends, std::initializer_list<Section> sections);
void add_bar(MeshBuilder& builder, Vec3 from, Vec3 to, double half_thickness, const Surface& surface);

/// A wheel's outline, in a plane of constant y. It starts at the front and runs over the top.
using Rim = std::array<Vec3, 10>;

/// The hub is `radius` above the rim's flat bottom.
Rim rim_round(Vec3 hub, double radius);

}  // namespace roadtest::shapes
