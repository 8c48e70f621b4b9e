#include "profile.hpp"

#include <cmath>

#include "roadtest/geometry/units.hpp"

namespace roadtest {
namespace {

double minimum(const Cubic& cubic, double s_min, double s_max) {
  double least = std::min(cubic.value(s_min), cubic.value(s_max));
  const double discriminant = cubic.c * cubic.c - 3 * cubic.d * cubic.b;
  if (discriminant < 0) return least;
  const double q = -(cubic.c + std::copysign(std::sqrt(discriminant), cubic.c));
  for (const double turning_point : {cubic.s + q / (3 * cubic.d), cubic.s + cubic.b / q}) {
    if (turning_point > s_min && turning_point < s_max) least = std::min(least, cubic.value(turning_point));
  }
  return least;
}

}  // namespace

Profile add_profiles(const Profile& base, double factor, const Profile& term, double s_min, double s_max) {
  std::vector<double> starts{s_min};
  append_starts(base, s_min + record_rounding, s_max - record_rounding, starts);
  append_starts(term, s_min + record_rounding, s_max - record_rounding, starts);
  std::ranges::sort(starts);
  starts.erase(std::ranges::unique(starts).begin(), starts.end());

  Profile sum;
  sum.reserve(starts.size());
  for (const double s : starts) {
    const double probe = s == s_min ? s + record_rounding : s;
    const Cubic p = record_at(base, probe).from(s);
    const Cubic q = record_at(term, probe).from(s);
    sum.push_back({s, p.a + factor * q.a, p.b + factor * q.b, p.c + factor * q.c, p.d + factor * q.d});
  }
  return sum;
}

double minimum(const Profile& profile, double s_min, double s_max) {
  double least = infinity;
  for (std::size_t i = 0; i < profile.size(); ++i) {
    const double from = std::max(s_min, profile[i].s);
    const double to = i + 1 < profile.size() ? std::min(s_max, profile[i + 1].s) : s_max;
    if (from <= to) least = std::min(least, minimum(profile[i], from, to));
  }
  return least;
}

}  // namespace roadtest
