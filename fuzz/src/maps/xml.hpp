#pragma once

#include <initializer_list>
#include <string>
#include <utility>
#include <vector>

#include <fmt/core.h>
#include <pugixml.hpp>

namespace roadtest::maps {

/// An attribute, with any number written so that it reads back the same.
struct Attribute {
  template <class Value>
  Attribute(const char* its_name, const Value& its_value)
      : name(its_name), value(fmt::format("{}", its_value)) {}

  const char* name;
  std::string value;
};

pugi::xml_node add(pugi::xml_node parent, const char* name, std::initializer_list<Attribute> attributes = {});

/// All the elements beneath a node, level by level.
std::vector<pugi::xml_node> elements_under(pugi::xml_node root);

std::string to_text(const pugi::xml_document& document);

}  // namespace roadtest::maps
