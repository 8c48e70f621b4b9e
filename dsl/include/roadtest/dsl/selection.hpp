#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

#include "roadtest/runner/case.hpp"

namespace roadtest {

/// One of `count` interleaved parts of a suite, from 1.
struct Shard {
  std::size_t index = 1;
  std::size_t count = 1;
};

/// Reads `I/N`. Throws InputError.
Shard parse_shard(std::string_view text);

/// Which cases of a suite to run. An empty list asks for nothing.
struct Selection {
  std::vector<std::string>
      filters{};                    ///< Globs, of which one must match its name, its scenario's or its file.
  std::vector<std::string> tags{};  ///< It must have one of them.
  Shard shard{};
};

/// Keeps the order. A file that could not be read is always among the cases to shard, since no one can tell
/// what it holds. Throws InputError when the filters and tags leave nothing.
std::vector<Case> select(std::vector<Case> cases, const Selection& selection);

}  // namespace roadtest
