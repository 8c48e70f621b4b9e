#include "scenario/simpler_values.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

namespace roadtest::fuzz {
namespace {

/// The steps to round a value to, such as 10, 5, 1, 0.5 and 0.1, largest first. On a numeric axis, none
/// exceeds half the axis's span.
std::vector<double> grids_of(const Axis& axis) {
  if (axis.is_list()) return {1};
  std::vector<double> grids;
  constexpr int decades = 24;
  double power = 1e10;
  for (int i = 0; i < decades; ++i) {
    power /= 10;
    if (power <= axis.span() / 1e7) break;
    for (const double grid : {power, power / 2}) {
      if (grid <= axis.span() / 2) grids.push_back(grid);
    }
  }
  return grids;
}

bool lies_on(double grid, double value) { return std::abs(std::remainder(value, grid)) < grid * 1e-6; }

}  // namespace

std::vector<double> simpler_values(const Axis& axis, double value) {
  if (value == axis.initial()) return {};
  const std::vector<double> grids = grids_of(axis);
  const auto rank = [&](double one) {
    const auto widest = std::ranges::find_if(grids, [&](double grid) { return lies_on(grid, one); });
    return std::pair(widest - grids.begin(), std::abs(one - axis.initial()));
  };

  // On each grid, try the value rounded down and up, and eight points between the default and the value.
  std::vector<double> values;
  for (const double grid : grids) {
    values.push_back(axis.snap(std::floor(value / grid) * grid));
    values.push_back(axis.snap(std::ceil(value / grid) * grid));
    for (int eighth = 0; eighth < 8; ++eighth) {
      values.push_back(axis.snap(std::round(std::lerp(axis.initial(), value, eighth / 8.0) / grid) * grid));
    }
    if (lies_on(grid, value)) break;
  }
  std::erase_if(values, [&](double one) { return one == axis.initial() || rank(one) >= rank(value); });
  std::ranges::sort(values, {}, [&](double one) { return std::pair(rank(one), one); });
  values.erase(std::ranges::unique(values).begin(), values.end());
  values.insert(values.begin(), axis.initial());
  return values;
}

}  // namespace roadtest::fuzz
