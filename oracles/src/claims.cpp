#include <algorithm>
#include <cmath>
#include <utility>

#include <fmt/format.h>

#include "motion.hpp"
#include "roadtest/base/diagnostic.hpp"
#include "roadtest/geometry/units.hpp"
#include "roadtest/oracles/logic.hpp"
#include "verdicts.hpp"
#include "wording.hpp"

namespace roadtest {
namespace {

enum class Quantifier { always, never, eventually };

/// What a statement came to at one tick.
struct Reading {
  bool holds = false;
  double value = 0;  ///< Of a Bounded.
  double depth = 0;  ///< How far inside its bounds that value lies.
  Moment moment{};
};

std::optional<Reading> read(const Condition& condition, const FrameContext& now) {
  const std::optional<bool> holds = condition.evaluate(now);
  if (!holds) return std::nullopt;
  return Reading{.holds = *holds, .depth = *holds ? infinity : -infinity};
}

std::optional<Reading> read(const Bounded& bounded, const FrameContext& now) {
  const std::optional<double> value = bounded.value.evaluate(now);
  if (!value) return std::nullopt;
  if (std::isnan(*value)) {
    throw InputError(fmt::format("`{}` is not a number at {}", bounded.value.text, seconds(now.frame.time)));
  }
  const double depth = std::min(bounded.above ? *value - *bounded.above : infinity,
                                bounded.below ? *bounded.below - *value : infinity);
  return Reading{.holds = depth > 0, .value = *value, .depth = depth};
}

std::string bounds_of(const Bounded& bounded) {
  if (!bounded.below) return fmt::format("above {:.4g}", *bounded.above);
  if (!bounded.above) return fmt::format("below {:.4g}", *bounded.below);
  return fmt::format("between {:.4g} and {:.4g}", *bounded.above, *bounded.below);
}

void check_bounds(const Bounded& bounded) {
  if (!bounded.above && !bounded.below) throw InputError("a value needs `above`, `below` or both");
  if (bounded.above && bounded.below && *bounded.above >= *bounded.below) {
    throw InputError(fmt::format("no value is above {:g} and below {:g}", *bounded.above, *bounded.below));
  }
}

/// All three quantifiers look for one tick that settles the matter: for `always` one at which the statement
/// is false, and for the others one at which it is true.
class ClaimJudge final : public CopyableExpectation<ClaimJudge> {
 public:
  ClaimJudge(Quantifier quantifier, Claim claim) : quantifier_(quantifier), claim_(std::move(claim)) {
    if (bounded() != nullptr) check_bounds(*bounded());
  }

  void observe(const FrameContext& now) override {
    const Frame& frame = now.frame;
    const bool has_more_to_learn = !witness_ || bounded() != nullptr;
    if (!has_more_to_learn || !is_in_window(now)) return;
    last_look_ = moment_of(frame);
    auto reading = std::visit([&](const auto& that) { return read(that, now); }, claim_.that);
    if (!reading) return;
    reading->moment = last_look_;
    if (!witness_ && reading->holds == seeks_truth()) witness_ = reading;
    if (!extreme_ || (seeks_truth() ? reading->depth > extreme_->depth : reading->depth < extreme_->depth))
      extreme_ = reading;
  }

  Verdict conclude(const FrameContext& end) override {
    const Frame& last = end.frame;
    if (!opened_) {
      return untested(
          last, fmt::format("`{}` never held, so `{}` was never looked at", claim_.after->text, text()));
    }
    if (!extreme_) {
      return untested(
          last, fmt::format("`{}` had no value{}: an actor that it names was absent", text(), window()));
    }
    const std::string seen = witness_ ? witnessed() : not_witnessed();
    if (witness_.has_value() == (quantifier_ == Quantifier::eventually)) return passed(seen, margin());
    return failed(witness_ ? witness_->moment : last_look_, fmt::format("{}; expected {}", seen, wanted()),
                  margin());
  }

 private:
  const Bounded* bounded() const { return std::get_if<Bounded>(&claim_.that); }
  bool seeks_truth() const { return quantifier_ != Quantifier::always; }

  bool is_in_window(const FrameContext& now) {
    if (!opened_ && (!claim_.after || holds(*claim_.after, now))) opened_ = now.frame.time;
    return opened_ && now.frame.time <= *opened_ + claim_.within.value_or(infinity) + time_slack;
  }

  double margin() const {
    if (bounded() == nullptr && quantifier_ == Quantifier::eventually && witness_ && claim_.within)
      return *opened_ + *claim_.within - witness_->moment.time;
    return quantifier_ == Quantifier::never ? -extreme_->depth : extreme_->depth;
  }

  const std::string& text() const {
    return bounded() != nullptr ? bounded()->value.text : std::get<Condition>(claim_.that).text;
  }

  std::string window() const {
    if (!claim_.after && !claim_.within) return "";
    return fmt::format(" from {} to {}", seconds(*opened_), seconds(last_look_.time));
  }

  std::string witnessed() const {
    const std::string value =
        bounded() != nullptr ? fmt::format("{:.4g}", witness_->value) : fmt::format("{}", witness_->holds);
    return fmt::format("`{}` was {} at {}", text(), value, seconds(witness_->moment.time));
  }

  std::string not_witnessed() const {
    const std::string_view how_often = seeks_truth() ? "never" : "always";
    if (bounded() == nullptr) return fmt::format("`{}` was {} true{}", text(), how_often, window());
    return fmt::format("`{}` was {} {}{} (nearest: {:.4g} at {})", text(), how_often, bounds_of(*bounded()),
                       window(), extreme_->value, seconds(extreme_->moment.time));
  }

  std::string wanted() const {
    const std::string state = bounded() != nullptr ? bounds_of(*bounded()) : "true";
    if (quantifier_ == Quantifier::always) return "it always to be " + state;
    if (quantifier_ == Quantifier::never) return "it never to be " + state;
    return claim_.within ? fmt::format("it to be {} within {}", state, seconds(*claim_.within))
                         : fmt::format("it to be {} at some time", state);
  }

  Quantifier quantifier_;
  Claim claim_;
  std::optional<double> opened_;  ///< When the window did.
  Moment last_look_;
  std::optional<Reading> witness_;  ///< The first that settled the matter.
  std::optional<Reading> extreme_;  ///< The one that came nearest to it, or went furthest.
};

}  // namespace

std::unique_ptr<Expectation> expect(const Always& options, const OracleContext& /*context*/) {
  return std::make_unique<ClaimJudge>(Quantifier::always, options);
}

std::unique_ptr<Expectation> expect(const Never& options, const OracleContext& /*context*/) {
  return std::make_unique<ClaimJudge>(Quantifier::never, options);
}

std::unique_ptr<Expectation> expect(const Eventually& options, const OracleContext& /*context*/) {
  return std::make_unique<ClaimJudge>(Quantifier::eventually, options);
}

}  // namespace roadtest
