#include "roadtest/runner/jury.hpp"

#include <algorithm>
#include <utility>

namespace roadtest {

Jury::Jury(std::span<const Check> checks, const Setting& setting) : checks_(checks) {
  for (const Check& check : checks_) {
    expectations_.push_back(blaming(check.source, [&] { return check.make(setting); }));
  }
}

void Jury::observe(const Frame& frame) {
  for (std::size_t i = 0; i < checks_.size(); ++i) {
    blaming(checks_[i].source, [&] { expectations_[i]->observe(frame); });
  }
}

bool Jury::has_ended() const {
  return !expectations_.empty() && std::ranges::all_of(expectations_, &Expectation::has_ended);
}

std::vector<Outcome> Jury::conclude(const Frame& last) {
  std::vector<Outcome> outcomes;
  for (std::size_t i = 0; i < checks_.size(); ++i) {
    const Check& check = checks_[i];
    Verdict verdict = blaming(check.source, [&] { return expectations_[i]->conclude(last); });
    if (check.reported_when_held || !verdict.passed) {
      outcomes.push_back({check.kind, check.source, std::move(verdict)});
    }
  }
  return outcomes;
}

}  // namespace roadtest
