#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

#include "roadtest/runner/case.hpp"

namespace roadtest {

/// One of `count` interleaved parts of a suite. `index` counts from 1.
struct Shard {
  std::size_t index = 1;
  std::size_t count = 1;
};

/// Parses `I/N`, such as `2/4`. Throws InputError for other text.
Shard parse_shard(std::string_view text);

/// Which cases of a suite to run. An empty list of filters or tags excludes no case.
struct Selection {
  /// Globs, one of which must match the case's name, its scenario's name or its file.
  std::vector<std::string> filters{};
  std::vector<std::string> tags{};  ///< The case must have at least one of these tags.
  Shard shard{};
};

/// The selected cases, in their original order. An unreadable file passes every filter, because its names and
/// tags are unknown. Throws InputError for a filter or a tag that matches no case, and when together they
/// leave none.
std::vector<Case> select(std::vector<Case> cases, const Selection& selection);

}  // namespace roadtest
