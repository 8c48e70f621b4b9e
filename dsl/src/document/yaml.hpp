#pragma once

#include <memory>
#include <vector>

#include "document/node.hpp"

namespace roadtest::dsl {

/// The source's documents that are not empty, with aliases and merge keys expanded. Throws InputError.
std::vector<Node> parse_yaml(const std::shared_ptr<const Source>& source);

/// The one value in the text of an option.
Node parse_option(std::string name, std::string_view text);

/// A YAML document that reads back as this tree, which holds no function.
std::string to_yaml(const Node& tree);
/// The same on one line.
std::string to_yaml_value(const Node& tree);

}  // namespace roadtest::dsl
