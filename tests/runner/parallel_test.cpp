#include "roadtest/runner/parallel.hpp"

#include <gtest/gtest.h>
#include <tbb/task_arena.h>

namespace roadtest {
namespace {

TEST(ParallelInOrder, OneJobAlsoLimitsTheTasksThatTheWorkStarts) {
  int threads = 0;
  parallel_in_order(2, 1, [&](std::size_t /*index*/) { threads = tbb::this_task_arena::max_concurrency(); });
  EXPECT_EQ(threads, 1);
}

}  // namespace
}  // namespace roadtest
