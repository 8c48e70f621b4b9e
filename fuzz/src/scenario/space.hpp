#pragma once

#include <cstdint>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "roadtest/base/random.hpp"
#include "roadtest/dsl/template.hpp"

namespace roadtest::fuzz {

/// A free parameter as a line of numbers. Those of a list are its indices.
class Axis {
 public:
  explicit Axis(FreeParameter parameter);

  const std::string& name() const { return parameter_.name; }
  bool is_list() const { return !parameter_.range; }
  double min() const { return range_.min; }
  double max() const { return range_.max; }
  double span() const { return range_.max - range_.min; }
  double initial() const { return range_.initial; }

  /// The nearest value that the parameter can have.
  double snap(double value) const;
  /// The value that lies this share of the way along. Each of a few values has an equal share.
  double at(double share) const;
  /// In YAML.
  std::string text(double value) const;
  /// `5 m to 17.2 m`, or the choices.
  std::string describe(const std::set<double>& values) const;
  std::string describe_all() const;

 private:
  double last_step() const;

  FreeParameter parameter_;
  ParameterRange range_;
  double scale_;  ///< Values are whole multiples of its inverse, so that they are short to write.
};

struct Point {
  std::vector<double> values;  ///< One for each axis.
  std::optional<std::uint64_t> seed;
};

struct Space {
  explicit Space(const SearchSpace& scenario);

  Point initial() const;
  /// Empty where the seed is a parameter, and so an axis.
  std::optional<std::uint64_t> draw_seed(Random& random) const;
  /// `rest` with the point's values and seed.
  Variation variation(const Point& point, Variation rest = {}) const;

  std::vector<Axis> axes;
  bool draws_seeds;
};

}  // namespace roadtest::fuzz
