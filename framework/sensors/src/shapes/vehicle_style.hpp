#pragma once

#include <string_view>

#include "roadtest/base/random.hpp"
#include "roadtest/sensors/tag.hpp"
#include "shapes/vehicles.hpp"

namespace roadtest::shapes {

/// The style that a word of the blueprint names, which may be a log's free text in lower case, or else the
/// one that suits `size`. A side that is not known is 0.
BodyStyle body_style_of(std::string_view blueprint, Vec3 size);

/// A two-wheeler's includes its rider.
Vec3 usual_size_of(BodyStyle style);

Tag tag_of(BodyStyle style);

/// The style's livery if it has one, and otherwise a draw that favours white, black and grey, as buyers do.
Colour random_paint(BodyStyle style, Random& random);

}  // namespace roadtest::shapes
