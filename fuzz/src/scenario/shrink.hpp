#pragma once

#include "roadtest/fuzz/scenario_fuzzer.hpp"
#include "scenario/classifier.hpp"
#include "scenario/space.hpp"

namespace roadtest::fuzz {

/// The scenario, its parameter space and the batch runner, shared by the search and the shrinker.
struct SearchContext {
  const ScenarioTemplate& scenario;
  SearchSpace parts;
  Space space;
  BatchRunner evaluate;
};

/// Shrinks `point`, whose run gave `result`, to the simplest case found that fails the same expectation as
/// `failure`.
Finding shrink(const SearchContext& context, const Point& point, const CaseResult& result,
               const Outcome& failure, Classifier& classifier);

}  // namespace roadtest::fuzz
