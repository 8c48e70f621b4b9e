#pragma once

#include <cstdint>
#include <filesystem>
#include <string>

#include "roadtest/geometry/units.hpp"
#include "roadtest/model/expression.hpp"
#include "vocabulary/form.hpp"

/// The forms of single values.
namespace roadtest::dsl {

/// The values that a quantity may have.
struct Interval {
  double min = -infinity;
  double max = infinity;
  bool above_min = false;  ///< Whether `min` itself is left out.
};

inline constexpr Interval any_sign{};
inline constexpr Interval not_negative{.min = 0};
inline constexpr Interval positive{.min = 0, .above_min = true};
inline constexpr Interval zero_to_one{.min = 0, .max = 1};

Form<double> quantity(Dimension dimension, Interval interval);
inline Form<double> number(Interval interval = not_negative) { return quantity(Dimension::number, interval); }
inline Form<double> metres(Interval interval = not_negative) { return quantity(Dimension::length, interval); }
inline Form<double> duration(Interval interval = not_negative) {
  return quantity(Dimension::duration, interval);
}
Form<double> speed(Interval interval = not_negative);
/// Written in degrees, and read as radians.
Form<double> angle(Interval interval = any_sign);

std::int64_t read_whole(const Node& node, Context& context, std::int64_t min, std::int64_t max);

template <class Whole = std::int64_t>
Form<Whole> whole(std::int64_t min, std::int64_t max) {
  return {{.kind = Shape::Kind::whole},
          [=](const Node& node, Context& context) {
            return static_cast<Whole>(read_whole(node, context, min, max));
          },
          [](const Whole& value) { return std::to_string(value); }};
}

std::uint64_t read_seed(const Node& node);

std::string read_text(const Node& node);
Form<std::string> text();
Form<bool> flag();

/// Taken from the folder of the file that it is written in.
std::filesystem::path read_path(const Node& node);
Form<std::filesystem::path> path();

Form<Condition> condition();

}  // namespace roadtest::dsl
