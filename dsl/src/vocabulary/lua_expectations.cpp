#include "vocabulary/lua_expectations.hpp"

#include <utility>

#include <fmt/core.h>

#include "lua/hook.hpp"
#include "lua/names.hpp"
#include "lua/script.hpp"
#include "roadtest/oracles/logic.hpp"
#include "vocabulary/definitions.hpp"
#include "vocabulary/scalars.hpp"

namespace roadtest::dsl {
namespace {

/// A claim's keys, with those that depend on each other still to be read.
struct WrittenClaim {
  const Node* value = nullptr;
  const Node* above = nullptr;
  const Node* below = nullptr;
  std::optional<Condition> after;
  std::optional<double> within;
};

Decoder<const Node*> unread(Schema::Kind kind, std::string name = "") {
  return {{.kind = kind, .name = std::move(name)},
          [](const Node& node, Context& /*context*/) { return &node; }};
}

Keys<WrittenClaim> claim_keys() {
  return {
      key("value", &WrittenClaim::value, unread(Schema::Kind::expression),
          "A number to bound, which gives a margin; or, with no bound, a condition.")
          .required()
          .or_called("that"),
      key("above", &WrittenClaim::above, unread(Schema::Kind::text, "quantity"),
          "The value is more than this."),
      key("below", &WrittenClaim::below, unread(Schema::Kind::text, "quantity"),
          "The value is less than this."),
      key("after", &WrittenClaim::after, condition(), "The window opens when this first holds.")
          .by_default("the start"),
      key("within", &WrittenClaim::within, duration(), "It closes so much later.").by_default("the end"),
  };
}

std::optional<double> read_bound(const Node* bound, const Node& value) {
  if (bound == nullptr) return std::nullopt;
  const std::optional<Dimension> dimension = dimension_of(value.text);
  return dimension ? read_quantity(*bound, *dimension) : read_quantity(*bound).value;
}

Claim read_claim(const Keys<WrittenClaim>& keys, const Node& node, Context& context) {
  Script& script = script_of(context);
  if (!node.is(Node::Kind::mapping)) return {script.condition(node)};
  const WrittenClaim written = keys.read(node, context);
  const Node& value = *written.value;
  if (written.above == nullptr && written.below == nullptr)
    return {script.condition(value), written.after, written.within};
  const Bounded bounded{script.measure(value), read_bound(written.above, value),
                        read_bound(written.below, value)};
  if (bounded.above && bounded.below && *bounded.above >= *bounded.below) {
    written.below->refuse("no value is both above and below these bounds");
  }
  return {bounded, written.after, written.within};
}

/// Shows every Frame to the Script before the expectation that uses it.
class Scripted final : public Expectation {
 public:
  Scripted(std::shared_ptr<Script> script, std::unique_ptr<Expectation> inner)
      : script_(std::move(script)), inner_(std::move(inner)) {}

  void observe(const FrameContext& now) override {
    const Frame& frame = now.frame;
    script_->note(frame);
    inner_->observe(now);
  }
  Verdict conclude(const FrameContext& end) override { return inner_->conclude(end); }
  std::unique_ptr<Expectation> clone() const override { throw InputError("a Lua state cannot be copied"); }

 private:
  std::shared_ptr<Script> script_;
  std::unique_ptr<Expectation> inner_;
};

/// Gives what `measure` has already answered for a Frame. A Lua function may keep state, so a plot must not
/// call it.
Measure tap(Measure& measure) {
  struct Answer {
    std::int64_t tick = 0;
    std::optional<double> value;
  };
  const auto last = std::make_shared<Answer>();
  measure.evaluate = [last, evaluate = std::move(measure.evaluate)](const FrameContext& now) {
    *last = {now.frame.tick, evaluate(now)};
    return last->value;
  };
  return {measure.text, [last](const FrameContext& now) {
            return last->tick == now.frame.tick ? last->value : std::nullopt;
          }};
}

template <class Options>
Keyword<Check> claim(std::string name, std::string help) {
  const Keys<WrittenClaim> keys = claim_keys();
  const auto read = [keys](const Node& node, Context& context) {
    Options options{read_claim(keys, node, context)};
    Check check;
    if (auto* bounded = std::get_if<Bounded>(&options.that))
      check.gauge = {tap(bounded->value), bounded->above, bounded->below};
    check.make = [options, script = context.script](const OracleContext& oracle_context) {
      script->use(oracle_context);
      return std::make_unique<Scripted>(script, expect(options, oracle_context));
    };
    return check;
  };
  return {std::move(name), std::move(help), {either({condition().schema, keys.schema()}), read}};
}

Keyword<Check> hook() {
  const Decoder<std::optional<Function>> function{
      {.kind = Schema::Kind::function}, [](const Node& node, Context& /*context*/) {
        if (!node.is(Node::Kind::function))
          node.refuse("a hook takes functions, so it needs a Lua file; found " + describe(node));
        return Function{node.function, node.origin};
      }};
  const Keys<Hook> keys{
      key("on_start", &Hook::on_start, function, "Called before the first tick."),
      key("on_tick", &Hook::on_tick, function, "Called with the time, for each Frame."),
      key("on_event", &Hook::on_event, function,
          "Called with `{kind, actor, time}`, and `other`, `name` or `status` where they apply."),
      key("on_end", &Hook::on_end, function, "Called after the last tick."),
  };
  const auto read = [keys](const Node& node, Context& context) {
    if (entries_of(node).empty()) node.refuse("a hook needs at least one function");
    script_of(context);
    return Check{.make = [functions = keys.read(node, context),
                          script = context.script](const OracleContext& oracle_context) {
      script->use(oracle_context);
      return watch(functions, script);
    }};
  };
  return {"hook", "In Lua: none of these functions calls `fail(message)`.", {keys.schema(), read}};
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
          "The inner one is put to the test and does not hold: for known faults.",
          {named("expectation"), read}};
}

}  // namespace

std::vector<Keyword<Check>> lua_expectations() {
  return {
      claim<Always>("always", "It holds on every tick of the window."),
      claim<Never>("never", "It holds on no tick of the window."),
      claim<Eventually>("eventually", "It holds on some tick of the window."),
      hook(),
      fails(),
  };
}

}  // namespace roadtest::dsl
