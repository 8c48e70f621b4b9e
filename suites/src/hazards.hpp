#pragma once

#include <string>

#include "course.hpp"

namespace roadtest {

/// The items of an `events` list that stage a hazard on the course. The one that starts it is called `title`,
/// and all its other names begin so. Throws InputError, with the reason, for one that is left out.
std::string events_for(const Hazard& hazard, const std::string& title, const Course& course, const Map& map);

}  // namespace roadtest
