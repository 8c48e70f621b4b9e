#pragma once

#include <memory>
#include <vector>

#include "document/node.hpp"

namespace roadtest::dsl {

/// The source's documents that are not empty, with aliases and merge keys expanded. Throws InputError.
std::vector<Node> parse_yaml(const std::shared_ptr<const Source>& source);

/// Parses the text of a command-line option, which must hold exactly one YAML value. Throws InputError.
/// No error quotes a text that `is_secret`.
Node parse_option(std::string name, std::string_view text, bool is_secret = false);

/// A YAML document that parses back to this tree. The tree must hold no Lua function.
std::string to_yaml(const Node& tree);
/// The tree as one line of YAML, in flow style.
std::string to_yaml_value(const Node& tree);

}  // namespace roadtest::dsl
