// Runs the scenarios that `roadtest init` writes, from the folder where it did so.

#include <roadtest/gtest.hpp>

namespace {

// One test for each case.
const std::size_t cases = roadtest::gtest::add_tests("Scenarios", "scenarios");

// Or assert on a file yourself.
TEST(Child, IsSparedByTheAutopilotButNotByTheBasicAgent) {
  EXPECT_TRUE(roadtest::gtest::passes("scenarios/child_runs_out.yaml"));
  EXPECT_FALSE(roadtest::gtest::passes("scenarios/child_runs_out.yaml", {.agents = {"ego=basic"}}));
}

}  // namespace
