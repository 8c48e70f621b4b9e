#include "vocabulary/lua_expectations.hpp"

#include <utility>

#include "lua/compiler.hpp"
#include "lua/hook.hpp"
#include "lua/names.hpp"
#include "roadtest/oracles/logic.hpp"
#include "vocabulary/definitions.hpp"
#include "vocabulary/scalars.hpp"

namespace roadtest::dsl {
namespace {

/// The keys of `always`, `never` or `eventually`. The value and its bounds are decoded together, afterwards,
/// because the value decides the bounds' unit.
struct ClaimNodes {
  const Node* value = nullptr;
  const Node* above = nullptr;
  const Node* below = nullptr;
  std::optional<Condition> after;
  std::optional<double> within;
};

Decoder<const Node*> raw_node(Schema::Kind kind, std::string_view name = "") {
  return {{.kind = kind, .name = std::string(name)},
          [](const Node& node, Context& /*context*/) { return &node; }};
}

Keys<ClaimNodes> claim_keys() {
  return {
      key("value", &ClaimNodes::value, raw_node(Schema::Kind::expression),
          "The expression to test: a number if `above` or `below` is given, and otherwise a condition. Only "
          "a number gives a margin.")
          .required()
          .alias("that"),
      key("above", &ClaimNodes::above, raw_node(Schema::Kind::text, "quantity"),
          "The exclusive lower bound on `value`."),
      key("below", &ClaimNodes::below, raw_node(Schema::Kind::text, "quantity"),
          "The exclusive upper bound on `value`."),
      key("after", &ClaimNodes::after, condition(),
          "The condition that opens the time window, when it first holds.")
          .by_default("the start"),
      key("within", &ClaimNodes::within, duration(), "How long the time window stays open.")
          .by_default("the end"),
  };
}

std::optional<double> read_bound(const Node* bound, const Node& value) {
  if (bound == nullptr) return std::nullopt;
  const std::optional<Dimension> dimension = dimension_of(value.text);
  return dimension ? read_quantity(*bound, *dimension) : read_quantity(*bound).value;
}

struct DecodedClaim {
  Claim claim;
  std::optional<Gauge> gauge{};  ///< The value to plot; set only if the claim has bounds.
};

DecodedClaim read_claim(const Keys<ClaimNodes>& keys, const Node& node, Context& context) {
  Compiler& compiler = compiler_of(context);
  if (!node.is(Node::Kind::mapping)) return {{compiler.condition(node)}};
  const ClaimNodes nodes = keys.read(node, context);
  const Node& value = *nodes.value;
  if (nodes.above == nullptr && nodes.below == nullptr)
    return {{compiler.condition(value), nodes.after, nodes.within}};
  const Compiler::CompiledMeasure measure = compiler.measure(value);
  const std::optional<double> above = read_bound(nodes.above, value);
  const std::optional<double> below = read_bound(nodes.below, value);
  if (above && below && *above >= *below)
    nodes.below->refuse("no value is both above and below these bounds");
  return {{Bounded{measure.value, above, below}, nodes.after, nodes.within},
          Gauge{measure.for_plot, above, below}};
}

/// The keyword for `Always`, `Never` or `Eventually`.
template <class Options>
Keyword<Check> claim(std::string_view name, std::string_view help) {
  const Keys<ClaimNodes> keys = claim_keys();
  const auto read = [keys](const Node& node, Context& context) {
    const DecodedClaim decoded = read_claim(keys, node, context);
    return Check{.make = [options = Options{decoded.claim}](
                             const OracleContext& oracle_context) { return expect(options, oracle_context); },
                 .gauge = decoded.gauge};
  };
  return {name, help, {either(condition().schema, keys.schema()), read}};
}

Keyword<Check> hook() {
  const Decoder<FunctionId> function{
      {.kind = Schema::Kind::function}, [](const Node& node, Context& context) {
        if (!node.is(Node::Kind::function))
          node.refuse("a hook takes functions, so it needs a Lua file; found " + describe(node));
        return compiler_of(context).add(node);
      }};
  const Keys<Hook> keys{
      key("on_start", &Hook::on_start, function, "A function that is called before the first tick."),
      key("on_tick", &Hook::on_tick, function, "A function that is called on each tick, with the time."),
      key("on_event", &Hook::on_event, function,
          "A function that is called for each event, with `{kind, actor, time}`, and `other`, `name` or "
          "`status` where they apply."),
      key("on_end", &Hook::on_end, function, "A function that is called after the last tick."),
  };
  const auto read = [keys](const Node& node, Context& context) {
    if (entries_of(node).empty()) node.refuse("a hook needs at least one function");
    return Check{.make = [functions = keys.read(node, context)](const OracleContext& /*oracle_context*/) {
      return expect_hook(functions);
    }};
  };
  return {"hook",
          "None of the hook's Lua functions calls `fail(message)`. Only a Lua file can have a hook.",
          {keys.schema(), read}};
}

Keyword<Check> fails() {
  const auto read = [](const Node& node, Context& context) {
    const bool was_inside = std::exchange(context.inside_fails, true);
    Check inner = expectation().read(node, context);
    context.inside_fails = was_inside;
    return Check{.make = [options = Fails{inner.make}](
                             const OracleContext& oracle_context) { return expect(options, oracle_context); },
                 .gauge = std::move(inner.gauge)};
  };
  return {"fails",
          "The inner expectation is tested and does not hold. Use it to pin a known fault.",
          {named("expectation"), read}};
}

}  // namespace

std::vector<Keyword<Check>> lua_expectations() {
  return {
      claim<Always>(
          "always",
          "The condition holds, or the value is within its bounds, on every tick of the time window."),
      claim<Never>("never",
                   "The condition holds, or the value is within its bounds, on no tick of the time window."),
      claim<Eventually>(
          "eventually",
          "The condition holds, or the value is within its bounds, on at least one tick of the time window."),
      hook(),
      fails(),
  };
}

}  // namespace roadtest::dsl
