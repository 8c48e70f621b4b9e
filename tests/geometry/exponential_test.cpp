#include "roadtest/geometry/exponential.hpp"

#include <cmath>

#include <gtest/gtest.h>

#include "roadtest/base/random.hpp"
#include "roadtest/geometry/units.hpp"

namespace roadtest {
namespace {

TEST(Exponential, AgreesWithTheCLibrary) {
  Random random = Random::stream(1, "exponents");
  for (int i = 0; i < 2000; ++i) {
    const double x = random.uniform(-1, 1) * (i % 2 == 0 ? 700 : 2);
    EXPECT_NEAR(exponential(x) / std::exp(x), 1, 1e-15) << x;
    EXPECT_NEAR(logarithm(std::exp(x)), std::log(std::exp(x)), 1e-15 * std::abs(x)) << x;
  }
}

TEST(Exponential, HasTheLimitsOfTheFunctions) {
  EXPECT_EQ(exponential(0), 1);
  EXPECT_EQ(exponential(-infinity), 0);
  EXPECT_EQ(exponential(710), infinity);
  EXPECT_EQ(logarithm(1), 0);
  EXPECT_EQ(logarithm(0), -infinity);
  EXPECT_TRUE(std::isnan(logarithm(-1)));
  EXPECT_EQ(power(0, 2), 0);
  EXPECT_EQ(power(0, 0), 1);
  EXPECT_NEAR(power(2, 10), 1024, 1e-11);
}

}  // namespace
}  // namespace roadtest
