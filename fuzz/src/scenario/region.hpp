#pragma once

#include "roadtest/fuzz/scenario_fuzzer.hpp"
#include "scenario/space.hpp"

namespace roadtest::fuzz {

/// The points at which one expectation fails. Drawing one parameter of such a point afresh finds more of
/// them, and shows how much that parameter matters.
class Region {
 public:
  struct Probe {
    Point point;
    std::size_t axis;  ///< One past the last stands for the seed.
  };

  /// The space must outlive it.
  explicit Region(const Space& space);

  void add(const Point& failing) { points_.push_back(failing); }
  std::size_t size() const { return points_.size(); }

  /// The region must not be empty.
  Probe next(Random& random);
  void note(std::size_t axis, bool still_fails);

  std::vector<Influence> influences() const;

 private:
  const Space* space_;
  std::vector<Point> points_;
  std::vector<Influence> influences_;
  std::size_t probes_ = 0;
};

}  // namespace roadtest::fuzz
