#include "lua/checked_claim.hpp"

#include <utility>

namespace roadtest::dsl {
namespace {

class CheckedClaim final : public Expectation {
 public:
  CheckedClaim(std::unique_ptr<Expectation> claim, std::vector<FunctionId> functions)
      : claim_(std::move(claim)), functions_(std::move(functions)) {}

  void observe(const FrameContext& now) override { claim_->observe(now); }
  bool has_ended() const override { return claim_->has_ended(); }
  bool judges_partial_runs() const override { return claim_->judges_partial_runs(); }

  Verdict conclude(const FrameContext& end) override {
    Verdict verdict = claim_->conclude(end);
    if (!verdict.passed && !verdict.untested) return verdict;
    for (const FunctionId function : functions_)
      LuaInterpreter::of(end, function).closure(function, end.frame).require_meaningful();
    return verdict;
  }

  std::unique_ptr<Expectation> clone() const override { return checked_claim(claim_->clone(), functions_); }

 private:
  std::unique_ptr<Expectation> claim_;
  std::vector<FunctionId> functions_;
};

}  // namespace

std::unique_ptr<Expectation> checked_claim(std::unique_ptr<Expectation> claim,
                                           std::vector<FunctionId> functions) {
  return std::make_unique<CheckedClaim>(std::move(claim), std::move(functions));
}

}  // namespace roadtest::dsl
