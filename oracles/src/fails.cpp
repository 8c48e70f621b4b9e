#include <utility>

#include "roadtest/base/value_ptr.hpp"
#include "roadtest/oracles/logic.hpp"
#include "verdicts.hpp"

namespace roadtest {
namespace {

class Negation final : public CopyableExpectation<Negation> {
 public:
  explicit Negation(std::unique_ptr<Expectation> inner) : inner_(std::move(inner)) {}

  void observe(const FrameContext& now) override { inner_->observe(now); }

  Verdict conclude(const FrameContext& end) override {
    const Frame& last = end.frame;
    Verdict inner = inner_->conclude(end);
    if (inner.untested) return inner;
    if (!inner.exercised)
      return untested(last, "expected a failure, but the rule never applied: " + inner.message);
    if (inner.cut_short)
      return untested(last, "expected a failure, but the run ended too soon to show one: " + inner.message);
    if (inner.margin) inner.margin = -*inner.margin;
    if (inner.passed)
      return failed(moment_of(last), "expected a failure, but " + inner.message, inner.margin);
    return passed("failed as expected: " + inner.message, inner.margin);
  }

 private:
  ValuePtr<Expectation> inner_;
};

}  // namespace

std::unique_ptr<Expectation> expect(const Fails& options, const OracleContext& context) {
  return std::make_unique<Negation>(options.inner(context));
}

}  // namespace roadtest
