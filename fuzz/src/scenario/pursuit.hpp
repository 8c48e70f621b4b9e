#pragma once

#include "scenario/space.hpp"

namespace roadtest::fuzz {

/// Follows one expectation's margin downhill, by breeding the points that came nearest to failing it.
class Pursuit {
 public:
  void note(const Point& point, double margin);
  /// Call it after each batch. A pursuit that has stalled, on a plateau or in a hollow, starts afresh.
  void review();

  bool has_a_lead() const { return !elite_.empty(); }
  Point next(const Space& space, Random& random) const;

 private:
  struct Scored {
    Point point;
    double margin;
  };

  const Point& any(Random& random) const { return elite_[random.below(elite_.size())].point; }

  std::vector<Scored> elite_;  ///< The least margin first.
  std::optional<double> record_;
  int batches_without_gain_ = 0;
};

}  // namespace roadtest::fuzz
