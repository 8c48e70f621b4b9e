#pragma once

#include "roadtest/base/random.hpp"
#include "shapes/parts.hpp"

namespace roadtest::shapes {

struct Outfit {
  Surface skin;
  Surface hair;
  Surface coat;
  Surface forearms;
  Surface thighs;
  Surface shins;
  Surface shoes;
  bool has_long_hair = false;
};

/// Draws a person's complexion and clothes. The coat takes the instance's paint.
Outfit random_outfit(Random& random);
Colour random_coat_colour(Random& random);

struct Limbs {
  Vec3 knee;
  Vec3 ankle;
  Vec3 elbow;
  Vec3 wrist;
};

/// The joints of a person who would stand 1.8 m tall.
struct Posture {
  Vec3 hips;
  Vec3 neck;
  Vec3 crown;                    ///< The top of the head.
  double half_width;             ///< Of the torso.
  std::array<Limbs, 2> limbs{};  ///< The left, then the right.
};

inline constexpr double ankle_height = 0.09;

void add_person(MeshBuilder& builder, const Posture& posture, const Outfit& outfit);

/// A walker's posture within a box of this size that is centred on x = y = 0. `stride` is the cosine and the
/// sine of the gait's phase, or zero for one who stands.
Posture walking_posture(Vec3 size, Vec2 stride, bool is_child);

}  // namespace roadtest::shapes
