#include "scenario/survey.hpp"

#include <algorithm>
#include <cmath>

namespace roadtest::fuzz {
namespace {

/// With more axes than this, the corners are drawn at random.
constexpr std::size_t axes_with_all_corners = 5;

/// The fractions of the primes' square roots. None is a rational multiple of another, so steps by them never
/// fall into a pattern (Richtmyer's sequence).
std::vector<double> irrational_strides(std::size_t count) {
  std::vector<double> strides;
  for (int number = 2; strides.size() < count; ++number) {
    int factor = 2;
    while (factor * factor <= number && number % factor != 0) ++factor;
    if (factor * factor > number) strides.push_back(std::fmod(std::sqrt(number), 1));
  }
  return strides;
}

}  // namespace

Survey::Survey(const Space& space, Random random)
    : space_(space),
      random_(random),
      corners_(space.axes.empty() ? 0 : std::size_t{1} << std::min(space.axes.size(), axes_with_all_corners)),
      starts_(space.axes.size()),
      strides_(irrational_strides(space.axes.size())) {
  std::ranges::generate(starts_, [&] { return random_.uniform(); });
}

Point Survey::next() {
  const std::size_t number = given_++;
  if (number == 0) return space_.initial();
  return number <= corners_ ? corner(number - 1) : filling(number - corners_);
}

Point Survey::corner(std::size_t number) {
  Point point;
  for (const Axis& axis : space_.axes) {
    const bool high = (space_.axes.size() <= axes_with_all_corners ? number % 2 : random_.below(2)) == 1;
    point.values.push_back(axis.at(high ? 1 : 0));
    number /= 2;
  }
  return point;
}

Point Survey::filling(std::size_t number) {
  Point point{.seed = space_.draw_seed(random_)};
  for (std::size_t i = 0; i < strides_.size(); ++i) {
    point.values.push_back(
        space_.axes[i].at(std::fmod(starts_[i] + strides_[i] * static_cast<double>(number), 1)));
  }
  return point;
}

}  // namespace roadtest::fuzz
