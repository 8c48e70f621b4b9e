// Pixels are shaded a block at a time, in structure-of-arrays layout. Each phase is a branch-free loop that
// the compiler vectorises, and the table lookups have loops of their own.

#include "camera/shader.hpp"

#include <algorithm>
#include <bit>
#include <cstring>
#include <optional>

#include "camera/noise.hpp"

namespace roadtest::camera {
namespace {

/// Whole vectors, and a divisor of most image widths.
constexpr int block_size = 40;
/// Runs of equal pixels are filled this many at a time, so a column has room for that much more.
constexpr int fill_step = 8;

template <class Value>
using ColumnOf = std::array<Value, block_size + fill_step>;
using Column = ColumnOf<float>;

template <class Triple>
struct Columns3 {
  Column first, second, third;

  [[gnu::always_inline]] Triple operator[](int i) const { return {first[i], second[i], third[i]}; }
  [[gnu::always_inline]] void set(int i, Triple value) {
    const auto [a, b, c] = value;
    first[i] = a;
    second[i] = b;
    third[i] = c;
  }
};

[[gnu::always_inline]] inline float fourth_power(float x) { return x * x * (x * x); }

/// Near to `cosine` to the power of `sharpness`, which would underflow to slow subnormal numbers.
[[gnu::always_inline]] inline float lobe(float cosine, float sharpness) {
  return fourth_power(most(1 - (1 - cosine) * (sharpness / 5), 0));
}

[[gnu::always_inline]] inline void fill_one_step(float* from, float value) {
  using Step = float __attribute__((vector_size(fill_step * sizeof(float))));
  const Step values = Step{} + value;
  std::memcpy(from, &values, sizeof values);
}

/// Copies up to a block. For a whole one, the compiler can use a few vector moves.
template <class To, class From>
[[gnu::always_inline]] inline void copy_block(To* to, const From* from, int count) {
  static_assert(sizeof(To) == sizeof(From));
  if (count == block_size) {
    for (int i = 0; i < block_size; i += fill_step)
      std::memcpy(static_cast<void*>(to + i), from + i, fill_step * sizeof(To));
  } else {
    std::memcpy(static_cast<void*>(to), from, count * sizeof(To));
  }
}

/// Schlick's approximation of the share of light that a smooth surface reflects.
[[gnu::always_inline]] inline float fresnel(float cosine, float head_on) {
  const float grazing = 1 - cosine;
  return mix(head_on, 1, fourth_power(grazing) * grazing);
}

/// The share of a pixel that a repeating stripe covers. All three are in periods.
[[gnu::always_inline]] inline float stripe(float at, float half_width, float footprint) {
  const float sharp = saturate((half_width - std::abs(fraction_of(at) - 0.5F)) / footprint + 0.5F);
  return mix(sharp, 2 * half_width, saturate(2 * footprint - 0.3F));
}

/// From linear light to the display's range: Reinhard's curve with a white point, and a gamma of 2.
[[gnu::always_inline]] inline float tone_mapped(float light) {
  constexpr float white = 2.6F;
  return std::sqrt(least(light * (1.25F + light * (1 / (white * white))) / (1 + light), 1));
}

[[gnu::always_inline]] inline Rgb tone_mapped(Rgb light) {
  return {tone_mapped(light.r), tone_mapped(light.g), tone_mapped(light.b)};
}

}  // namespace

/// Shades up to `block_size` neighbours in a row.
class alignas(32) Shader::Block {
 public:
  Block(Shader& shader, const VisibilityBuffer& visible, const View& view, const Lighting& lighting,
        Image& image)
      : shader_(shader),
        visible_(visible),
        view_(view),
        lighting_(lighting),
        image_(image),
        air_(lighting.atmosphere) {}

  [[gnu::always_inline]] void shade(int y, int left, int count) {
    y_ = y;
    left_ = left;
    count_ = count;
    load_facets();
    trace_rays();
    if (has_surface_) {
      map_textures();
      add_noise();
      if (has_tiles_) add_tiles();
      if (is_wet()) add_water();
      find_sunlight();
      find_lamplight();
      light_surfaces();
      if (has_gloss_) add_reflections();
    }
    if (has_sky_) paint_sky();
    add_fog();
    if (is_wet()) mirror_in_water();
    store();
  }

 private:
  bool is_wet() const { return air_.wetness > 0 || air_.puddles > 0; }
  std::size_t start() const { return static_cast<std::size_t>(y_) * view_.width + left_; }
  [[gnu::always_inline]] Float3 normal(int i) const {
    return {facets_[normal_x][i], facets_[normal_y][i], facets_[normal_z][i]};
  }
  [[gnu::always_inline]] Float3 position(int i) const { return ray_[i] * distance_[i]; }

  const Facet& facet_for(std::uint32_t primitive) {
    std::int32_t& index = shader_.facet_indices_[primitive];
    if (index < 0) {
      index = static_cast<std::int32_t>(shader_.facets_.size());
      shader_.facets_.push_back(facet_of(visible_.primitives[primitive], view_.pose.position, air_.dark));
    }
    return shader_.facets_[index];
  }

  /// Past the end of a row, the columns keep valid values that nobody reads.
  [[gnu::always_inline]] void load_facets() {
    const std::uint32_t* primitives = &visible_.primitive_indices[start()];
    copy_block(inverse_depth_.data(), &visible_.inverse_depths[start()], count_);
    if (count_ == block_size && only_primitive_) {
      std::uint32_t differences = 0;
      for (int i = 0; i < block_size; ++i) differences |= primitives[i] ^ *only_primitive_;
      if (differences == 0) return;
    }
    has_sky_ = has_surface_ = has_tiles_ = has_gloss_ = has_ground_ = false;
    for (int from = 0, to = 0; from < count_; from = to) {
      while (to < count_ && primitives[to] == primitives[from]) ++to;
      only_primitive_ = to - from == block_size ? std::optional(primitives[from]) : std::nullopt;
      const Facet& facet = facet_for(primitives[from]);
      (primitives[from] == 0 ? has_sky_ : has_surface_) = true;
      has_tiles_ |= facet[tiles_per_s] > 0;
      has_gloss_ |= facet[gloss] + facet[has_windows] > 0;
      has_ground_ |= facet[holds_water] > 0;
      for (int i = from; i < to; i += fill_step) {
        for (std::size_t attribute = 0; attribute < attribute_count; ++attribute)
          fill_one_step(&facets_[attribute][i], facet[attribute]);
      }
    }
  }

  [[gnu::always_inline]] void trace_rays() {
    constexpr float furthest = 1e5F;  // Keeps texel coordinates within an integer, at any field of view.
    const Float3 first = narrowed(view_.ray(left_, y_));
    const Float3 step = narrowed(view_.pose.right / view_.focal_length);
    for (int i = 0; i < block_size; ++i) {
      const Float3 ray = first + step * static_cast<float>(i);
      const float stretch = std::sqrt(dot(ray, ray));
      ray_.set(i, ray * (1 / stretch));
      distance_[i] = least(stretch / most(inverse_depth_[i], static_cast<float>(1 / far_plane)), furthest);
    }
  }

  /// Bilinear noise from -0.5 to 0.5, at the coordinates `s_` and `t_` times a scale.
  [[gnu::always_inline]] void look_up_noise(float texels_per_unit, Column& values) {
    for (int i = 0; i < block_size; ++i) {
      const std::int32_t x = floor_of(s_[i] * texels_per_unit) & (noise_side - 1);
      const std::int32_t y = floor_of(t_[i] * texels_per_unit) & (noise_side - 1);
      indices_[i] = y * noise_side + x;
    }
    for (int i = 0; i < block_size; ++i) words_[i] = noise_[indices_[i]];
    for (int i = 0; i < block_size; ++i) {
      const float right = fraction_of(s_[i] * texels_per_unit);
      values[i] = mix(mix(byte_of(words_[i], 0), byte_of(words_[i], 1), right),
                      mix(byte_of(words_[i], 2), byte_of(words_[i], 3), right),
                      fraction_of(t_[i] * texels_per_unit)) -
                  0.5F;
    }
  }

  /// The four texels round the coordinates `s_` and `t_`, in a square map that wraps round.
  [[gnu::always_inline]] void look_up_corners(const float* texels, int side) {
    for (int corner = 0; corner < 4; ++corner) {
      for (int i = 0; i < block_size; ++i) {
        indices_[i] = ((floor_of(t_[i]) + corner / 2) & (side - 1)) * side +
                      ((floor_of(s_[i]) + corner % 2) & (side - 1));
      }
      for (int i = 0; i < block_size; ++i) corners_[corner][i] = texels[indices_[i]];
    }
  }

  template <class Value>
  [[gnu::always_inline]] float interpolate_corners(int i, const Value& value) const {
    const float right = fraction_of(s_[i]);
    return mix(mix(value(corners_[0][i]), value(corners_[1][i]), right),
               mix(value(corners_[2][i]), value(corners_[3][i]), right), fraction_of(t_[i]));
  }

  [[gnu::always_inline]] void map_textures() {
    const auto pixel_angle = static_cast<float>(1 / view_.focal_length);
    for (int i = 0; i < block_size; ++i) {
      const Float3 at = position(i);
      const float is_level = std::abs(facets_[normal_z][i]) >= level ? 1.0F : 0.0F;
      s_[i] = at.x * facets_[s_per_x][i] + at.y * facets_[s_per_y][i] + facets_[s_offset][i];
      t_[i] = at.y * is_level + at.z * (1 - is_level) + facets_[t_offset][i];
      facing_[i] = saturate(-dot(ray_[i], normal(i)));
      footprint_[i] = distance_[i] * pixel_angle / std::sqrt(most(facing_[i], 0.001F));
    }
  }

  /// Noise fades out where a pixel is too large to resolve it.
  [[gnu::always_inline]] void add_noise() {
    look_up_noise(40, fine_);
    look_up_noise(3, coarse_);
    for (int i = 0; i < block_size; ++i) {
      const float fine = facets_[grain][i] * fine_[i] / (1 + 10 * footprint_[i]);
      const float coarse = facets_[blotches][i] * coarse_[i] / (1 + 0.6F * footprint_[i]);
      colour_.set(i, Rgb{facets_[albedo_r][i], facets_[albedo_g][i], facets_[albedo_b][i]} *
                         most(1 + fine + coarse, 0.1F));
      gloss_[i] = facets_[gloss][i];
      window_light_[i] = 0;
    }
  }

  /// The joints between slabs and bricks, and a facade's windows.
  [[gnu::always_inline]] void add_tiles() {
    const Rgb pane{0.02F, 0.03F, 0.045F};
    const float lit_share = air_.dark ? 0.3F : 0.0F;
    for (int i = 0; i < block_size; ++i) {
      const float is_facade = facets_[has_windows][i];
      const float has_joints = (facets_[tiles_per_s][i] > 0 ? 1.0F : 0.0F) - is_facade;
      const float row = t_[i] * facets_[tiles_per_t][i];
      const float bond = 0.5F * static_cast<float>(floor_of(row) & 1) * has_joints;
      const float column = s_[i] * facets_[tiles_per_s][i] + bond;
      const float across = footprint_[i] * facets_[tiles_per_s][i] + 1e-4F;
      const float down = footprint_[i] * facets_[tiles_per_t][i] + 1e-4F;

      const float tile = stripe(column, mix(0.48F, 0.25F, is_facade), across) *
                         stripe(row, mix(0.47F, 0.28F, is_facade), down);
      const float window = (stripe(column, 0.22F, across) - stripe(column, 0.008F, across)) *
                           stripe(row, 0.25F, down) * is_facade;
      const float chance = byte_of(scramble(floor_of(column), floor_of(row)), 2);
      const Rgb wall =
          colour_[i] *
          mix(1, (0.62F + 0.38F * tile) * (0.96F + 0.14F * chance * saturate(1 - across)), has_joints);
      colour_.set(i, mix(mix(wall, {0.62F, 0.6F, 0.56F}, tile * is_facade), pane * (0.6F + chance), window));
      gloss_[i] += window;
      window_light_[i] = window * (chance < lit_share ? 0.25F + 2 * chance : 0.0F);
    }
  }

  /// Water darkens the ground, and stands in puddles where the coarse noise is low.
  [[gnu::always_inline]] void add_water() {
    const float damp = most(air_.wetness, air_.puddles);
    const float water_level = 0.6F * air_.puddles - 0.42F;
    const float has_puddles = air_.puddles > 0 ? 1.0F : 0.0F;
    for (int i = 0; i < block_size; ++i) {
      const float holds = most(facets_[holds_water][i], 0);
      const float shore = 14 / (1 + 4 * footprint_[i]);
      const float puddle =
          saturate((water_level - coarse_[i] - 0.1F * fine_[i]) * shore + 0.3F) * has_puddles * holds;
      colour_.set(i, colour_[i] * ((1 - damp * (0.15F + 0.3F * holds)) * (1 - 0.3F * puddle)));
      water_[i] = mix(0.45F * damp * holds, 0.9F, puddle) * fresnel(facing_[i], 0.1F);
      ripple_[i] = fine_[i] * mix(1, 0.1F + 0.5F * air_.rain, puddle);
    }
  }

  /// The share of the sun's disc that each pixel sees, by percentage-closer filtering.
  [[gnu::always_inline]] void find_sunlight() {
    if (!air_.has_sun) return sunlit_.fill(0);
    const ShadowMap& map = lighting_.shadows;
    const auto density = static_cast<float>(map.texels_per_metre());
    const Float3 shear = narrowed(with_z(map.shear(), 0));
    const Vec2 exact = map.texel_of(view_.pose.position);
    const Float3 camera =
        narrowed({std::fmod(exact.x, map.side()), std::fmod(exact.y, map.side()), view_.pose.position.z});
    const Float3 focus = narrowed(with_z(map.texel_of(lighting_.focus) - exact, 0));
    const float reach = static_cast<float>(ShadowMap::reach) * density - 2;
    for (int i = 0; i < block_size; ++i) {
      const float lift = (std::abs(facets_[normal_z][i]) >= level ? 0.25F : 1.2F) / density;
      const Float3 at = position(i) + normal(i) * lift;
      const float x = (at.x + shear.x * at.z) * density;
      const float y = (at.y + shear.y * at.z) * density;
      s_[i] = x + camera.x;
      t_[i] = y + camera.y;
      fine_[i] = at.z + camera.z;
      sunlit_[i] = saturate((reach - most(std::abs(x - focus.x), std::abs(y - focus.y))) / (10 * density));
    }
    look_up_corners(map.heights(), map.side());
    for (int i = 0; i < block_size; ++i) {
      const float height = fine_[i];
      sunlit_[i] = 1 - sunlit_[i] * interpolate_corners(
                                        i, [height](float caster) { return caster > height ? 1.0F : 0.0F; });
    }
  }

  [[gnu::always_inline]] void find_lamplight() {
    if (!air_.dark) return lamplight_.fill(0);
    const Float3 camera = narrowed(with_z(lighting_.lamps.texel_of(view_.pose.position.xy()),
                                          view_.pose.position.z - lighting_.focus.z));
    constexpr auto density = static_cast<float>(1 / LightMap::texel_metres);
    for (int i = 0; i < block_size; ++i) {
      // A face takes the light that is a little in front of it, so its back stays darker.
      const Float3 at = position(i) + normal(i) * 1.5F;
      s_[i] = least(most(at.x * density + camera.x, 0), LightMap::side - 2);
      t_[i] = least(most(at.y * density + camera.y, 0), LightMap::side - 2);
      const float height = (position(i).z + camera.z) / 5;
      lamplight_[i] = (0.75F + 0.25F * facets_[normal_z][i]) / (1 + height * height);
    }
    look_up_corners(lighting_.lamps.irradiance(), LightMap::side);
    for (int i = 0; i < block_size; ++i)
      lamplight_[i] *= interpolate_corners(i, [](float light) { return light; });
  }

  [[gnu::always_inline]] void light_surfaces() {
    const Float3 sun = narrowed(air_.sun);
    const Rgb lamp_colour{1, 0.82F, 0.58F};
    for (int i = 0; i < block_size; ++i) {
      const float incidence = most(dot(normal(i), sun), 0);
      sunlit_[i] *= incidence > 0 ? 1.0F : 0.0F;
      const float own = facets_[emission][i];
      const Rgb light = mix(air_.groundlight, air_.skylight, 0.5F + 0.5F * facets_[normal_z][i]) +
                        air_.sunlight * (incidence * sunlit_[i]) + lamp_colour * lamplight_[i] +
                        Rgb{own, own, own};
      colour_.set(i, colour_[i] * light + lamp_colour * window_light_[i]);
    }
  }

  [[gnu::always_inline]] Rgb clear_sky(Float3 way) const {
    const float toward_sun = dot(way, air_.sun_in_sky);
    return mix(air_.zenith, air_.horizon, fourth_power(1 - most(way.z, 0))) +
           air_.glow * (0.25F * lobe(toward_sun, 8) + lobe(toward_sun, 128));
  }

  /// Paint and glass mirror the sky, the ground and the sun.
  [[gnu::always_inline]] void add_reflections() {
    for (int i = 0; i < block_size; ++i) {
      const Float3 way = ray_[i] + normal(i) * (2 * facing_[i]);
      const Rgb around = mix(air_.groundlight * 0.3F, clear_sky(way), saturate(0.5F + 5 * way.z));
      const float highlight = lobe(dot(way, air_.sun_in_sky), 64) * sunlit_[i];
      const float share = gloss_[i] * 0.7F * fresnel(facing_[i], 0.09F);
      colour_.set(i, mix(colour_[i], around, share) + air_.sunlight * (0.5F * gloss_[i] * highlight));
    }
  }

  [[gnu::always_inline]] void paint_sky() {
    for (int i = 0; i < block_size; ++i) {
      const float reach = 34 / (most(ray_[i].z, 0) + 0.14F);
      s_[i] = ray_[i].x * reach + air_.cloud_drift.x;
      t_[i] = ray_[i].y * reach + air_.cloud_drift.y;
    }
    look_up_noise(0.5F, coarse_);
    look_up_noise(2, fine_);
    const float threshold = 0.28F - 0.72F * air_.cloud_cover;
    for (int i = 0; i < block_size; ++i) {
      const Float3 way = ray_[i];
      const float thickness = coarse_[i] + 0.22F * fine_[i] - threshold;
      const float cloud = saturate(5 * thickness) * saturate(9 * way.z);
      const float disc = saturate((dot(way, air_.sun_in_sky) - 0.99975F) * 8000);
      const Rgb sky = mix(clear_sky(way) + air_.sunlight * (8 * disc),
                          air_.cloud * (1 - 0.75F * saturate(thickness)), cloud);
      const float is_sky = dot(normal(i), normal(i)) == 0 ? 1.0F : 0.0F;
      colour_.set(i, colour_[i] * (1 - is_sky) + sky * is_sky);
      // The haze lies low, so less of it is in front of the high sky.
      distance_[i] = mix(distance_[i], least(40 / (most(way.z, 0) + 0.01F), far_plane), is_sky);
    }
  }

  /// Applies the fog and the exposure, and leaves display values in `colour_`.
  [[gnu::always_inline]] void add_fog() {
    const float exposure = lighting_.exposure;
    for (int i = 0; i < block_size; ++i) {
      const float rise = most(position(i).z, 0);
      const float depth = air_.haze * distance_[i] +
                          air_.fog * most(distance_[i] - air_.fog_start, 0) / (1 + air_.fog_thinning * rise);
      const float clear =
          1 / (1 + depth * (1 + depth * (0.5F + depth * (1.0F / 4))));  // Near to exp(-depth).
      // Lamps pierce fog further than what they light.
      const float pierces = facets_[emission][i] > 0 ? std::sqrt(clear) : clear;
      const Rgb fog = air_.fog_colour + air_.fog_glow * lobe(dot(ray_[i], air_.sun_in_sky), 8);
      colour_.set(i, tone_mapped((colour_[i] * pierces + fog * (1 - clear)) * exposure));
    }
  }

  /// A screen-space reflection: water shows the pixel that is as far above the column's waterline.
  [[gnu::always_inline]] void mirror_in_water() {
    std::int32_t* __restrict waterline = &shader_.waterline_[left_];
    const int y = y_;
    const int left = left_;
    const int width = view_.width;
    const float fade = 4 / static_cast<float>(view_.height);
    for (int i = 0; i < block_size; ++i) waterline[i] = facets_[holds_water][i] < 0 ? y : waterline[i];
    if (!has_ground_) return;
    for (int i = 0; i < block_size; ++i) {
      const std::int32_t below = y - waterline[i];
      const std::int32_t row =
          waterline[i] + 1 - floor_of(static_cast<float>(below) * (1 + 0.5F * ripple_[i]));
      const std::int32_t seen = most(least(row, waterline[i]), 0);
      // Where the picture has nothing to mirror, the water shows the sky.
      fine_[i] = waterline[i] < 0 ? 1.0F : saturate(static_cast<float>(-row) * fade);
      indices_[i] = seen * width + least(left + i, width - 1);
    }
    for (int i = 0; i < block_size; ++i) words_[i] = std::bit_cast<std::uint32_t>(image_.pixels[indices_[i]]);
    const Rgb sky = tone_mapped(mix(air_.zenith, air_.horizon, 0.5F) * lighting_.exposure);
    for (int i = 0; i < block_size; ++i) {
      // With a weight of exactly 0, a pixel that is left from the last picture has no effect.
      const Rgb pixel{byte_of(words_[i], 2), byte_of(words_[i], 1), byte_of(words_[i], 0)};
      const Rgb seen = pixel * (1 - fine_[i]) + sky * fine_[i];
      colour_.set(i, mix(colour_[i], seen, water_[i]));
    }
  }

  [[gnu::always_inline]] void store() {
    static_assert(std::endian::native == std::endian::little);
    const auto byte = [](float value) { return static_cast<std::uint32_t>(nearest_whole(value * 255)); };
    for (int i = 0; i < block_size; ++i) {
      const Rgb colour = colour_[i];
      words_[i] = byte(colour.b) | byte(colour.g) << 8 | byte(colour.r) << 16 | 0xFF000000U;
    }
    copy_block(&image_.pixels[start()], words_.data(), count_);
  }

  std::array<Column, attribute_count> facets_{};
  Columns3<Float3> ray_{};  ///< A unit vector.
  Columns3<Rgb> colour_{};  ///< The albedo, then the light that reaches the camera, then the display value.
  Column inverse_depth_{}, distance_{}, gloss_{};
  Column facing_{};     ///< The cosine between the surface's normal and the way to the camera.
  Column footprint_{};  ///< The metres of surface that a pixel spans.
  Column sunlit_{}, lamplight_{}, window_light_{};
  Column water_{};  ///< The share of the pixel's colour that is mirrored.
  Column ripple_{};

  // The arguments and results of lookups.
  Column s_{}, t_{}, fine_{}, coarse_{};
  std::array<Column, 4> corners_{};
  ColumnOf<std::int32_t> indices_{};
  ColumnOf<std::uint32_t> words_{};

  Shader& shader_;
  const VisibilityBuffer& visible_;
  const View& view_;
  const Lighting& lighting_;
  Image& image_;
  const Atmosphere air_;
  const std::uint32_t* noise_ = noise_texels();
  int y_ = 0, left_ = 0, count_ = 0;
  bool has_sky_ = false, has_surface_ = false, has_tiles_ = false, has_gloss_ = false, has_ground_ = false;
  std::optional<std::uint32_t> only_primitive_;  ///< Set if `facets_` holds one primitive throughout.
};

void Shader::shade(const VisibilityBuffer& visible, const View& view, const Lighting& lighting,
                   Image& image) {
  facets_.clear();
  facet_indices_.assign(visible.primitives.size(), -1);
  waterline_.assign(view.width + block_size, -1);
  with_vectors(view.vectors, [&]() __attribute__((always_inline)) {
    Block block(*this, visible, view, lighting, image);
    for (int y = 0; y < view.height; ++y) {
      for (int left = 0; left < view.width; left += block_size)
        block.shade(y, left, std::min(block_size, view.width - left));
    }
  });
}

}  // namespace roadtest::camera
