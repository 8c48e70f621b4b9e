#pragma once

#include <memory>
#include <optional>
#include <variant>

#include "roadtest/model/expectation.hpp"
#include "roadtest/model/expression.hpp"

/// Expectations that are made from expressions, or from another expectation.
namespace roadtest {

/// Holds while the value is strictly above and below the bounds, of which it needs at least one. It gives a
/// margin in the value's own unit.
struct Bounded {
  Measure value;
  std::optional<double> above{};
  std::optional<double> below{};
};

/// A statement, and the window of time in which it is looked at. If the window never opens, or the statement
/// has no answer in it, nothing is proved and the expectation fails.
struct Claim {
  std::variant<Condition, Bounded> that;
  std::optional<Condition> after{};  ///< The window opens when this first holds; by default, at the start.
  std::optional<double> within{};    ///< It closes so many seconds later; by default, at the end.
};

struct Always : Claim {};
struct Never : Claim {};
struct Eventually : Claim {};

/// The inner expectation is put to the test, and does not hold. The margin is the inner one's, negated.
struct Fails {
  ExpectationFactory inner;
};

std::unique_ptr<Expectation> expect(const Always& options, const OracleContext& context);
std::unique_ptr<Expectation> expect(const Never& options, const OracleContext& context);
std::unique_ptr<Expectation> expect(const Eventually& options, const OracleContext& context);
std::unique_ptr<Expectation> expect(const Fails& options, const OracleContext& context);

}  // namespace roadtest
