#include "parameters.hpp"

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <iterator>
#include <utility>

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
  for (const Entry& entry : node.entries) {
    if (entry.value.text.starts_with('$'))
      entry.value.refuse("a range takes plain values; relate it to other parameters under \"constraints\"");
  }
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

ParameterDefinition define_value(const Node& value, const Node& scenario) {
  if (is_computed(value)) return ParameterExpression(value);
  if (value.text.starts_with('$') && scenario.find("params")->find(value.text.substr(1)) != nullptr)
    return ParameterExpression(scalar(fmt::format("$({})", value.text.substr(1)), value.origin));
  return operand_of(value);
}

void check_parameter_name(const Entry& entry, const Node& scenario) {
  const std::string& name = entry.key;
  if (!is_identifier(name))
    entry.origin.refuse("a parameter's name is letters, digits and _, and starts with no digit");
  if (is_built_in(name))
    entry.origin.refuse(fmt::format("\"{}\" is a built-in name; give the parameter another", name));
  if (const Node* actors = scenario.find("actors"); actors != nullptr && actors->find(name) != nullptr) {
    entry.origin.refuse(fmt::format("\"{}\" is an actor's name; give the parameter another", name));
  }
}

using ForeignTest = std::function<bool(std::string_view)>;

ParameterSpec read_parameter(const Entry& entry, const Node& scenario, const ForeignTest& is_foreign) {
  const std::string& name = entry.key;
  ParameterSpec parameter{.name = name, .is_foreign = is_foreign && is_foreign(name)};
  if (!parameter.is_foreign) check_parameter_name(entry, scenario);
  refuse_functions(entry.value);

  if (is_range(entry.value)) {
    read_range(entry.value, parameter);
    parameter.definitions = {operand_of(parameter.values.front())};
    return parameter;
  }
  const std::span<const Node> values = items_of(entry.value);
  if (values.empty()) entry.origin.refuse(fmt::format("the parameter {} has no value", name));
  parameter.values.assign(values.begin(), values.end());
  refuse_decimal_commas(parameter.values);
  if (!parameter.is_foreign) std::ranges::for_each(values, refuse_malformed_number);
  for (const Node& value : values) {
    // OpenSCENARIO resolves the references among its own parameters.
    const bool is_resolved_later = parameter.is_foreign && value.text.starts_with('$') &&
                                   (value.text.starts_with("${") || is_foreign(value.text.substr(1)));
    parameter.definitions.push_back(is_resolved_later ? operand_of(value) : define_value(value, scenario));
  }
  return parameter;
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

/// Refuses parameters that are computed from each other in a circle, or in too long a chain.
class ReferenceChecker {
 public:
  explicit ReferenceChecker(std::span<const ParameterSpec> parameters)
      : parameters_(parameters), lengths_(parameters.size()) {}

  /// The number of parameters in the longest chain that starts with this one.
  std::size_t check(const ParameterSpec& parameter) {
    std::size_t& known = lengths_[&parameter - parameters_.data()];
    if (known > 0) return known;
    path_.push_back(parameter.name);
    std::size_t longest = 0;
    for (const Node& value : parameter.values) longest = std::max(longest, check_references_in(value));
    path_.pop_back();
    return known = longest + 1;
  }

 private:
  std::size_t check_references_in(const Node& value) {
    std::size_t longest = 0;
    for (const Node& item : value.items) longest = std::max(longest, check_references_in(item));
    for (const Entry& entry : value.entries) longest = std::max(longest, check_references_in(entry.value));
    if (!value.text.starts_with('$')) return longest;
    const std::vector<std::string> names =
        is_computed(value) ? ParameterExpression(value).names() : std::vector{value.text.substr(1)};
    for (const std::string& name : names) {
      const ParameterSpec* other = find_parameter(parameters_, name);
      if (other == nullptr) continue;
      refuse_cycle(name, value);
      if (path_.size() < limits::parameter_chain) longest = std::max(longest, check(*other));
      if (path_.size() + std::max<std::size_t>(longest, 1) <= limits::parameter_chain) continue;
      value.refuse(fmt::format("too many parameters are each computed from the next: the limit is {}",
                               limits::parameter_chain));
    }
    return longest;
  }

  void refuse_cycle(const std::string& name, const Node& value) const {
    std::string cycle;
    for (auto step = std::ranges::find(path_, name); step != path_.end(); ++step) cycle += *step + " -> ";
    if (!cycle.empty())
      value.refuse(fmt::format("the parameter {0} is computed from itself, in a cycle: {1}{0}", name, cycle));
  }

  std::span<const ParameterSpec> parameters_;
  std::vector<std::size_t> lengths_;  ///< What `check` gave for each parameter; 0 until then.
  std::vector<std::string> path_;
};

}  // namespace

std::vector<ParameterSpec> read_parameters(const Node& scenario, const ForeignTest& is_foreign) {
  std::vector<ParameterSpec> parameters;
  if (const Node* params = scenario.find("params")) {
    for (const Entry& entry : entries_of(*params))
      parameters.push_back(read_parameter(entry, scenario, is_foreign));
  }
  std::ranges::sort(parameters, {}, &ParameterSpec::name);
  ReferenceChecker references(parameters);
  for (const ParameterSpec& parameter : parameters) references.check(parameter);
  return parameters;
}

const ParameterSpec* find_parameter(std::span<const ParameterSpec> parameters, std::string_view name) {
  const auto found = std::ranges::lower_bound(parameters, name, std::less<>(), &ParameterSpec::name);
  return found != parameters.end() && found->name == name ? &*found : nullptr;
}

void refuse_unknown_parameter(const std::string& name, const Origin& origin,
                              std::span<const ParameterSpec> parameters) {
  std::vector<std::string> known;
  std::ranges::transform(parameters, std::back_inserter(known), &ParameterSpec::name);
  origin.refuse(fmt::format("there is no parameter \"{:.60}\"{}", name, near_suggestion(name, known)));
}

void require_parameters(const ParameterExpression& expression, std::span<const ParameterSpec> parameters) {
  for (const std::string& name : expression.names()) {
    if (find_parameter(parameters, name) == nullptr)
      refuse_unknown_parameter(name, expression.written().origin, parameters);
  }
}

bool uses_parameter(const Node& scenario, const LuaFile* lua_file, std::string_view name) {
  if (lua_file != nullptr && reads_name(*lua_file, name)) return true;
  return std::ranges::any_of(scenario.entries, [&](const Entry& entry) {
    const bool is_prose = entry.key == "name" || entry.key == "description" || entry.key == "tags";
    return !is_prose && reads_name(entry.value, name);
  });
}

void warn_of_unused_parameters(const Node& scenario, std::span<const ParameterSpec> parameters,
                               const LuaFile* lua_file, const LoadOptions& options) {
  const Node* params = scenario.find("params");
  if (params == nullptr || !options.on_warning) return;
  for (const Entry& parameter : entries_of(*params)) {
    const ParameterSpec& spec = *find_parameter(parameters, parameter.key);
    if (spec.is_foreign || spec.is_site) continue;
    if (uses_parameter(scenario, lua_file, parameter.key)) continue;
    options.on_warning(
        {parameter.origin.position(), fmt::format("nothing uses the parameter {}", parameter.key)});
  }
}

void check_replacement(const ParameterSpec& declared, const Node& value) {
  if (is_range(value) || declared.is_foreign) return;
  std::optional<Dimension> dimension;
  bool numeric = true;
  for (const Node& own : declared.values) {
    const std::optional<Quantity> quantity = parse_quantity(own.text);
    numeric = numeric && quantity && (quantity->dimension || !own.quoted);
    if (quantity && quantity->dimension) dimension = quantity->dimension;
  }
  if (declared.range) dimension = parse_quantity("1" + declared.range->unit)->dimension;
  for (const Node& item : numeric ? items_of(value) : std::span<const Node>()) {
    if (item.text.starts_with('$')) continue;  // The keys that use it check its unit.
    dimension ? read_quantity(item, *dimension) : read_quantity(item).value;
  }
}

Node only_value(Node value) {
  if (!value.is(Node::Kind::list)) return value;
  return {.kind = Node::Kind::list, .origin = value.origin, .items = {value}};
}

}  // namespace roadtest::dsl
