#include "roadtest/base/log_text.hpp"

#include <gtest/gtest.h>

namespace roadtest {
namespace {

TEST(LogText, HoldsNoWorkflowCommand) {
  EXPECT_EQ(for_log("::error::a\n \t::add-mask::b\n"), "| ::error::a\n|  \t::add-mask::b\n");
  EXPECT_EQ(for_log("\u00A0::error::a"), "| \u00A0::error::a");
  EXPECT_EQ(for_log("a\r::error::b"), "a\uFFFD::error::b");
  EXPECT_EQ(for_log("a ##[error]b ###[group]"), "a ## [error]b ### [group]");
}

TEST(LogText, KeepsOtherText) {
  for (const char* text : {"", "\n\n", "std::vector\n: one colon\n## heading"})
    EXPECT_EQ(for_log(text), text);
}

}  // namespace
}  // namespace roadtest
