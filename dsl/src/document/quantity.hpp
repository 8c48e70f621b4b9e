#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "document/node.hpp"

namespace roadtest::dsl {

enum class Dimension { number, length, duration, speed, acceleration, angle };

/// `length`, `speed`.
std::string_view name(Dimension dimension);

/// In metres, seconds and degrees, as expressions and JSON have it.
struct Quantity {
  double value = 0;
  std::optional<Dimension> dimension;  ///< Nothing for a bare number.
};

/// A number with a known unit, or with none.
std::optional<Quantity> parse_quantity(std::string_view text);

/// The two parts of a quantity: its unit's usual symbol, which is empty when it has none, and its number.
std::string unit_of(std::string_view quantity);
double number_of(std::string_view quantity);

/// Refuses anything but a quantity.
Quantity read_quantity(const Node& node);

/// Refuses another dimension too, and a speed without its unit.
double read_quantity(const Node& node, Dimension dimension);

/// With the unit that people use for it: `30 km/h`.
std::string format_quantity(double value, Dimension dimension);

}  // namespace roadtest::dsl
