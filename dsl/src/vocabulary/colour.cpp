#include <charconv>
#include <sstream>

#include <fmt/core.h>

#include "roadtest/base/text.hpp"
#include "vocabulary/definitions.hpp"
#include "vocabulary/scalars.hpp"

namespace roadtest::dsl {
namespace {

Colour read_hexadecimal_colour(const Node& node) {
  constexpr std::size_t digits = 6;
  const std::string_view text = trimmed(node.text).substr(1);
  std::uint32_t code = 0;
  const char* end = std::to_address(text.end());
  if (text.size() != digits || std::from_chars(std::to_address(text.begin()), end, code, 16).ptr != end)
    node.refuse("expected six hexadecimal digits after the #, but found " + describe(node));
  return {static_cast<std::uint8_t>(code >> 16U), static_cast<std::uint8_t>(code >> 8U),
          static_cast<std::uint8_t>(code)};
}

/// The items of a list, or the parts of a text in CARLA's form `200,30,30`.
std::vector<Node> colour_parts(const Node& node) {
  std::vector<Node> parts = node.items;
  std::istringstream text(node.text);
  for (std::string part; std::getline(text, part, ',');) parts.push_back(scalar(part, node.origin));
  return parts;
}

}  // namespace

Decoder<Colour> colour() {
  const Decoder<std::uint8_t> part = integer<std::uint8_t>(0, 255);
  return {either(list_schema(part.schema), text().schema), [part](const Node& node, Context& context) {
            if (trimmed(node.text).starts_with('#')) return read_hexadecimal_colour(node);
            const std::vector<Node> parts = colour_parts(node);
            if (parts.size() != 3) {
              node.refuse(fmt::format(
                  R"(expected [red, green, blue], each from 0 to 255, or "#c81e1e" in quotes, but found {})",
                  describe(node)));
            }
            return Colour{part.read(parts[0], context), part.read(parts[1], context),
                          part.read(parts[2], context)};
          }};
}

}  // namespace roadtest::dsl
