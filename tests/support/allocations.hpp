#pragma once

#include <cstddef>

namespace roadtest::test {

/// How many times this thread has called `new`. Add support/allocations.cpp to a program's sources to use it.
std::size_t allocations();

}  // namespace roadtest::test
