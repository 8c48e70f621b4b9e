#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "document/node.hpp"
#include "roadtest/dsl/template.hpp"

namespace roadtest::dsl {

/// One entry of `params`.
struct ParameterSpec {
  std::string name;
  std::vector<Node> values;  ///< Those that `run` takes: at least one.
  std::optional<ParameterRange> range{};
};

/// Those of a scenario, in order of name.
std::vector<ParameterSpec> read_parameters(const Node& scenario);

/// Refuses a value, given from outside, whose unit does not suit those of the file.
void check_replacement(const ParameterSpec& declared, const Node& value);

/// Which of its values each parameter has in one case.
using Choice = std::vector<std::size_t>;

/// Every combination, the last name varying fastest. Refuses too many, at `params`.
std::vector<Choice> sweep(std::span<const ParameterSpec> parameters, const Node& scenario);

std::vector<Parameter> values_of(std::span<const ParameterSpec> parameters, const Choice& choice);

/// Puts the chosen value in the place of each `$name`, and `$` in that of a leading `$$`.
void substitute(Node& node, std::span<const ParameterSpec> parameters, const Choice& choice);

}  // namespace roadtest::dsl
