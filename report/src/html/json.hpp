#pragma once

#include <optional>
#include <string>

#include <nlohmann/json.hpp>

namespace roadtest::html {

using Json = nlohmann::ordered_json;

/// Serialises JSON with each `<` escaped, so that no string can close the <script> element around it.
inline std::string embeddable(const Json& json) {
  std::string text;
  for (const char byte : json.dump(-1, ' ', false, Json::error_handler_t::replace)) {
    if (byte == '<') {
      text += "\\u003c";
    } else {
      text += byte;
    }
  }
  return text;
}

template <class Value>
Json or_null(const std::optional<Value>& value) {
  return value ? Json(*value) : Json();
}

}  // namespace roadtest::html
