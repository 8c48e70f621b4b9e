#pragma once

#include <span>
#include <string_view>

#include "roadtest/sensors/mesh_builder.hpp"

namespace roadtest::scenery {

/// Draws flat shapes on an upright plane, such as a sign's face. Coordinates are metres to the viewer's right
/// and up.
class Panel {
 public:
  /// `facing` is the unit vector toward the viewer.
  Panel(MeshBuilder& builder, Vec3 origin, Vec2 facing)
      : builder_(&builder), origin_(origin), facing_(facing) {}

  Panel moved(Vec2 by) const { return {*builder_, point(by), facing_}; }
  /// A layer in front of this one.
  Panel raised(double by = 0.005) const { return {*builder_, origin_ + with_z(facing_ * by, 0), facing_}; }
  Panel seen_from_behind() const { return {*builder_, origin_, -facing_}; }

  /// A convex polygon.
  void fill(std::span<const Vec2> corners, const Surface& surface) const;
  void rectangle(Vec2 low, Vec2 high, const Surface& surface) const;
  void stroke(Vec2 from, Vec2 to, double width, const Surface& surface) const;
  /// Writes digits and capitals as large as fits in a rectangle round the origin. A character that the font
  /// lacks is a space. `standing_figure` and `walking_figure` are in the font too.
  void write(std::string_view text, Vec2 size, const Surface& surface) const;

  Vec3 point(Vec2 at) const { return origin_ + with_z(right_of(-facing_) * at.x, at.y); }

 private:
  MeshBuilder* builder_;
  Vec3 origin_;
  Vec2 facing_;
};

inline constexpr std::string_view standing_figure = "!";
inline constexpr std::string_view walking_figure = ">";

/// The corners of a regular polygon round the origin, with a level edge at the top.
std::vector<Vec2> regular_polygon(int sides, double radius);

}  // namespace roadtest::scenery
