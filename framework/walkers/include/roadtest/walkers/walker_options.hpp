#pragma once

#include "roadtest/model/walk.hpp"

namespace roadtest {

struct WalkerOptions {
  double speed = 1.47;  ///< In m/s.
  Crossing crossing = Crossing::crosswalks;

  bool operator==(const WalkerOptions&) const = default;
};

}  // namespace roadtest
