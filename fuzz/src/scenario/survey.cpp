#include "scenario/survey.hpp"

#include <algorithm>
#include <cmath>

namespace roadtest::fuzz {
namespace {

/// With more axes than this, the corners are drawn at random.
constexpr std::size_t axes_with_all_corners = 5;

std::vector<std::size_t> first_primes(std::size_t count) {
  std::vector<std::size_t> primes;
  for (std::size_t number = 2; primes.size() < count; ++number) {
    if (std::ranges::none_of(primes, [&](std::size_t prime) { return number % prime == 0; }))
      primes.push_back(number);
  }
  return primes;
}

/// Halton's sequence: the number's digits, mirrored into a fraction. Each digit is first multiplied, or two
/// large bases would keep step with each other.
double mirrored(std::size_t number, std::size_t base) {
  const auto radix = static_cast<double>(base);
  const auto multiplier = 1 + static_cast<std::size_t>(std::fmod(std::sqrt(radix), 1) * (radix - 1));
  double fraction = 0;
  for (double place = 1; number > 0; number /= base) {
    place /= radix;
    fraction += place * static_cast<double>(number * multiplier % base);
  }
  return fraction;
}

}  // namespace

Survey::Survey(const Space& space, Random random)
    : space_(space),
      random_(random),
      corners_(space.axes.empty() ? 0 : std::size_t{1} << std::min(space.axes.size(), axes_with_all_corners)),
      starts_(space.axes.size()),
      bases_(first_primes(space.axes.size())) {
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
  for (std::size_t i = 0; i < bases_.size(); ++i) {
    point.values.push_back(space_.axes[i].at(std::fmod(starts_[i] + mirrored(number, bases_[i]), 1)));
  }
  return point;
}

}  // namespace roadtest::fuzz
