#pragma once

#include <vector>

#include "roadtest/map/map.hpp"
#include "scene/pavement.hpp"

namespace roadtest::scenery {

/// A pole, with a level arm if `tip` is not its `top`.
struct Support {
  Vec3 foot;  ///< At the height of the road.
  Vec3 top;
  Vec3 tip;
  bool is_drawn = true;  ///< False where no ground is free, so that its faces have no pole.
};

/// A sign's plate or a light's head. A signal may have several.
struct SignalFace {
  SignalId signal{};
  Vec3 centre;  ///< The middle of its back.
  Vec2 facing;  ///< The unit vector toward those who read it.
  Vec2 size;    ///< The width and the height.
};

struct SignalLayout {
  std::vector<Support> supports;
  std::vector<SignalFace> faces;
};

/// Decides where a map's signals are shown. Each stands where the map says, or else at the nearest place
/// beside the lanes, and faces the traffic of its lines. A car at a stop line cannot see a light that stands
/// beside it, so each light also has a head on a mast arm beyond the line. With no free ground near, a face
/// is over the lane, and has no pole.
SignalLayout lay_out_signals(const Map& map, const roads::Pavement& pavement);

/// Boxes round the lines of sight to each face, from the lanes before it.
std::vector<Box> sight_lines(const Map& map, const SignalLayout& layout);

}  // namespace roadtest::scenery
