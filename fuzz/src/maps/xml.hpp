#pragma once

#include <initializer_list>
#include <string>
#include <utility>
#include <vector>

#include <fmt/core.h>
#include <pugixml.hpp>

namespace roadtest::maps {

/// An XML attribute. Numbers are formatted so that they round-trip exactly.
struct Attribute {
  template <class Value>
  Attribute(const char* key, const Value& content) : name(key), value(fmt::format("{}", content)) {}

  const char* name;
  std::string value;
};

pugi::xml_node add(pugi::xml_node parent, const char* name, std::initializer_list<Attribute> attributes = {});

/// All descendant elements of `root`, in breadth-first order.
std::vector<pugi::xml_node> elements_under(pugi::xml_node root);

std::string to_text(const pugi::xml_document& document);

}  // namespace roadtest::maps
