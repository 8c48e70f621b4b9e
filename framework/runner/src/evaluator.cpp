#include "roadtest/runner/evaluator.hpp"

#include <algorithm>
#include <utility>

namespace roadtest {

Evaluator::Evaluator(std::span<const Check> checks, const OracleContext& context) : checks_(checks) {
  for (const Check& check : checks_) {
    expectations_.push_back(with_source_location(check.source, [&] { return check.make(context); }));
  }
}

void Evaluator::observe(const Frame& frame) {
  for (std::size_t i = 0; i < checks_.size(); ++i) {
    with_source_location(checks_[i].source, [&] { expectations_[i]->observe({frame}); });
  }
}

bool Evaluator::has_ended() const {
  return !expectations_.empty() && std::ranges::all_of(expectations_, &Expectation::has_ended);
}

std::vector<Outcome> Evaluator::conclude(const Frame& last) {
  std::vector<Outcome> outcomes;
  for (std::size_t i = 0; i < checks_.size(); ++i) {
    const Check& check = checks_[i];
    Verdict verdict = with_source_location(check.source, [&] { return expectations_[i]->conclude({last}); });
    if (check.reported_when_held || !verdict.passed) {
      outcomes.push_back({check.kind, check.source, std::move(verdict)});
    }
  }
  return outcomes;
}

}  // namespace roadtest
