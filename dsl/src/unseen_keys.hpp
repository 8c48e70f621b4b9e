#pragma once

#include "scenario_document.hpp"

namespace roadtest::dsl {

/// Warns where a pass would seem to cover a weather or a sensor that no agent can perceive: for a varied
/// parameter that changes nothing else, and for a weather that is given to programs with no `rgb` camera.
void warn_of_unseen_keys(const ScenarioDocument& document);

}  // namespace roadtest::dsl
