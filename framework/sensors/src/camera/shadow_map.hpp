#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <vector>

#include "camera/scan.hpp"
#include "roadtest/sensors/scene.hpp"

namespace roadtest::camera {

/// The sun's shadows near one point. The scene is projected along the sun's rays onto the plane z = 0, and
/// each texel holds the height of the highest face that points away from the sun: all below it is in shadow.
/// Using those faces keeps a lit surface from shadowing itself.
///
/// The map is a window of tiles that are fixed in the world, and wraps round as the window moves. So the
/// static layers are drawn only into the tiles that are new.
class ShadowMap {
 public:
  static constexpr int tiles = 8;  ///< Along each side.
  static constexpr double tile_metres = 16;
  /// The map covers at least this many metres to each side of its focus.
  static constexpr double reach = (tiles - 1) * tile_metres / 2;

  /// `tile_texels` must be a power of two.
  explicit ShadowMap(int tile_texels) : tile_texels_(tile_texels) {}

  /// `sun` points to the sun, which must be above the horizon.
  void update(const Scene& scene, Vec3 sun, Vec3 focus);

  int side() const { return tiles * tile_texels_; }
  double texels_per_metre() const { return tile_texels_ / tile_metres; }
  /// How far a point's projection moves for each metre of its height.
  Vec2 shear() const { return shear_; }
  /// A point's texel coordinates. Taken modulo `side()`, they index `heights`.
  Vec2 texel_of(Vec3 point) const { return (point.xy() + shear_ * point.z) * texels_per_metre(); }
  const float* heights() const { return heights_.data(); }

 private:
  struct Tile {
    std::int64_t x = 0, y = 0;

    bool operator==(const Tile&) const = default;
  };
  struct Slot {
    std::optional<Tile> tile;
    bool is_new = false;
    bool has_instances = false;
  };

  Slot& slot_of(Tile tile);
  std::size_t start_of(Tile tile) const;
  bool move_window(Vec3 focus);
  void copy_tile(Tile tile, const std::vector<float>& from, std::vector<float>& to) const;
  template <class Visit>
  void for_each_tile(const Visit& visit);
  template <class Visit>
  void for_each_tile_under(const Mesh& mesh, const Transform& transform, const Visit& visit);
  void draw(const Mesh& mesh, const Transform& transform, Tile tile);

  int tile_texels_;
  Vec2 shear_;
  std::vector<const StaticLayer*> layers_;
  Tile first_;  ///< The window's lowest corner.
  std::array<Slot, static_cast<std::size_t>(tiles) * tiles> slots_;
  std::vector<float> heights_;
  std::vector<float> static_heights_;  ///< Without the instances.
  std::vector<Vec3> projected_;        ///< Scratch space for a mesh's vertices.
};

}  // namespace roadtest::camera
