#pragma once

#include <vector>

#include "camera/atmosphere.hpp"
#include "camera/view.hpp"

/// Passes over a finished RGB image.
namespace roadtest::camera {

/// Blends each pixel with its neighbours, as a lens does, which also softens the steps in edges.
void soften(Image& image, std::vector<Pixel>& scratch);

/// Streaks of rain, which differ from one time to the next.
void draw_rain(Image& image, const Atmosphere& atmosphere, double time);

/// Changes an image from the default gamma to this one.
void apply_gamma(Image& image, double gamma);

}  // namespace roadtest::camera
