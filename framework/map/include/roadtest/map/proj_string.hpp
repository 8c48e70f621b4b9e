#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace roadtest {

/// The text after `+key=` in a PROJ string, such as `Map::geo_reference`.
inline std::optional<std::string_view> proj_option(std::string_view text, std::string_view key) {
  const std::size_t start = text.find('+' + std::string(key) + '=');
  if (start == std::string_view::npos) return std::nullopt;
  text.remove_prefix(start + key.size() + 2);
  return text.substr(0, text.find_first_of(" \t\r\n"));
}

}  // namespace roadtest
