#pragma once

#include <string>
#include <string_view>

namespace roadtest {

/// Text from an agent or a scenario, made `printable` and safe for a CI log. GitHub Actions obeys a line that
/// starts with `::`, which gets a bar in front, and `##[` anywhere, which gets a space inside.
std::string for_log(std::string_view text);

}  // namespace roadtest
