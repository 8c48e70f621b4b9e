#include "parameters.hpp"

#include <algorithm>
#include <cmath>

#include <fmt/core.h>

#include "limits.hpp"
#include "lua/names.hpp"
#include "lua/table.hpp"
#include "roadtest/base/text.hpp"
#include "vocabulary/schema.hpp"

namespace roadtest::dsl {
namespace {

bool is_range(const Node& node) { return node.find("min") != nullptr || node.find("max") != nullptr; }

void read_range(const Node& node, ParameterSpec& parameter) {
  static const std::vector<Field> fields{{"min", {}, "", true}, {"max", {}, "", true}, {"default"}, {"step"}};
  check_keys(node, fields);
  const Node& min = *node.find("min");
  const Node& max = *node.find("max");
  // One bound may be a bare 0, so the range takes the unit of `max`, or else of `min`.
  const Node& with_unit = read_quantity(max).dimension ? max : min;
  const Dimension dimension = read_quantity(with_unit).dimension.value_or(Dimension::number);
  ParameterRange range{.unit = unit_of(with_unit.text)};
  const auto in_unit = [&](const Node& value) {
    const double base = read_quantity(value, dimension);
    return unit_of(value.text) == range.unit ? number_of(value.text)
                                             : base / parse_quantity("1" + range.unit)->value;
  };
  range.min = in_unit(min);
  range.max = in_unit(max);
  if (range.min > range.max) max.refuse(fmt::format("max is less than min, which is {}", min.text));
  if (const Node* step = node.find("step")) {
    range.step = in_unit(*step);
    if (range.step <= 0) step->refuse("a step must be more than 0");
  }

  const Node* initial = node.find("default");
  range.initial = initial != nullptr ? in_unit(*initial) : (range.min + range.max) / 2;
  if (initial != nullptr && (range.initial < range.min || range.initial > range.max)) {
    initial->refuse(
        fmt::format("the default is outside the range, which is from {} to {}", min.text, max.text));
  }
  if (initial == nullptr && range.step > 0) range.initial -= std::fmod(range.initial - range.min, range.step);
  const std::string middle(trimmed(fmt::format("{} {}", range.initial, range.unit)));
  parameter.values = {initial != nullptr ? *initial : scalar(middle, node.origin)};
  parameter.range = std::move(range);
}

/// Rejects a list with decimal commas, such as `[1,5 m, 2,5 m]`, which YAML reads as four values.
void refuse_decimal_commas(const std::vector<Node>& values) {
  for (std::size_t i = 1; i < values.size(); ++i) {
    const Node& before = values[i - 1];
    const Node& after = values[i];
    const bool joined = after.origin.line > 0 && after.origin.line == before.origin.line &&
                        after.origin.column == before.origin.column + std::ssize(before.text) + 1;
    const std::optional<Quantity> second = parse_quantity(after.text);
    if (joined && parse_number(before.text) && second && second->dimension) {
      before.refuse(
          fmt::format("\"{},{}\" reads as two values; write decimals with a point, and a space after a comma",
                      before.text, after.text));
    }
  }
}

void refuse_functions(const Node& node) {
  if (node.is(Node::Kind::function)) node.refuse("a parameter cannot be a function");
  for (const Node& item : node.items) refuse_functions(item);
  for (const Entry& entry : node.entries) refuse_functions(entry.value);
}

/// Rejects a malformed number, such as `12,5 m` or `.nan`, which would otherwise reach expressions as text.
void refuse_malformed_number(const Node& value) {
  const std::string text = lower_case(trimmed(value.text));
  const bool comma = text.find(',') != std::string::npos && parse_number(text.substr(0, text.find(',')));
  const bool not_finite = text == "nan" || text == ".nan" || text == "-nan" || text.ends_with(".inf") ||
                          text == "inf" || text == "-inf";
  if (comma || not_finite || parse_quantity(text)) read_quantity(value);
}

ParameterSpec read_parameter(const Entry& entry, const Node& scenario) {
  const std::string& name = entry.key;
  if (!is_identifier(name))
    entry.origin.refuse("a parameter's name is letters, digits and _, and starts with no digit");
  if (is_built_in(name))
    entry.origin.refuse(fmt::format("\"{}\" is a built-in name; give the parameter another", name));
  if (const Node* actors = scenario.find("actors"); actors != nullptr && actors->find(name) != nullptr) {
    entry.origin.refuse(fmt::format("\"{}\" is an actor's name; give the parameter another", name));
  }
  refuse_functions(entry.value);

  ParameterSpec parameter{.name = name};
  if (is_range(entry.value)) {
    read_range(entry.value, parameter);
    return parameter;
  }
  const std::span<const Node> values = items_of(entry.value);
  if (values.empty()) entry.origin.refuse(fmt::format("the parameter {} has no value", name));
  parameter.values.assign(values.begin(), values.end());
  refuse_decimal_commas(parameter.values);
  std::ranges::for_each(values, refuse_malformed_number);
  return parameter;
}

decltype(Parameter::value) value_of(const Node& node) {
  const std::optional<Quantity> quantity = parse_quantity(node.text);
  if (quantity && (quantity->dimension || !node.quoted)) return quantity->value;
  const std::string word = lower_case(node.text);
  if (!node.quoted && (word == "true" || word == "false")) return word == "true";
  return to_flow(node);
}

/// Whether Lua code reads the name. A name before `=` is only set, as in the declaration of a parameter,
/// and one after `.` or `:` is a field.
bool reads_name(std::string_view code, std::string_view name) {
  if (code.find(name) == std::string_view::npos) return false;
  const std::vector<std::string_view> tokens = tokens_of(code);
  for (std::size_t i = 0; i < tokens.size(); ++i) {
    const bool is_field = i > 0 && (tokens[i - 1] == "." || tokens[i - 1] == ":");
    if (tokens[i] == name && !is_field && (i + 1 == tokens.size() || tokens[i + 1] != "=")) return true;
  }
  return false;
}

bool reads_name(const Node& node, std::string_view name) {
  const auto reads = [&](const Node& inner) { return reads_name(inner, name); };
  return reads_name(node.text, name) || std::ranges::any_of(node.items, reads) ||
         std::ranges::any_of(node.entries, reads, &Entry::value);
}

bool reads_name(const LuaFile& file, std::string_view name) {
  const auto reads = [&](const auto& module) { return reads_name(module.second->text(), name); };
  return reads_name(file.source->text(), name) || std::ranges::any_of(file.modules, reads);
}

class Substitution {
 public:
  Substitution(std::span<const ParameterSpec> parameters, const Choice& choice)
      : parameters_(parameters), choice_(choice) {}

  void apply(Node& node, std::size_t depth) {
    for (Node& item : node.items) apply(item, depth + 1);
    for (Entry& entry : node.entries) apply(entry.value, depth + 1);
    if (node.text.starts_with('$') && is_identifier(node.text.substr(1))) {
      replace(node, depth);
    } else {
      node.text = unescaped(std::move(node.text));
    }
  }

 private:
  void replace(Node& node, std::size_t depth) {
    const std::string name = node.text.substr(1);
    const auto found = std::ranges::lower_bound(parameters_, name, {}, &ParameterSpec::name);
    if (found == parameters_.end() || found->name != name) {
      std::vector<std::string> known;
      std::ranges::transform(parameters_, std::back_inserter(known), &ParameterSpec::name);
      node.refuse(fmt::format("there is no parameter \"{}\"{}", name, near_suggestion(name, known)));
    }
    const Node& value = found->values[choice_[found - parameters_.begin()]];
    size_.count_copy(value, node.origin, depth);
    node = value;
    node.parameter = name;
  }

  std::span<const ParameterSpec> parameters_;
  const Choice& choice_;
  SizeGuard size_;
};

}  // namespace

std::vector<ParameterSpec> read_parameters(const Node& scenario) {
  std::vector<ParameterSpec> parameters;
  if (const Node* params = scenario.find("params")) {
    for (const Entry& entry : entries_of(*params)) parameters.push_back(read_parameter(entry, scenario));
  }
  std::ranges::sort(parameters, {}, &ParameterSpec::name);
  return parameters;
}

void warn_of_unused_parameters(const Node& scenario, const LuaFile* lua_file, const LoadOptions& options) {
  const Node* params = scenario.find("params");
  if (params == nullptr || !options.on_warning) return;
  for (const Entry& parameter : entries_of(*params)) {
    const auto uses = [&](const Entry& entry) {
      const bool is_prose = entry.key == "name" || entry.key == "description" || entry.key == "tags";
      return !is_prose && reads_name(entry.value, parameter.key);
    };
    if (std::ranges::any_of(scenario.entries, uses)) continue;
    if (lua_file != nullptr && reads_name(*lua_file, parameter.key)) continue;
    options.on_warning(
        {parameter.origin.position(), fmt::format("nothing uses the parameter {}", parameter.key)});
  }
}

void check_replacement(const ParameterSpec& declared, const Node& value) {
  if (is_range(value)) return;
  std::optional<Dimension> dimension;
  bool numeric = true;
  for (const Node& own : declared.values) {
    const std::optional<Quantity> quantity = parse_quantity(own.text);
    numeric = numeric && quantity && (quantity->dimension || !own.quoted);
    if (quantity && quantity->dimension) dimension = quantity->dimension;
  }
  if (declared.range) dimension = parse_quantity("1" + declared.range->unit)->dimension;
  for (const Node& item : numeric ? items_of(value) : std::span<const Node>()) {
    dimension ? read_quantity(item, *dimension) : read_quantity(item).value;
  }
}

Node only_value(Node value) {
  if (!value.is(Node::Kind::list)) return value;
  return {.kind = Node::Kind::list, .origin = value.origin, .items = {value}};
}

std::vector<Choice> sweep(std::span<const ParameterSpec> parameters, const Node& scenario) {
  std::size_t count = 1;
  for (const ParameterSpec& parameter : parameters) {
    count *= parameter.values.size();
    if (count > limits::cases || count * parameters.size() > limits::swept_values) {
      scenario.find("params")->refuse(
          fmt::format("this sweep is too large: the limit is {} cases, and {} values in all", limits::cases,
                      limits::swept_values));
    }
  }
  std::vector<Choice> choices(count, Choice(parameters.size()));
  for (std::size_t number = 0; number < count; ++number) {
    std::size_t rest = number;
    for (std::size_t i = parameters.size(); i-- > 0; rest /= parameters[i].values.size()) {
      choices[number][i] = rest % parameters[i].values.size();
    }
  }
  return choices;
}

std::vector<Parameter> values_of(std::span<const ParameterSpec> parameters, const Choice& choice) {
  std::vector<Parameter> values;
  for (std::size_t i = 0; i < parameters.size(); ++i) {
    const Node& node = parameters[i].values[choice[i]];
    values.push_back({parameters[i].name, value_of(node), to_flow(node), parameters[i].values.size() > 1});
  }
  return values;
}

std::string unescaped(std::string text) {
  if (text.starts_with("$$")) text.erase(0, 1);
  return text;
}

void substitute(Node& node, std::span<const ParameterSpec> parameters, const Choice& choice) {
  Substitution(parameters, choice).apply(node, 0);
}

}  // namespace roadtest::dsl
