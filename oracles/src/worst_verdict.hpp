#pragma once

#include <optional>
#include <utility>

#include "actor_selection.hpp"
#include "roadtest/geometry/units.hpp"

namespace roadtest {

/// The worst of `verdict_on(actor)` over a selection that is not empty. With `all`, an actor that could not
/// be tested counts only if none could.
template <class Judge>
Verdict worst_verdict(const ActorSelection& selection, Judge verdict_on) {
  const auto rank = [&](const Verdict& verdict) {
    const int untested_rank = selection.is_all() ? 3 : 1;
    const int tested_rank = verdict.passed ? 2 : 0;
    return std::pair(verdict.untested ? untested_rank : tested_rank, verdict.margin.value_or(-infinity));
  };
  std::optional<Verdict> worst;
  for (const ActorId actor : selection.ids()) {
    Verdict verdict = verdict_on(actor);
    if (!worst || rank(verdict) < rank(*worst)) worst = std::move(verdict);
  }
  return *worst;
}

}  // namespace roadtest
