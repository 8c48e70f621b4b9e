#pragma once

#include <string_view>

#include "roadtest/sensors/mesh_builder.hpp"

namespace roadtest::shapes {

struct PropStyle {
  std::string_view word;  ///< A part of the blueprint's id.
  /// Draws the prop at a usual size, with its longer side along x.
  void (*add)(MeshBuilder&);
  Colour colour;
  Tag tag = Tag::dynamic_object;
};

/// An unknown blueprint is a plain box.
const PropStyle& prop_style_of(std::string_view blueprint);

}  // namespace roadtest::shapes
