#include <array>
#include <map>

#include "roadtest/base/text.hpp"
#include "roadtest/fuzz/maps.hpp"
#include "xml.hpp"

namespace roadtest {
namespace {

template <class Items>
const auto& one_of(const Items& items, Random& random) {
  return items[random.below(std::size(items))];
}

/// All elements with one random tag name. Names are equally likely, so that a map's few signals are mutated
/// as often as its many lane widths.
std::vector<pugi::xml_node> elements_of_one_name(pugi::xml_node root, Random& random) {
  std::map<std::string_view, std::vector<pugi::xml_node>> by_name;
  for (const pugi::xml_node element : maps::elements_under(root)) by_name[element.name()].push_back(element);
  if (by_name.empty()) return {};
  return std::next(by_name.begin(), static_cast<std::ptrdiff_t>(random.below(by_name.size())))->second;
}

std::string changed_value(const std::string& value, const std::string& other_value, Random& random) {
  constexpr std::array edge_cases{"",      "0",      "-1",  "1",   "1e-9", "1e-300", "1e9",
                                  "1e308", "-1e308", "NaN", "inf", "1,5",  "word",   "4294967296"};
  constexpr std::array factors{-1.0, 0.5, 2.0, 0.999, 1.001, 1e-3, 30.0};
  constexpr std::array shifts{1e-7, -1e-7, 1e-3, 0.3, 1.0, -1.0, 10.0};
  const std::optional<double> number = parse_number(value);
  switch (random.below(number ? 4 : 2)) {
    case 0:
      return one_of(edge_cases, random);
    case 1:
      return other_value;
    case 2:
      return fmt::format("{}", *number * one_of(factors, random));
    default:
      return fmt::format("{}", *number + one_of(shifts, random));
  }
}

void mutate_once(pugi::xml_node root, Random& random) {
  const std::vector<pugi::xml_node> same_name = elements_of_one_name(root, random);
  if (same_name.empty()) return;
  pugi::xml_node element = one_of(same_name, random);
  pugi::xml_node parent = element.parent();
  const std::vector<pugi::xml_attribute> attributes(element.attributes_begin(), element.attributes_end());
  switch (random.below(attributes.empty() ? 3 : 12)) {
    case 0:
      parent.remove_child(element);
      break;
    case 1:
      parent.insert_copy_after(one_of(same_name, random), element);
      break;
    case 2:
      parent.prepend_move(element);
      break;
    case 3:
      element.remove_attribute(one_of(attributes, random));
      break;
    default:
      pugi::xml_attribute attribute = one_of(attributes, random);
      const std::string other_value = one_of(same_name, random).attribute(attribute.name()).value();
      attribute = changed_value(attribute.value(), other_value, random).c_str();
  }
}

}  // namespace

std::string mutated_opendrive(const std::string& xml, Random& random) {
  constexpr std::size_t most_changes = 4;
  constexpr std::size_t one_cut_in = 50;
  pugi::xml_document document;
  if (!document.load_buffer(xml.data(), xml.size(), pugi::parse_default, pugi::encoding_utf8) ||
      random.below(one_cut_in) == 0) {
    return xml.substr(0, random.below(xml.size() + 1));
  }
  for (std::size_t left = 1 + random.below(most_changes); left > 0; --left) {
    mutate_once(document.document_element(), random);
  }
  return maps::to_text(document);
}

}  // namespace roadtest
