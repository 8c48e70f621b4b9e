#include "lua/instrument.hpp"

#include <algorithm>
#include <array>
#include <initializer_list>
#include <utility>

#include <fmt/core.h>

#include "lua/operators.hpp"
#include "lua/tokens.hpp"

namespace roadtest::dsl {
namespace {

bool is_one_of(std::string_view token, std::initializer_list<std::string_view> tokens) {
  return std::ranges::find(tokens, token) != tokens.end();
}

/// The function of Operators for a comparison's token; empty for any other token.
std::string_view comparison_function(std::string_view token) {
  constexpr auto functions = std::to_array<std::pair<std::string_view, std::string_view>>(
      {{"==", "eq"}, {"~=", "ne"}, {"<", "lt"}, {"<=", "le"}, {">", "gt"}, {">=", "ge"}});
  for (const auto& [symbol, function] : functions) {
    if (token == symbol) return function;
  }
  return "";
}

bool is_arithmetic(std::string_view token) {
  return is_one_of(token, {"+", "-", "*", "/", "//", "%", "^", "&", "|", "~", "<<", ">>", ".."});
}

bool is_name(std::string_view token) { return is_identifier(token) && !is_keyword(token); }

bool starts_expression(std::string_view token) {
  return is_name(token) || is_numeral(token) || is_string_literal(token) ||
         is_one_of(token, {"(", "{", "not", "-", "#", "~", "nil", "true", "false", "...", "function"});
}

bool takes_one_argument(std::string_view function) {
  return is_one_of(function,
                   {"kmh", "math.abs", "math.sqrt", "math.floor", "math.ceil", "math.exp", "math.sin",
                    "math.cos", "math.tan", "math.asin", "math.acos", "math.rad", "math.deg"});
}

ValueType type_of_field(std::string_view field) {
  if (field == "road") return ValueType::road_id;
  if (field == "name") return ValueType::text;
  return field == "in_junction" ? ValueType::boolean : ValueType::number;
}

ValueType type_of_call(std::string_view function) {
  if (function == "actor") return ValueType::actor;
  if (function == "light") return ValueType::light_state;
  if (is_one_of(function, {"present", "on_road"})) return ValueType::boolean;
  const bool is_number =
      takes_one_argument(function) || is_one_of(function, {"distance", "clearance", "ttc", "since"});
  return is_number ? ValueType::number : ValueType::unknown;
}

std::string_view noun_for(ValueType type) {
  if (type == ValueType::boolean) return "true or false";
  if (type == ValueType::number) return "a number";
  return type == ValueType::actor ? "an actor" : "text";
}

/// A recursive descent parser of expressions. It reads statements only as far as to find their expressions
/// and their `end`, so it takes the names that a statement declares for expressions too, which changes
/// nothing.
class Instrumenter {
 public:
  Instrumenter(std::string_view code, Origin origin, GlobalTypes globals)
      : code_(code), origin_(std::move(origin)), globals_(std::move(globals)) {
    int line = 1;
    std::size_t counted = 0;
    for (const std::string_view text : tokens_of(code)) {
      const auto offset = static_cast<std::size_t>(text.data() - code.data());
      line += static_cast<int>(std::ranges::count(code.substr(counted, offset - counted), '\n'));
      counted = offset;
      tokens_.push_back({.text = text, .offset = offset, .line = line});
    }
    tokens_.push_back({.text = "", .offset = code.size(), .line = line});
  }

  InstrumentedFile file() {
    is_file_ = true;
    statements("");
    return {rewritten(""), std::move(functions_)};
  }

  std::string single_expression() {
    const Operand value = expression();
    tokens_[value.last].suffix += ')';  // The parentheses keep only the first result of a call.
    refuse_decimal_comma();
    if (peek() == ",") refuse("an expression has one value, but this comma starts another");
    if (!globals_ || !is_plain_) return rewritten("return (");
    // A plain expression needs no checks, and needs three-valued logic only once it has read a missing value.
    if (!has_chain_) return fmt::format("return ({})", text_of(value));
    return rewritten(fmt::format("local _value = ({}) if not {}.restart() then return _value end return (",
                                 text_of(value), Operators::global));
  }

 private:
  struct Token {
    std::string_view text;
    std::size_t offset = 0;
    int line = 0;
    std::string prefix{};
    std::string suffix{};
    bool becomes_comma = false;

    std::size_t end() const { return offset + text.size(); }
  };

  /// A parsed expression, which covers the tokens from `first` to `last`.
  struct Operand {
    std::size_t first = 0;
    std::size_t last = 0;
    ValueType type = ValueType::unknown;
  };

  std::string_view peek() const { return tokens_[next_].text; }
  /// The token `count` places before `index`; empty before the start.
  std::string_view before(std::size_t index, std::size_t count = 1) const {
    return index >= count ? tokens_[index - count].text : "";
  }
  /// The last token is an empty one that marks the end, and the parser stays on it.
  std::string_view take() { return peek().empty() ? "" : tokens_[next_++].text; }
  Operand parsed_from(std::size_t first, ValueType type) const { return {first, next_ - 1, type}; }

  std::string_view text_of(const Operand& operand) const {
    const std::size_t start = tokens_[operand.first].offset;
    return code_.substr(start, tokens_[operand.last].end() - start);
  }

  [[noreturn]] void refuse(std::string message) const {
    Origin origin = origin_;
    if (is_file_) origin.line = tokens_[next_ - 1].line;
    origin.refuse(std::move(message));
  }

  /// Parses up to and including `closer`: a block's statements, or the items between brackets.
  void statements(std::string_view closer) {
    while (peek() != closer && !peek().empty()) {
      if (at_name_with_attribute()) {
        next_ += 4;
      } else if (starts_expression(peek())) {
        const Operand value = expression();
        if (before(value.first) == "return" && text_of(value) != "nil") returns_value_ = true;
        if (closer != "}" && is_sole_value(value)) refuse_decimal_comma();
      } else if (peek() == "[") {
        take();
        statements("]");
      } else if (is_one_of(take(), {"do", "if"})) {
        statements("end");
      }
    }
    take();
  }

  /// Whether the next four tokens are like `limit <const>`, which is not a comparison.
  bool at_name_with_attribute() const {
    return next_ + 3 < tokens_.size() && tokens_[next_ + 1].text == "<" &&
           is_one_of(tokens_[next_ + 2].text, {"const", "close"}) && tokens_[next_ + 3].text == ">";
  }

  /// Whether the expression is assigned to a single name or field, so that Lua would drop a value after it.
  bool is_sole_value(const Operand& value) const {
    if (before(value.first) != "=" || !is_name(before(value.first, 2))) return false;
    std::size_t target = value.first - 2;
    while (before(target) == "." && is_name(before(target, 2))) target -= 2;
    return !is_one_of(before(target), {",", "for", "."});
  }

  /// Refuses a comma at the next token that has digits on both sides.
  void refuse_decimal_comma() const {
    if (peek() != "," || !is_numeral(before(next_)) || !is_numeral(tokens_[next_ + 1].text)) return;
    const std::string_view text = text_of({next_ - 1, next_ + 1});
    if (text.find(' ') == std::string_view::npos)
      refuse(fmt::format("\"{}\" reads as two values; write decimals with a point", text));
  }

  Operand expression() { return chain("or"); }

  /// `a or b` becomes `or_result(mark(), or_operand(mark(), a) or or_operand(mark(), b))`, and `and`
  /// likewise.
  Operand chain(std::string_view keyword) {
    const auto operand = [&] { return keyword == "or" ? chain("and") : comparison(); };
    const auto wrap_with_mark = [&](const Operand& part, std::string_view role) {
      wrap(part, fmt::format("{}_{}({}.mark(), ", keyword, role, Operators::global));
    };
    Operand whole = operand();
    if (peek() != keyword) return whole;
    has_chain_ = true;
    wrap_with_mark(whole, "operand");
    while (peek() == keyword) {
      take();
      const Operand next = operand();
      wrap_with_mark(next, "operand");
      whole = parsed_from(whole.first, next.type == whole.type ? whole.type : ValueType::unknown);
    }
    wrap_with_mark(whole, "result");
    return whole;
  }

  /// `a < b` becomes `lt(a, b)`, and the other comparisons likewise.
  Operand comparison() {
    Operand left = arithmetic();
    while (!comparison_function(peek()).empty()) {
      Token& symbol = tokens_[next_++];
      const Operand right = arithmetic();
      check_comparison(left, symbol.text, right);
      if (left.type == ValueType::unknown || right.type == ValueType::unknown ||
          noun_for(left.type) != noun_for(right.type))
        is_plain_ = false;
      symbol.becomes_comma = true;
      left = parsed_from(left.first, ValueType::boolean);
      wrap(left, fmt::format("{}(", comparison_function(symbol.text)));
    }
    return left;
  }

  void check_comparison(const Operand& left, std::string_view symbol, const Operand& right) const {
    if (tokens_[left.first].text == "not" && right.type != ValueType::boolean) {
      refuse(
          fmt::format("`not` applies before `{0}`, so this compares true or false; write not ({1} {0} {2})",
                      symbol, text_of({left.first + 1, left.last}), text_of(right)));
    }
    if (!globals_ || left.type == ValueType::unknown || right.type == ValueType::unknown) return;
    if (is_constant(left) && is_constant(right)) return;  // `limit == "none"` tells a sweep's cases apart.
    check_types(left, right);
    check_types(right, left);
  }

  /// Whether an operand of known type is a literal or a parameter.
  bool is_constant(const Operand& operand) const {
    return operand.first == operand.last && operand.type != ValueType::actor && text_of(operand) != "time";
  }

  void check_types(const Operand& one, const Operand& other) const {
    if (one.type == ValueType::road_id && other.type == ValueType::number)
      refuse("a road's id is text: put it in quotes, or use on_road(actor, id)");
    const std::string_view literal = text_of(other);
    if (one.type == ValueType::light_state && other.first == other.last && is_string_literal(literal) &&
        !literal.starts_with('[') &&
        !is_one_of(literal.substr(1, literal.size() - 2), {"red", "yellow", "green", "off"})) {
      refuse(R"(a light is "red", "yellow", "green" or "off")");
    }
    if (noun_for(one.type) != noun_for(other.type) && other.type != ValueType::road_id) {
      refuse(fmt::format("{} is {} and {} is {}, so they cannot be compared", text_of(one),
                         noun_for(one.type), text_of(other), noun_for(other.type)));
    }
  }

  /// All the operators that bind more tightly than a comparison. None is rewritten, so their order is
  /// ignored.
  Operand arithmetic() {
    Operand whole = unary();
    bool joins_text = false;
    while (is_arithmetic(peek())) {
      is_plain_ = false;
      joins_text = take() == ".." || joins_text;
      unary();
      whole = parsed_from(whole.first, joins_text ? ValueType::text : ValueType::number);
    }
    return whole;
  }

  Operand unary() {
    const std::size_t first = next_;
    if (!is_one_of(peek(), {"not", "-", "#", "~"})) return simple();
    const bool is_not = take() == "not";
    const Operand operand = unary();
    const bool is_never_false = operand.type != ValueType::unknown && operand.type != ValueType::boolean;
    // Before a comparison, `check_comparison` has the better advice.
    if (is_not && globals_ && is_never_false && !is_constant(operand) &&
        comparison_function(peek()).empty()) {
      refuse(fmt::format("{} is {}, so `not` always gives false", text_of(operand), noun_for(operand.type)));
    }
    return parsed_from(first, is_not ? ValueType::boolean : ValueType::number);
  }

  Operand simple() {
    const std::size_t first = next_;
    const std::string_view token = take();
    if (token == "(" || is_name(token)) return with_suffixes(token == "(" ? parenthesised() : name());
    if (token == "{") statements("}");
    if (token == "function") function_body();
    if (is_numeral(token)) return parsed_from(first, ValueType::number);
    if (is_string_literal(token)) return parsed_from(first, ValueType::text);
    return parsed_from(first, is_one_of(token, {"true", "false"}) ? ValueType::boolean : ValueType::unknown);
  }

  Operand name() const {
    return parsed_from(next_ - 1, globals_ ? globals_(before(next_)) : ValueType::unknown);
  }

  Operand parenthesised() {
    const std::size_t first = next_ - 1;
    const ValueType type = expression().type;
    take();
    return parsed_from(first, type);
  }

  /// Parses the fields, indices and calls that follow a name or a parenthesis.
  Operand with_suffixes(Operand value) {
    while (is_one_of(peek(), {".", ":", "[", "(", "{"}) || is_string_literal(peek())) {
      const std::string_view token = take();
      ValueType type = ValueType::unknown;
      if (token == "." || token == ":") {
        const std::string_view field = take();
        if (value.type == ValueType::actor) type = type_of_field(field);
      } else if (token == "[") {
        statements("]");
      } else {
        arguments(token, text_of(value));
        if (globals_) type = type_of_call(text_of(value));
        if (type == ValueType::unknown || text_of(value).starts_with("math.")) is_plain_ = false;
      }
      value = parsed_from(value.first, type);
    }
    return value;
  }

  void arguments(std::string_view opener, std::string_view function) {
    if (opener == "{") statements("}");
    if (opener != "(") return;
    if (takes_one_argument(function) && starts_expression(peek())) {
      expression();
      refuse_decimal_comma();
    }
    statements(")");
  }

  void function_body() {
    while (!is_one_of(take(), {"(", ""})) {
    }
    const int first_line = tokens_[next_ - 1].line;
    while (!is_one_of(take(), {")", ""})) {
    }
    const bool outer_returns_value = std::exchange(returns_value_, false);
    statements("end");
    functions_.push_back(
        {first_line, tokens_[next_ - 1].line, std::exchange(returns_value_, outer_returns_value)});
  }

  /// Makes the operand the last argument of a function of Operators. `call` ends where that argument starts.
  void wrap(const Operand& operand, std::string_view call) {
    tokens_[operand.first].prefix.insert(0, fmt::format(" {}.{}", Operators::global, call));
    tokens_[operand.last].suffix += ')';
  }

  std::string rewritten(std::string_view start) const {
    // A local is quicker than a global, and outlives a change of `_ENV`.
    std::string code = fmt::format("local {0} = {0}; {1}", Operators::global, start);
    std::size_t copied = 0;
    for (const Token& token : tokens_) {
      code.append(code_.substr(copied, token.offset - copied)).append(token.prefix);
      code.append(token.becomes_comma ? "," : token.text).append(token.suffix);
      copied = token.end();
    }
    return code;
  }

  std::string_view code_;
  Origin origin_;
  GlobalTypes globals_;
  bool is_file_ = false;
  /// True while the code only compares values of one type, and has no side effect and no way to make a NaN.
  bool is_plain_ = true;
  bool has_chain_ = false;  ///< True once the code has an `and` or an `or`.
  std::vector<Token> tokens_;
  std::size_t next_ = 0;
  bool returns_value_ = false;  ///< Of the innermost function that is being parsed.
  std::vector<FunctionExtent> functions_;
};

}  // namespace

InstrumentedFile instrument_file(const std::shared_ptr<const Source>& source) {
  return Instrumenter(source->text(), {source}, nullptr).file();
}

std::string instrument_expression(std::string_view expression, const Origin& origin,
                                  const GlobalTypes& globals) {
  return Instrumenter(expression, origin, globals).single_expression();
}

}  // namespace roadtest::dsl
