#include "scene/scenery/barriers.hpp"

#include <cmath>

#include "scene/scenery/shapes.hpp"

namespace roadtest::scenery {
namespace {

constexpr double footing_depth = 0.3;

/// Draws one piece. A point on it is a fraction of its length, metres to its right, and metres up.
class BarrierSegment {
 public:
  BarrierSegment(Vec3 from, Vec3 to, MeshBuilder& builder)
      : from_(from), to_(to), right_(right_of(normalized((to - from).xy()))), builder_(builder) {}

  double length() const { return distance(from_.xy(), to_.xy()); }

  /// A solid with no bottom, whose cross-section is a trapezium.
  void solid(double bottom, double top, double lower_width, double upper_width,
             const Surface& surface) const {
    const auto section = [&](double fraction) {
      return std::array{at(fraction, -lower_width / 2, bottom), at(fraction, -upper_width / 2, top),
                        at(fraction, upper_width / 2, top), at(fraction, lower_width / 2, bottom)};
    };
    const std::array start = section(0);
    const std::array end = section(1);
    const std::array outward{with_z(-right_, 0), Vec3{0, 0, 1}, with_z(right_, 0)};
    for (std::size_t i = 0; i < outward.size(); ++i)
      builder_.quad(start[i], start[i + 1], end[i + 1], end[i], outward[i], surface);
    builder_.face(start, from_ - to_, surface);
    builder_.face(end, to_ - from_, surface);
  }

  void board(double start, double end, double bottom, double top, const Surface& surface) const {
    add_sheet({at(start, 0, bottom), at(end, 0, bottom), at(end, 0, top), at(start, 0, top)}, surface,
              builder_);
  }

  /// A beam whose cross-section is a rhombus.
  void beam(double bottom, double top, double width, const Surface& surface) const {
    const auto section = [&](double fraction) {
      return std::array{at(fraction, 0, bottom), at(fraction, width / 2, (bottom + top) / 2),
                        at(fraction, 0, top), at(fraction, -width / 2, (bottom + top) / 2)};
    };
    builder_.tube(section(0), section(1), surface);
  }

  void post(double fraction, double height, double radius, const Surface& surface) const {
    builder_.open_cylinder(at(fraction, 0, -footing_depth), at(fraction, 0, height), radius, radius, 3,
                           surface);
  }

 private:
  Vec3 at(double fraction, double aside, double height) const {
    return lerp(from_, to_, fraction) + with_z(right_ * aside, height);
  }

  Vec3 from_;
  Vec3 to_;
  Vec2 right_;
  MeshBuilder& builder_;
};

void add_pickets(const BarrierSegment& piece, double height, const Surface& surface) {
  constexpr double spacing = 0.38;
  constexpr double most = 40;
  const double count = std::clamp(std::round(piece.length() / spacing), 1.0, most);
  for (int i = 0; i < count; ++i)
    piece.board((i + 0.3) / count, (i + 0.7) / count, -footing_depth, height, surface);
  for (const double level : {0.22, 0.72}) piece.board(0, 1, level * height, (level + 0.09) * height, surface);
}

}  // namespace

void add_barrier(const Barrier& barrier, Vec3 from, Vec3 to, MeshBuilder& builder) {
  const auto& [kind, colour, height, thickness] = barrier;
  const BarrierSegment piece(from, to, builder);
  switch (kind) {
    case BarrierKind::wall:
      piece.solid(-footing_depth, 0.92 * height, 0.85 * thickness, 0.85 * thickness,
                  {Tag::wall, Material::brick, colour});
      return piece.solid(0.92 * height, height, thickness, thickness,
                         {Tag::wall, Material::concrete, {190, 185, 174}});
    case BarrierKind::picket_fence:
      return add_pickets(piece, height, {Tag::fence, Material::matte, colour});
    case BarrierKind::rail_fence:
      for (const double level : {0.38, 0.8})
        piece.board(0, 1, level * height, (level + 0.12) * height, {Tag::fence, Material::matte, colour});
      return piece.post(0.5, height, thickness / 2, {Tag::fence, Material::matte, shaded(colour, 0.85)});
    case BarrierKind::hedge:
      return piece.solid(-footing_depth, height, thickness, 0.75 * thickness,
                         {Tag::vegetation, Material::foliage, colour});
    case BarrierKind::guard_rail:
      piece.beam(0.58 * height, height, thickness, {Tag::guard_rail, Material::matte, colour});
      return piece.post(0.5, 0.8 * height, thickness / 3,
                        {Tag::guard_rail, Material::matte, shaded(colour, 0.7)});
  }
}

}  // namespace roadtest::scenery
