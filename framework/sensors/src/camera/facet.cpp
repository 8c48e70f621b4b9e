#include "camera/facet.hpp"

#include "camera/noise.hpp"
#include "camera/simd.hpp"

namespace roadtest::camera {
namespace {

struct Texture {
  float grain = 0;
  float blotches = 0;
  float gloss = 0;
  float tiles_per_s = 0;
  float tiles_per_t = 0;
};

Texture texture_of(Material material) {
  constexpr auto bays = static_cast<float>(1 / facade_bay);
  switch (material) {
    case Material::matte:
      return {.grain = 0.1F};
    case Material::asphalt:
      return {.grain = 0.5F, .blotches = 0.4F};
    case Material::marking:
      return {.grain = 0.45F, .blotches = 0.3F};
    case Material::paving:
      return {.grain = 0.25F, .blotches = 0.25F, .tiles_per_s = 1.25F, .tiles_per_t = 1.25F};
    case Material::grass:
      return {.grain = 1.1F, .blotches = 0.9F};
    case Material::concrete:
      return {.grain = 0.25F, .blotches = 0.35F};
    case Material::brick:
      return {.grain = 0.5F, .blotches = 0.3F, .tiles_per_s = 3, .tiles_per_t = 7};
    case Material::facade:
      return {.grain = 0.12F, .blotches = 0.2F, .tiles_per_s = bays, .tiles_per_t = bays};
    case Material::foliage:
      return {.grain = 2, .blotches = 1.3F};
    case Material::gloss:
      return {.gloss = 0.6F};
    case Material::glass:
      return {.gloss = 1};
  }
  return {};
}

float linear(std::uint8_t level_in_srgb) {
  const float share = static_cast<float>(level_in_srgb) / 255;
  return share * share;
}

bool is_ground(Tag tag) {
  return tag == Tag::road || tag == Tag::road_line || tag == Tag::sidewalk || tag == Tag::terrain ||
         tag == Tag::ground;
}

/// Level faces share the world's coordinates. A wall's start at its first corner, and so move with it.
void map_texture(Facet& facet, Vec3 normal, Vec3 corner, Vec3 corner_in_mesh, Vec3 camera) {
  Vec2 along{1, 0};
  Vec2 offset{std::fmod(camera.x, noise_side), std::fmod(camera.y, noise_side)};
  if (std::abs(facet[normal_z]) < level) {
    along = normalized(right_of(normal.xy()));
    // Whole bays, so that two walls do not have the same windows lit.
    const double shift = facade_bay * std::floor(std::fmod(7 * corner_in_mesh.x + 13 * corner_in_mesh.y, 64));
    offset = {dot((camera - corner).xy(), along) + shift, camera.z - corner.z};
  }
  facet[s_per_x] = static_cast<float>(along.x);
  facet[s_per_y] = static_cast<float>(along.y);
  facet[s_offset] = static_cast<float>(offset.x);
  facet[t_offset] = static_cast<float>(offset.y);
}

void set_colour(Facet& facet, const Surface& surface, const Instance* instance, bool dark) {
  constexpr float unlit = 0.12F;
  const Colour colour = instance != nullptr && surface.painted ? instance->paint : surface.colour;
  const auto lamps =
      static_cast<LampMask>((instance != nullptr ? instance->lit : 0) | (dark ? mask_of(Lamp::street) : 0));
  const bool is_lamp = surface.lamp != Lamp::none;
  const bool lit = is_lamp && (lamps & mask_of(surface.lamp)) != 0;
  const bool is_signal =
      surface.lamp == Lamp::red || surface.lamp == Lamp::yellow || surface.lamp == Lamp::green;
  const float share = !is_lamp || lit ? 1 : is_signal ? unlit / 3 : 3 * unlit;
  facet[albedo_r] = linear(colour.r) * share;
  facet[albedo_g] = linear(colour.g) * share;
  facet[albedo_b] = linear(colour.b) * share;
  facet[emission] = !lit ? 0 : surface.lamp == Lamp::tail ? 1.0F : 5.0F;
}

}  // namespace

Facet facet_of(const Primitive& primitive, Vec3 camera, bool dark) {
  Facet facet{};
  facet[holds_water] = -1;
  if (primitive.mesh == nullptr) return facet;

  const auto& [corners, surface] = *primitive.triangle;
  const Transform transform = primitive.instance != nullptr ? primitive.instance->transform : Transform{};
  const Vec3 first = primitive.mesh->vertex(corners[0]);
  const Vec3 normal = transform.direction_to_parent(normalized(
      cross(primitive.mesh->vertex(corners[1]) - first, primitive.mesh->vertex(corners[2]) - first)));
  facet[normal_x] = static_cast<float>(normal.x);
  facet[normal_y] = static_cast<float>(normal.y);
  facet[normal_z] = static_cast<float>(normal.z);
  map_texture(facet, normal, transform.to_parent(first), first, camera);
  set_colour(facet, surface, primitive.instance, dark);

  const Texture texture = texture_of(surface.material);
  const bool is_level = std::abs(facet[normal_z]) >= level;
  const bool has_tiles = (surface.material == Material::paving) == is_level;
  facet[grain] = texture.grain;
  facet[blotches] = texture.blotches;
  facet[gloss] = texture.gloss;
  facet[tiles_per_s] = has_tiles ? texture.tiles_per_s : 0;
  facet[tiles_per_t] = has_tiles ? texture.tiles_per_t : 0;
  facet[has_windows] = has_tiles && surface.material == Material::facade ? 1 : 0;
  if (is_ground(surface.tag)) facet[holds_water] = is_level && surface.material != Material::grass ? 1 : 0;
  return facet;
}

}  // namespace roadtest::camera
