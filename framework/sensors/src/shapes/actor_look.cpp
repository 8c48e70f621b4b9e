#include "roadtest/sensors/actor_look.hpp"

#include <set>

#include "shapes/actor_shape.hpp"

namespace roadtest {

Colour default_paint_of(const ActorInfo& actor) { return shapes::ActorShape(actor).paint(); }

std::vector<Tag> tags_of(const ActorInfo& actor) {
  shapes::ActorShape shape(actor);
  std::set<Tag> tags;
  for (const Mesh::Triangle& triangle : shape.mesh(0, 0).triangles) tags.insert(triangle.surface.tag);
  return {tags.begin(), tags.end()};
}

}  // namespace roadtest
