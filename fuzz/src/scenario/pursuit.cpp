#include "scenario/pursuit.hpp"

#include <algorithm>
#include <cmath>

namespace roadtest::fuzz {
namespace {

constexpr std::size_t elite_size = 12;
constexpr int patience = 6;           ///< In batches.
constexpr double least_gain = 0.002;  ///< As a share of the margin.

}  // namespace

void Pursuit::note(const Point& point, double margin) {
  // Of equal margins one is kept: copies of one point, or a plateau's, would crowd out all others.
  const auto place = std::ranges::lower_bound(elite_, margin, {}, &Scored::margin);
  if (place != elite_.end() && place->margin == margin) {
    place->point = point;
    return;
  }
  elite_.insert(place, {point, margin});
  if (elite_.size() > elite_size) elite_.pop_back();
}

void Pursuit::review() {
  if (elite_.empty()) return;
  if (!record_ || elite_.front().margin < *record_ * (1 - least_gain)) {
    record_ = elite_.front().margin;
    batches_without_gain_ = 0;
  } else if (++batches_without_gain_ == patience) {
    *this = {};
  }
}

Point Pursuit::next(const Space& space, Random& random) const {
  const double luck = random.uniform();
  Point point = elite_[static_cast<std::size_t>(luck * luck * static_cast<double>(elite_.size()) / 2)].point;

  if (space.axes.empty()) {
    point.seed = space.draw_seed(random);
  } else if (elite_.size() > 3 && random.below(2) == 0) {
    // The difference between two of the elite has the size and the direction of the valley that they lie in.
    const Point& from = any(random);
    const Point& to = any(random);
    const double stretch = random.uniform(0.4, 1.2);
    for (std::size_t i = 0; i < space.axes.size(); ++i) {
      point.values[i] = space.axes[i].snap(point.values[i] + stretch * (to.values[i] - from.values[i]));
    }
  } else {
    // A jump of any size, along one axis or several.
    const double reach = std::ldexp(0.5, -static_cast<int>(random.below(7)));
    const std::size_t certain = random.below(space.axes.size());
    for (std::size_t i = 0; i < space.axes.size(); ++i) {
      if (i != certain && random.below(2) == 0) continue;
      const Axis& axis = space.axes[i];
      point.values[i] = axis.is_list() && i == certain
                            ? axis.at(random.uniform())
                            : axis.snap(point.values[i] + random.uniform(-reach, reach) * axis.span());
    }
  }
  return point;
}

}  // namespace roadtest::fuzz
