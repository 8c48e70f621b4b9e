#pragma once

#include <optional>
#include <string_view>

#include "roadtest/trace/recording.hpp"
#include "roadtest/world/blueprint.hpp"

namespace roadtest {

/// The blueprint that has this id, or had it on an early server. Null for none.
const Blueprint* recorded_blueprint(std::string_view id);

/// Its box: an ExtentCatalogue for `open_trace`.
std::optional<Extent> blueprint_extent(std::string_view id);

}  // namespace roadtest
