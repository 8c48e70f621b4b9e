#include "xml.hpp"

#include <sstream>

namespace roadtest::maps {

pugi::xml_node add(pugi::xml_node parent, const char* name, std::initializer_list<Attribute> attributes) {
  pugi::xml_node node = parent.append_child(name);
  for (const Attribute& attribute : attributes)
    node.append_attribute(attribute.name) = attribute.value.c_str();
  return node;
}

std::vector<pugi::xml_node> elements_under(pugi::xml_node root) {
  std::vector<pugi::xml_node> elements{root};
  for (std::size_t i = 0; i < elements.size(); ++i) {
    for (const pugi::xml_node child : elements[i].children()) {
      if (child.type() == pugi::node_element) elements.push_back(child);
    }
  }
  elements.erase(elements.begin());
  return elements;
}

std::string to_text(const pugi::xml_document& document) {
  std::ostringstream text;
  document.save(text, "");
  return std::move(text).str();
}

}  // namespace roadtest::maps
