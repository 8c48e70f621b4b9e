#pragma once

#include <cstddef>

namespace roadtest::test {

/// The number of calls to `new` on this thread. Add support/allocations.cpp to a program's sources to use it.
std::size_t allocations();

}  // namespace roadtest::test
