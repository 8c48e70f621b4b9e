#pragma once

#include <vector>

#include "roadtest/model/actor.hpp"
#include "roadtest/sensors/tag.hpp"

/// What sensors show of an actor, without a Scene.
namespace roadtest {

/// The colour of the actor's body or coat, unless a PaintSet gives one.
Colour default_paint_of(const ActorInfo& actor);

/// The tags of the actor's surfaces, in rising order.
std::vector<Tag> tags_of(const ActorInfo& actor);

}  // namespace roadtest
