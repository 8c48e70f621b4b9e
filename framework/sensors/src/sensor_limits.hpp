#pragma once

#include "roadtest/model/sensor_spec.hpp"

namespace roadtest::sensor_limits {

/// The totals that bound the memory of one rig's sensors.
class SensorLoad {
 public:
  /// The spec must be valid.
  void add(const SensorSpec& spec, double step);
  /// Throws InputError for a total that is past its limit.
  void check() const;

 private:
  int sensors_ = 0;
  int cameras_ = 0;
  double pixels_ = 0;
  double rays_ = 0;
};

}  // namespace roadtest::sensor_limits
