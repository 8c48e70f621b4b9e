#include "lua/syntax.hpp"

#include <algorithm>
#include <array>
#include <limits>
#include <utility>

#include "lua/tokens.hpp"

namespace roadtest::dsl {
namespace {

/// How tightly a binary operator binds its left and its right operand, from the Lua manual's section 3.4.8.
struct Precedence {
  std::string_view symbol;
  int left = 0;
  int right = 0;
};

constexpr auto precedences = std::to_array<Precedence>(
    {{"or", 1, 1},   {"and", 2, 2}, {"<", 3, 3},   {">", 3, 3},   {"<=", 3, 3},  {">=", 3, 3},
     {"~=", 3, 3},   {"==", 3, 3},  {"|", 4, 4},   {"~", 5, 5},   {"&", 6, 6},   {"<<", 7, 7},
     {">>", 7, 7},   {"..", 9, 8},  {"+", 10, 10}, {"-", 10, 10}, {"*", 11, 11}, {"/", 11, 11},
     {"//", 11, 11}, {"%", 11, 11}, {"^", 14, 13}});
constexpr int unary_precedence = 12;

}  // namespace

/// A recursive descent parser. Lua's own limit on nesting bounds its depth.
class SyntaxTree::Parser {
 public:
  explicit Parser(SyntaxTree& tree) : tree_(tree), tokens_(tokens_of(tree.code_)) {}

  void parse() {
    tree_.names_environment_ = std::ranges::count(tokens_, "_ENV") > 0;
    function_body(mark(), 0);
    for (Syntax& node : tree_.nodes_) {
      if (!node.is(Kind::name) || node.variable != nullptr) continue;
      const auto global = tree_.globals_.find(node.text);
      if (global != tree_.globals_.end()) node.variable = &global->second;
    }
  }

 private:
  using Kind = Syntax::Kind;
  using Children = std::vector<const Syntax*>;

  /// Where a node starts, among the tokens and among the nodes.
  struct Mark {
    std::size_t token;
    std::size_t node;
  };

  Mark mark() const { return {at_, tree_.nodes_.size()}; }
  std::string_view peek(std::size_t ahead = 0) const {
    return at_ + ahead < tokens_.size() ? tokens_[at_ + ahead] : "";
  }
  std::string_view take() { return at_ < tokens_.size() ? tokens_[at_++] : ""; }
  bool accept(std::string_view token) { return peek() == token && !take().empty(); }
  bool at_block_end() const {
    return peek().empty() || peek() == "end" || peek() == "else" || peek() == "elseif" || peek() == "until";
  }

  /// Adds the node that reaches from `start` to the last token taken.
  Syntax& add(Kind kind, Mark start, Children children = {}, std::string_view symbol = "") {
    Syntax& node = tree_.nodes_.emplace_back();
    node = {.kind = kind, .symbol = symbol, .children = std::move(children), .first = start.node};
    if (at_ > start.token) node.text = {tokens_[start.token].begin(), tokens_[at_ - 1].end()};
    node.last = tree_.order_.size();
    tree_.order_.push_back(&node);
    return node;
  }

  Variable& declare(std::string_view name) { return declare(name, name); }
  Variable& declare(std::string_view name, std::string_view token) {
    scope_.push_back(&tree_.locals_.emplace_back(Variable{name, std::to_address(token.begin())}));
    return *scope_.back();
  }

  /// The local of that name. Under a local `_ENV`, other names are its fields, and so resolve to it.
  Variable* find_local(std::string_view name) const {
    const auto found = std::ranges::find(scope_.rbegin(), scope_.rend(), name, &Variable::name);
    if (found != scope_.rend()) return *found;
    return name == "_ENV" ? nullptr : find_local("_ENV");
  }

  void assign(const Syntax& target, const Syntax* value) {
    tree_.nodes_[target.last].is_assigned = true;
    if (!target.is(Kind::name)) {
      tree_.fields_[target.symbol].push_back(value);
      return;
    }
    if (Variable* local = find_local(target.text)) {
      local->is_reassigned = true;
      local->values.push_back(value);
      return;
    }
    const auto [global, is_new] =
        tree_.globals_.try_emplace(target.text, Variable{.name = target.text, .initial = value});
    global->second.is_reassigned = !is_new;
    global->second.values.push_back(value);
  }

  void statements() {
    while (!at_block_end()) statement();
  }

  /// Parses statements in a scope of their own, in which `names` are locals.
  void block(const std::vector<std::string_view>& names = {}) {
    const std::size_t outer = scope_.size();
    for (const std::string_view name : names) declare(name);
    statements();
    if (accept("until")) expression();
    scope_.resize(outer);
  }

  void statement() {
    const Mark start = mark();
    if (accept(";") || accept("break")) return;
    if (accept("::")) {
      at_ += 2;
    } else if (accept("goto")) {
      take();
    } else if (accept("repeat")) {
      block();
    } else if (peek() == "do" || peek() == "while" || peek() == "for" || peek() == "if") {
      control_structure();
    } else if (accept("function")) {
      const Syntax& target = function_name();
      assign(target, &function({start.token, mark().node}, target.is(Kind::index)));
    } else if (accept("local")) {
      local_declaration(start);
    } else if (accept("return")) {
      returns_.push_back(&add(Kind::results, start, at_block_end() || peek() == ";" ? Children() : list()));
    } else {
      assignment_or_call(start);
    }
  }

  void control_structure() {
    do {
      const std::string_view keyword = take();
      std::vector<std::string_view> counters;
      if (keyword == "for") {
        counters = names();
        take();
      }
      if (keyword != "do" && keyword != "else") {
        list();
        take();
      }
      block(counters);
    } while (peek() == "elseif" || peek() == "else");
    take();
  }

  /// Names that commas separate, without attributes such as `<const>`.
  std::vector<std::string_view> names() {
    std::vector<std::string_view> found;
    do {
      found.push_back(take());
      if (accept("<")) at_ += 2;
    } while (accept(","));
    return found;
  }

  void local_declaration(Mark start) {
    if (accept("function")) {
      Variable& variable = declare(take(), tokens_[start.token]);
      variable.initial = &function({start.token + 1, start.node}, false);
      variable.values.push_back(variable.initial);
      return;
    }
    const std::vector<std::string_view> declared = names();
    const Children values = accept("=") ? list() : Children();
    for (std::size_t i = 0; i < declared.size(); ++i) {
      Variable& variable = declare(declared[i]);
      variable.initial = i < values.size() ? values[i] : nullptr;
      if (!values.empty()) variable.values.push_back(variable.initial);
    }
    add(Kind::assignment, start, values).capacity = declared.size();
  }

  void assignment_or_call(Mark start) {
    Children targets{&suffixed()};
    while (accept(",")) targets.push_back(&suffixed());
    if (!accept("=")) return;
    const Children values = list();
    for (std::size_t i = 0; i < targets.size(); ++i)
      assign(*targets[i], i < values.size() ? values[i] : nullptr);
    add(Kind::assignment, start, values).capacity = targets.size();
  }

  const Syntax& function_name() {
    const Mark start = mark();
    const Syntax* target = &name();
    while (peek() == "." || peek() == ":") target = &member(start, *target);
    return *target;
  }

  /// Parses a function from its parameters to its `end`.
  const Syntax& function(Mark start, bool is_method) {
    const std::size_t outer = scope_.size();
    if (is_method) declare("self", peek());
    take();
    const std::vector<std::string_view> parameters =
        peek() == ")" ? std::vector<std::string_view>() : names();
    take();
    for (const std::string_view parameter : parameters) declare(parameter);
    const bool is_variadic = !parameters.empty() && parameters.back() == "...";
    Syntax& node =
        function_body(start, is_variadic ? std::numeric_limits<std::size_t>::max() : scope_.size() - outer);
    if (node.capacity > 0) node.first_parameter = scope_[outer];
    scope_.resize(outer);
    return node;
  }

  Syntax& function_body(Mark start, std::size_t parameters) {
    const bool only_returns = peek() == "return" && parameters == 0;
    Children outer_returns = std::exchange(returns_, {});
    statements();
    take();
    Syntax& node = add(Kind::function, start, std::exchange(returns_, std::move(outer_returns)));
    node.capacity = parameters;
    if (only_returns) node.sole_return = node.children.front();
    return node;
  }

  Children list() {
    Children values{&expression()};
    while (accept(",")) values.push_back(&expression());
    return values;
  }

  const Syntax& expression(int limit = 0) {
    const Mark start = mark();
    const Syntax* left = &operand();
    for (;;) {
      const auto* binary = std::ranges::find(precedences, peek(), &Precedence::symbol);
      if (binary == precedences.end() || binary->left <= limit) return *left;
      take();
      left = &add(Kind::binary, start, {left, &expression(binary->right)}, binary->symbol);
    }
  }

  const Syntax& operand() {
    const Mark start = mark();
    const std::string_view token = peek();
    if (accept("not") || accept("-") || accept("#") || accept("~"))
      return add(Kind::unary, start, {&expression(unary_precedence)}, token);
    if (accept("nil")) return add(Kind::nil, start);
    if (accept("true") || accept("false")) return add(Kind::boolean, start);
    if (accept("...")) return add(Kind::vararg, start);
    if (accept("function")) return function(start, false);
    if (accept("{")) return table(start);
    if (!is_numeral(token) && !is_string_literal(token)) return suffixed();
    take();
    return add(is_numeral(token) ? Kind::number : Kind::string, start);
  }

  const Syntax& name() {
    const Mark start = mark();
    const Variable* local = find_local(take());
    Syntax& node = add(Kind::name, start);
    node.variable = local;
    return node;
  }

  const Syntax& member(Mark start, const Syntax& object) {
    const Kind kind = take() == "." ? Kind::field : Kind::index;
    return add(kind, start, {&object}, take());
  }

  /// A name or an expression in parentheses, with the fields, indices and calls that follow it.
  const Syntax& suffixed() {
    const Mark start = mark();
    const auto enclosed = [&](Kind kind, Children children) {
      take();
      return &add(kind, start, std::move(children));
    };
    const Syntax* node = accept("(") ? enclosed(Kind::parentheses, {&expression()}) : &name();
    for (;;) {
      if (peek() == "." || peek() == ":") {
        node = &member(start, *node);
      } else if (accept("[")) {
        node = enclosed(Kind::index, {node, &expression()});
      } else if (accept("(")) {
        Children children = peek() == ")" ? Children() : list();
        children.insert(children.begin(), node);
        node = enclosed(Kind::call, std::move(children));
      } else if (peek() == "{" || is_string_literal(peek())) {
        node = &add(Kind::call, start, {node, &operand()});
      } else {
        return *node;
      }
    }
  }

  const Syntax& table(Mark start) {
    Children items;
    while (!accept("}") && !peek().empty()) {
      const Mark item = mark();
      const bool has_key = peek() == "[" || peek(1) == "=";
      const std::string_view key = peek(1) == "=" ? peek() : "";
      if (accept("[")) expression();
      if (has_key) at_ += 2;
      const Syntax& value = expression();
      if (has_key) tree_.fields_[key].push_back(&value);
      items.push_back(has_key ? &add(Kind::entry, item, {&value}) : &value);
      if (!accept(",")) accept(";");
    }
    return add(Kind::table, start, std::move(items));
  }

  SyntaxTree& tree_;
  std::vector<std::string_view> tokens_;
  std::size_t at_ = 0;
  std::vector<Variable*> scope_;  ///< The visible locals, innermost last.
  Children returns_;              ///< The `return` statements of the function that is being parsed.
};

const Syntax& Syntax::without_parentheses() const {
  return is(Kind::parentheses) ? child(0).without_parentheses() : *this;
}

const Syntax* Syntax::fixed_value() const {
  if (variable == nullptr || variable->is_reassigned || variable->name != text) return nullptr;
  // Other files and the scenario's parameters can set a global too, but hardly one that holds a function.
  const Syntax* value = variable->initial;
  return variable->is_local() || (value != nullptr && value->is(Kind::function)) ? value : nullptr;
}

std::shared_ptr<const SyntaxTree> SyntaxTree::of_file(const std::shared_ptr<const Source>& source) {
  return std::make_shared<const SyntaxTree>(source->text(), Origin{source}, true);
}

std::shared_ptr<const SyntaxTree> SyntaxTree::of_expression(const Node& expression) {
  return std::make_shared<const SyntaxTree>("return " + expression.text, expression.origin, false);
}

SyntaxTree::SyntaxTree(std::string code, Origin origin, bool is_file)
    : code_(std::move(code)), origin_(std::move(origin)), is_file_(is_file) {
  for (std::size_t at = code_.find_first_of("\r\n"); at != std::string::npos;) {
    line_breaks_.push_back(&code_[at]);
    const bool is_pair = code_[at + 1] == (code_[at] == '\r' ? '\n' : '\r');
    at = code_.find_first_of("\r\n", at + (is_pair ? 2 : 1));
  }
  Parser(*this).parse();
}

std::vector<const Syntax*> SyntaxTree::functions() const {
  std::vector<const Syntax*> found;
  for (const Syntax* node : order_) {
    if (node->is(Syntax::Kind::function) && node != &root()) found.push_back(node);
  }
  std::ranges::sort(found, {}, [](const Syntax* function) { return function->text.data(); });
  return found;
}

std::vector<std::string> SyntaxTree::assigned_globals() const {
  std::vector<std::string> names;
  names.reserve(globals_.size());
  for (const auto& global : globals_) names.emplace_back(global.first);
  return names;
}

std::span<const Syntax* const> SyntaxTree::field_values(std::string_view field) const {
  const auto found = fields_.find(field);
  if (found == fields_.end()) return {};
  return found->second;
}

int SyntaxTree::line_of(const Syntax& node) const {
  return 1 +
         static_cast<int>(std::ranges::lower_bound(line_breaks_, node.text.data()) - line_breaks_.begin());
}

Origin SyntaxTree::origin_of(const Syntax& node) const {
  return is_file_ ? Origin{origin_.source, line_of(node)} : origin_;
}

}  // namespace roadtest::dsl
