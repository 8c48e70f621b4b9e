#pragma once

#include "scenario/space.hpp"

namespace roadtest::fuzz {

/// Points that pay no heed to results: the defaults, the corners of the bounds, and then a sequence that
/// fills the space evenly however early it is cut off.
class Survey {
 public:
  /// The space must outlive it.
  Survey(const Space& space, Random random);

  Point next();

 private:
  Point corner(std::size_t number);
  Point filling(std::size_t number);

  const Space& space_;
  Random random_;
  std::size_t corners_;
  std::size_t given_ = 0;
  std::vector<double> starts_;
  std::vector<std::size_t> bases_;
};

}  // namespace roadtest::fuzz
