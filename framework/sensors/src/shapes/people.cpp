#include "shapes/people.hpp"

namespace roadtest::shapes {
namespace {

constexpr double half_foot = 0.09;
constexpr double half_arm = 0.036;

Colour one_of(Random& random, std::initializer_list<Colour> colours) {
  return colours.begin()[random.below(colours.size())];
}

void add_head(MeshBuilder& builder, const Posture& posture, const Outfit& outfit) {
  const double height = distance(posture.neck, posture.crown);
  const auto section = [&](double up, double forward, double depth, double width, const Surface& surface) {
    return Section{lerp(posture.neck, posture.crown, up) + Vec3{forward * height, 0, 0}, depth * height,
                   width * height, surface};
  };
  add_sweep(builder, 6, Ends::open,
            {section(0, 0.08, 0.23, 0.21, outfit.skin), section(0.75, 0.02, 0.32, 0.32, outfit.skin)});
  add_sweep(builder, 6, Ends::closed,
            {outfit.has_long_hair ? section(-0.35, -0.3, 0.17, 0.36, outfit.hair)
                                  : section(0.25, -0.1, 0.2, 0.24, outfit.hair),
             section(0.78, 0.01, 0.4, 0.37, outfit.hair), section(1, 0, 0.24, 0.21, outfit.hair)});
}

void add_limbs(MeshBuilder& builder, const Posture& posture, const Limbs& limbs, const Outfit& outfit) {
  const double side = std::copysign(1.0, limbs.elbow.y);
  const double leg = posture.half_width / 2;
  add_sweep(builder, 4, Ends::open,
            {{posture.hips + Vec3{0, side * leg, 0.04}, 0.085, leg, outfit.thighs},
             {limbs.knee, 0.056, 0.8 * leg, outfit.shins},
             {limbs.ankle - Vec3{0, 0, 0.03}, 0.04, 0.6 * leg}});
  const Vec3 heel = limbs.ankle - Vec3{0.045, 0, ankle_height};
  const Vec3 aside{0, 0.65 * leg, 0};
  const Vec3 toe{2 * half_foot, 0, 0};
  const Vec3 instep{0, 0, 0.11};
  builder.loft(std::array{heel - aside, heel - aside + toe, heel - aside + instep},
               std::array{heel + aside, heel + aside + toe, heel + aside + instep}, outfit.shoes);

  const Vec3 shoulder =
      lerp(posture.hips, posture.neck, 0.86) + Vec3{0, side * (posture.half_width + 0.015), 0};
  add_sweep(builder, 4, Ends::closed,
            {{shoulder, 0.05, half_arm, outfit.coat},
             {limbs.elbow, 0.042, half_arm, outfit.forearms},
             {limbs.wrist, 0.03, 0.028, outfit.skin},
             {limbs.wrist + normalized(limbs.wrist - limbs.elbow) * 0.12, 0, 0}});
}

}  // namespace

Colour random_coat_colour(Random& random) {
  return one_of(random, {{36, 38, 44},
                         {44, 62, 110},
                         {120, 124, 130},
                         {228, 226, 220},
                         {176, 40, 42},
                         {62, 110, 78},
                         {196, 168, 120},
                         {70, 130, 190},
                         {226, 176, 50},
                         {110, 70, 48},
                         {206, 110, 140},
                         {222, 110, 40}});
}

Outfit random_outfit(Random& random) {
  Outfit outfit{.coat = matte_paint};
  outfit.skin =
      matte(one_of(random, {{238, 196, 168}, {222, 172, 136}, {190, 138, 100}, {140, 96, 66}, {98, 66, 48}}));
  outfit.hair = matte(one_of(
      random, {{28, 24, 22}, {28, 24, 22}, {66, 44, 30}, {104, 68, 40}, {196, 160, 96}, {170, 170, 168}}));
  outfit.thighs = matte(one_of(
      random, {{48, 66, 104}, {74, 100, 140}, {34, 35, 40}, {58, 66, 54}, {160, 140, 106}, {78, 60, 46}}));
  outfit.shoes = matte(one_of(random, {{28, 28, 30}, {70, 48, 34}, {220, 220, 216}}));
  outfit.forearms = random.uniform() < 0.35 ? outfit.skin : outfit.coat;
  outfit.shins = random.uniform() < 0.2 ? outfit.skin : outfit.thighs;
  outfit.has_long_hair = random.uniform() < 0.4;
  return outfit;
}

void add_person(MeshBuilder& builder, const Posture& posture, const Outfit& outfit) {
  const auto spine = [&](double share) { return lerp(posture.hips, posture.neck, share); };
  add_sweep(builder, 4, Ends::closed,
            {{spine(0), 0.1, posture.half_width + 0.004, outfit.coat},
             {spine(0.84), 0.1, posture.half_width + 0.02, outfit.coat},
             {spine(1.02), 0.05, 0.06}});
  add_head(builder, posture, outfit);
  for (const Limbs& limbs : posture.limbs) add_limbs(builder, posture, limbs, outfit);
}

Posture walking_posture(Vec3 size, Vec2 stride, bool is_child) {
  const double neck = size.z - (is_child ? 0.35 : 0.26);
  const double hips = 0.58 * neck;
  Posture posture{.hips = {0, 0, hips},
                  .neck = {0, 0, neck},
                  .crown = {0, 0, size.z},
                  .half_width = std::min(0.17, size.y / 2 - 0.055)};
  const double reach = size.x / 2 - half_foot;
  const double hand = size.y / 2 - half_arm;
  const double elbow = std::min(hand, (posture.half_width + 0.05 + hand) / 2);
  for (const double side : {-1, 1}) {
    const Vec2 swing = stride * side;
    const double lift = 0.11 * std::max(0.0, -swing.y);
    const Vec3 ankle{reach * swing.x - 0.045, side * 0.55 * posture.half_width, ankle_height + lift};
    const double arm = -(size.x / 2 - 0.075) * swing.x;
    posture.limbs[side < 0 ? 0 : 1] = {
        .knee = lerp(posture.hips, ankle, 0.5) + Vec3{0.025 + 0.25 * reach * swing.x + lift, ankle.y / 2, 0},
        .ankle = ankle,
        .elbow = {0.5 * arm - 0.025, side * elbow, 0.75 * neck},
        .wrist = {arm + 0.01, side * hand, 0.59 * neck}};
  }
  return posture;
}

}  // namespace roadtest::shapes
