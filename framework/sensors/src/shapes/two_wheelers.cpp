#include "shapes/two_wheelers.hpp"

namespace roadtest::shapes {
namespace {

/// A tyre that one can see through.
void add_spoked_wheel(MeshBuilder& builder, Vec3 hub) {
  const Vec3 aside{0, 0.024, 0};
  const Rim left = rim_round(hub - aside, hub.z);
  const Rim right = rim_round(hub + aside, hub.z);
  const Rim inner = rim_round(hub, hub.z - 0.055);
  builder.tube(left, right, rubber);
  for (std::size_t i = 0; i < inner.size(); ++i) {
    const std::size_t next = (i + 1) % inner.size();
    builder.quad(left[i], left[next], inner[next], inner[i], -aside, rubber);
    builder.quad(right[i], right[next], inner[next], inner[i], aside, rubber);
  }
}

void add_solid_wheel(MeshBuilder& builder, Vec3 hub) {
  const Vec3 aside{0, 0.07, 0};
  builder.loft(rim_round(hub - aside, hub.z), rim_round(hub + aside, hub.z), rubber);
  for (const Vec3 outward : {-aside, aside})
    builder.face(rim_round(hub + outward * 1.06, 0.6 * hub.z), outward, steel);
}

void add_handlebar(MeshBuilder& builder, Vec3 stem, double half_width) {
  const Vec3 half_size{0.016, half_width, 0.016};
  add_cuboid(builder, stem - half_size, stem + half_size, black_trim);
}

/// A rider's limbs on one side, with a hand on the handlebar. The knee bends forward.
Limbs riding_limbs(const Posture& posture, Vec3 pedal, Vec3 grip) {
  constexpr double thigh = 0.43;
  const Vec3 ankle = pedal + Vec3{-0.04, 0, ankle_height};
  const Vec3 leg = Vec3{ankle.x, 0, ankle.z} - posture.hips;
  const double bend = std::sqrt(std::max(0.0, thigh * thigh - dot(leg, leg) / 4));
  const Vec3 wrist = grip + Vec3{-0.06, 0, 0.05};
  return {.knee = posture.hips + leg / 2 + normalized(Vec3{-leg.z, 0, leg.x}) * bend + Vec3{0, pedal.y, 0},
          .ankle = ankle,
          .elbow = lerp(posture.neck, wrist, 0.5) + Vec3{-0.05, 0.45 * grip.y, -0.08},
          .wrist = wrist};
}

/// An upright rectangle that faces forward if `facing` is 1, and back if it is -1.
Panel lamp_plate(Vec3 foot, double half_width, double height, double facing) {
  const Level level{foot.x, foot.x, half_width, foot.z};
  const Walls walls = walls_between(level, level.raised(height));
  return facing > 0 ? walls.front : walls.rear;
}

}  // namespace

Outfit random_rider(Random& random) {
  Outfit outfit = random_outfit(random);
  outfit.coat = outfit.forearms = matte(random_coat_colour(random));
  outfit.hair = glossy(random_coat_colour(random));  // A helmet.
  outfit.has_long_hair = false;
  for (Surface* surface : {&outfit.skin, &outfit.hair, &outfit.coat, &outfit.forearms, &outfit.thighs,
                           &outfit.shins, &outfit.shoes}) {
    surface->tag = Tag::rider;
  }
  return outfit;
}

void add_bicycle(MeshBuilder& builder, Vec3 size, Vec2 crank, const Outfit& rider) {
  constexpr double radius = 0.33;
  const Vec3 rear_hub{radius, 0, radius};
  const Vec3 front_hub{size.x - radius, 0, radius};
  const Vec3 bracket = lerp(rear_hub, front_hub, 0.42) - Vec3{0, 0, 0.04};
  const Vec3 saddle = bracket + Vec3{-0.17, 0, 0.62};
  const Vec3 stem = front_hub + Vec3{-0.2, 0, 0.7};
  const Vec3 seat_lug = lerp(bracket, saddle, 0.78);
  const Vec3 head_lug = lerp(front_hub, stem, 0.72);
  add_spoked_wheel(builder, rear_hub);
  add_spoked_wheel(builder, front_hub);
  for (const auto& [from, to] : {std::pair(bracket, saddle),
                                 {front_hub, stem},
                                 {seat_lug, head_lug},
                                 {bracket, head_lug},
                                 {rear_hub, seat_lug},
                                 {rear_hub, bracket}}) {
    add_sweep(builder, 4, Ends::open, {{from, 0.02, 0.02, paintwork}, {to, 0.02, 0.02}});
  }
  add_handlebar(builder, stem, size.y / 2);
  add_panel(builder, lamp_plate(head_lug + Vec3{0.06, 0, 0}, 0.04, 0.07, 1), head_lamp);
  add_panel(builder, lamp_plate(seat_lug - Vec3{0.08, 0, 0}, 0.04, 0.07, -1), tail_lamp);

  const Vec3 hips = saddle + Vec3{0, 0, 0.04};
  const Vec3 neck{std::lerp(hips.x, stem.x, 0.5), 0, size.z - 0.25};
  Posture posture{.hips = hips, .neck = neck, .crown = neck + Vec3{0.07, 0, 0.25}, .half_width = 0.16};
  for (const double side : {-1, 1}) {
    const Vec3 pedal = bracket + Vec3{0.15 * crank.x, 0.12, -0.15 * crank.y} * side;
    const Vec3 grip = stem + Vec3{0, side * std::min(size.y / 2 - 0.04, 0.3), 0};
    posture.limbs[side < 0 ? 0 : 1] = riding_limbs(posture, pedal, grip);
  }
  add_person(builder, posture, rider);
}

void add_motorcycle(MeshBuilder& builder, Vec3 size, const Outfit& rider) {
  constexpr double radius = 0.3;
  const auto along = [&](double share, double z) { return Vec3{share * size.x, 0, z}; };
  const Vec3 front_hub{size.x - radius, 0, radius};
  const Vec3 stem = along(0.7, 1.02);
  add_solid_wheel(builder, {radius, 0, radius});
  add_solid_wheel(builder, front_hub);
  add_sweep(builder, 4, Ends::closed,
            {{along(0.04, 0.78), 0.05, 0.08, paintwork},
             {along(0.24, 0.7), 0.11, 0.14, black_trim},
             {along(0.46, 0.64), 0.12, 0.14, paintwork},
             {along(0.58, 0.7), 0.23, 0.18, paintwork},
             {along(0.76, 0.8), 0.2, 0.18, paintwork},
             {along(0.86, 0.8), 0.09, 0.1}});
  const Level engine{0.3 * size.x, 0.66 * size.x, 0.14, 0.18};
  add_block(builder, engine, engine.raised(0.4), matte({70, 72, 76}));
  add_sweep(builder, 4, Ends::open, {{front_hub, 0.025, 0.09, steel}, {stem, 0.025, 0.09}});
  add_handlebar(builder, stem, size.y / 2);

  const Panel front = lamp_plate(along(0.865, 0.73), 0.17, 0.14, 1);
  const Panel rear = lamp_plate(along(0.035, 0.7), 0.15, 0.13, -1);
  add_patch(builder, front, {0.22, 0.78}, {0, 1}, head_lamp);
  add_patch(builder, rear, {0.24, 0.76}, {0, 0.5}, tail_lamp);
  add_patch(builder, rear, {0.24, 0.76}, {0.5, 1}, brake_lamp);
  for (const Panel& end : {front, rear}) {
    add_patch(builder, end, {0, 0.2}, {0.3, 0.75}, left_indicator);
    add_patch(builder, end, {0.8, 1}, {0.3, 0.75}, right_indicator);
  }

  const Vec3 neck = along(0.5, size.z - 0.28);
  Posture posture{
      .hips = along(0.35, 0.8), .neck = neck, .crown = neck + Vec3{0.06, 0, 0.28}, .half_width = 0.18};
  for (const double side : {-1, 1}) {
    const Vec3 grip = stem + Vec3{0, side * std::min(size.y / 2 - 0.04, 0.32), 0};
    posture.limbs[side < 0 ? 0 : 1] =
        riding_limbs(posture, along(0.42, 0.24) + Vec3{0, side * 0.22, 0}, grip);
  }
  Outfit leathers = rider;
  leathers.shins = rider.thighs;
  add_person(builder, posture, leathers);
}

}  // namespace roadtest::shapes
