#include "lua/checked_claim.hpp"

#include <utility>

#include "expectation_wrapper.hpp"

namespace roadtest::dsl {
namespace {

class CheckedClaim final : public CopyableExpectation<CheckedClaim, ExpectationWrapper> {
 public:
  CheckedClaim(std::unique_ptr<Expectation> claim, std::vector<FunctionId> functions)
      : CopyableExpectation(std::move(claim)), functions_(std::move(functions)) {}

  Verdict conclude(const FrameContext& end) override {
    Verdict verdict = ExpectationWrapper::conclude(end);
    if (!verdict.passed && !verdict.untested) return verdict;
    for (const FunctionId function : functions_)
      LuaInterpreter::of(end, function).closure(function, end.frame).require_meaningful();
    return verdict;
  }

 private:
  std::vector<FunctionId> functions_;
};

}  // namespace

std::unique_ptr<Expectation> checked_claim(std::unique_ptr<Expectation> claim,
                                           std::vector<FunctionId> functions) {
  return std::make_unique<CheckedClaim>(std::move(claim), std::move(functions));
}

}  // namespace roadtest::dsl
