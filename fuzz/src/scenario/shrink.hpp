#pragma once

#include "roadtest/fuzz/scenario_fuzzer.hpp"
#include "scenario/space.hpp"

namespace roadtest::fuzz {

/// What the search and the shrinker work on.
struct Subject {
  const ScenarioTemplate& scenario;
  SearchSpace parts;
  Space space;
  BatchRunner evaluate;
};

/// The simplest case that it can find which fails the same expectation as `result`, that of `point`.
/// `control` is a point that passes, if one is known.
Finding shrink(const Subject& subject, const Point& point, const CaseResult& result, const Outcome& failure,
               const std::optional<Point>& control);

}  // namespace roadtest::fuzz
