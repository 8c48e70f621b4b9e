#include "camera/shadow_map.hpp"

#include <algorithm>
#include <limits>

#include "camera/simd.hpp"

namespace roadtest::camera {
namespace {

constexpr float no_caster = std::numeric_limits<float>::lowest();

/// Far beyond any map, and safe to convert.
std::int64_t whole_below(double value) {
  return static_cast<std::int64_t>(std::floor(std::clamp(value, -1e15, 1e15)));
}

}  // namespace

ShadowMap::Slot& ShadowMap::slot_of(Tile tile) {
  return slots_[static_cast<std::size_t>((tile.y & (tiles - 1)) * tiles + (tile.x & (tiles - 1)))];
}

std::size_t ShadowMap::start_of(Tile tile) const {
  return static_cast<std::size_t>(((tile.y & (tiles - 1)) * side() + (tile.x & (tiles - 1))) * tile_texels_);
}

template <class Visit>
void ShadowMap::for_each_tile(const Visit& visit) {
  for (std::int64_t y = first_.y; y < first_.y + tiles; ++y) {
    for (std::int64_t x = first_.x; x < first_.x + tiles; ++x) visit(Tile{x, y}, slot_of({x, y}));
  }
}

template <class Visit>
void ShadowMap::for_each_tile_under(const Mesh& mesh, const Transform& transform, const Visit& visit) {
  if (mesh.triangles.empty()) return;
  const Vec3 half = mesh.bounds.half_size();
  Vec2 radius{1, 1};
  for (const Vec3 axis : {transform.forward * half.x, transform.right * half.y, transform.up * half.z})
    radius += {std::abs(texel_of(axis).x), std::abs(texel_of(axis).y)};
  const Vec2 centre = texel_of(transform.to_parent(mesh.bounds.centre()));
  const Vec2 low = (centre - radius) / tile_texels_;
  const Vec2 high = (centre + radius) / tile_texels_;
  const Tile last{std::min(whole_below(high.x), first_.x + tiles - 1),
                  std::min(whole_below(high.y), first_.y + tiles - 1)};
  for (std::int64_t y = std::max(whole_below(low.y), first_.y); y <= last.y; ++y) {
    for (std::int64_t x = std::max(whole_below(low.x), first_.x); x <= last.x; ++x)
      visit(Tile{x, y}, slot_of({x, y}));
  }
}

void ShadowMap::copy_tile(Tile tile, const std::vector<float>& from, std::vector<float>& to) const {
  for (int row = 0; row < tile_texels_; ++row) {
    const std::size_t start = start_of(tile) + static_cast<std::size_t>(row) * side();
    std::copy_n(&from[start], tile_texels_, &to[start]);
  }
}

/// Leaves the static layers in the tiles that stay, and clears the others. True if any is new.
bool ShadowMap::move_window(Vec3 focus) {
  const Vec2 corner = texel_of(focus) / tile_texels_ - Vec2{tiles - 1, tiles - 1} / 2;
  first_ = {whole_below(corner.x), whole_below(corner.y)};
  for_each_tile([&](Tile tile, Slot& slot) {
    const bool is_new = slot.tile != tile;
    if (is_new) {
      for (int row = 0; row < tile_texels_; ++row)
        std::fill_n(&heights_[start_of(tile) + static_cast<std::size_t>(row) * side()], tile_texels_,
                    no_caster);
    } else if (slot.has_instances) {
      copy_tile(tile, static_heights_, heights_);
    }
    slot = {.tile = tile, .is_new = is_new};
  });
  return std::ranges::any_of(slots_, &Slot::is_new);
}

void ShadowMap::draw(const Mesh& mesh, const Transform& transform, Tile tile) {
  const Vec2 corner = Vec2{static_cast<double>(tile.x), static_cast<double>(tile.y)} * tile_texels_;
  projected_.resize(std::max(projected_.size(), mesh.vertices.size()));
  for (std::size_t i = 0; i < mesh.vertices.size(); ++i) {
    const Vec3 point = transform.to_parent(mesh.vertex(i));
    projected_[i] = with_z(texel_of(point) - corner, point.z);
  }
  float* const texels = &heights_[start_of(tile)];
  for (const Mesh::Triangle& triangle : mesh.triangles) {
    // In this order, the faces that point away from the sun have a positive area.
    const Vec3 a = projected_[triangle.corners[0]];
    const Vec3 b = projected_[triangle.corners[2]];
    const Vec3 c = projected_[triangle.corners[1]];
    if (cross((b - a).xy(), (c - a).xy()) < 1e-6) continue;
    const PixelRect rect = pixels_between({std::min({a.x, b.x, c.x}), std::min({a.y, b.y, c.y})},
                                          {std::max({a.x, b.x, c.x}), std::max({a.y, b.y, c.y})},
                                          {0, 0, tile_texels_, tile_texels_});
    if (rect.empty()) continue;
    const ScreenTriangle flat(with_z(a.xy(), 1), with_z(b.xy(), 1), with_z(c.xy(), 1));
    const Vec3 plane = flat.plane(a.z, b.z, c.z);
    flat.scan(rect, [&](int y, int left, int right) {
      float* row = texels + static_cast<std::ptrdiff_t>(y) * side() + left;
      const RowValues values(plane, y, left);
      for (int i = 0; i < right - left; ++i) row[i] = most(row[i], values.at(i));
    });
  }
}

void ShadowMap::update(const Scene& scene, Vec3 sun, Vec3 focus) {
  const Vec2 shear = -sun.xy() / sun.z;
  if (shear != shear_ || scene.layers != layers_) slots_ = {};
  shear_ = shear;
  layers_ = scene.layers;
  heights_.resize(static_cast<std::size_t>(side()) * side());
  static_heights_.resize(heights_.size());

  if (move_window(focus)) {
    for (const StaticLayer* layer : layers_) {
      for (const Mesh& mesh : layer->meshes()) {
        for_each_tile_under(mesh, {}, [&](Tile tile, const Slot& slot) {
          if (slot.is_new) draw(mesh, {}, tile);
        });
      }
    }
    for_each_tile([&](Tile tile, const Slot& slot) {
      if (slot.is_new) copy_tile(tile, heights_, static_heights_);
    });
  }
  for (const Instance& instance : scene.instances) {
    for_each_tile_under(*instance.mesh, instance.transform, [&](Tile tile, Slot& slot) {
      slot.has_instances = true;
      draw(*instance.mesh, instance.transform, tile);
    });
  }
}

}  // namespace roadtest::camera
