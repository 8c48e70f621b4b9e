#pragma once

/// The exponential and the logarithm, with the same bits on every machine; see angle.hpp for why.
namespace roadtest {

double exponential(double x);

/// The natural logarithm: minus infinity at 0, and NaN below.
double logarithm(double x);

/// `base` must not be negative.
inline double power(double base, double exponent) {
  return exponent == 0 ? 1 : exponential(exponent * logarithm(base));
}

}  // namespace roadtest
