#include "camera/light_map.hpp"

#include "camera/scan.hpp"
#include "camera/simd.hpp"

namespace roadtest::camera {

/// Adds `falloff(x, y)` to the texels within `radius`, where x and y are metres from `centre`.
template <class Falloff>
void LightMap::add(Vec2 centre, double radius, const Falloff& falloff) {
  const PixelRect rect = pixels_between(texel_of(centre - Vec2{radius, radius}),
                                        texel_of(centre + Vec2{radius, radius}), {1, 1, side - 2, side - 2});
  const Float3 start = narrowed(with_z(corner_ - centre, 0));
  constexpr auto step = static_cast<float>(texel_metres);
  for (int y = rect.top; y < rect.bottom; ++y) {
    float* row = &irradiance_[static_cast<std::size_t>(y) * side];
    for (int x = rect.left; x < rect.right; ++x)
      row[x] += falloff(start.x + static_cast<float>(x) * step, start.y + static_cast<float>(y) * step);
  }
}

void LightMap::add_street_lamp(Vec3 lamp) {
  constexpr float radius = 20;
  constexpr float half_power_radius = 7;
  add(lamp.xy(), radius, [](float x, float y) {
    const float squared = x * x + y * y;
    const float window = most(1 - squared / (radius * radius), 0);
    return 1.3F * window * window / (1 + squared / (half_power_radius * half_power_radius));
  });
}

void LightMap::add_headlamps(const Instance& vehicle) {
  constexpr float range = 45;
  const Vec2 forward = normalized(vehicle.transform.forward.xy());
  const Vec2 lamps = vehicle.transform.to_parent({vehicle.mesh->bounds.high.x, 0, 0}).xy();
  const Float3 axis = narrowed(with_z(forward, 0));
  add(lamps + forward * (range / 2), 0.6 * range, [axis](float x, float y) {
    const float ahead = x * axis.x + y * axis.y + range / 2;
    const float aside = (y * axis.x - x * axis.y) / (1.2F + 0.33F * most(ahead, 0));
    const float beam = most(1 - aside * aside, 0);
    const float left = saturate(1 - ahead / range);
    return 2.4F * beam * beam * saturate(ahead / 3 - 0.3F) * left * left;
  });
}

void LightMap::update(const Scene& scene, Vec3 focus) {
  constexpr double storey = 15;  // Lamps that are further above or below the focus light another road.
  const auto snapped = [](double metres) {
    return (std::floor(metres / texel_metres) - side / 2.0) * texel_metres;
  };
  corner_ = {snapped(focus.x), snapped(focus.y)};
  irradiance_.assign(static_cast<std::size_t>(side) * side, 0);
  for (const StaticLayer* layer : scene.layers) {
    for (const Vec3 lamp : layer->street_lamps()) {
      if (std::abs(lamp.z - focus.z) < storey) add_street_lamp(lamp);
    }
  }
  for (const Instance& instance : scene.instances) {
    if ((instance.lit & mask_of(Lamp::head)) != 0 &&
        std::abs(instance.transform.position.z - focus.z) < storey)
      add_headlamps(instance);
  }
}

}  // namespace roadtest::camera
