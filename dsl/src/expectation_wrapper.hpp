#pragma once

#include <algorithm>
#include <memory>
#include <span>
#include <string>
#include <utility>

#include "roadtest/base/value_ptr.hpp"
#include "roadtest/model/expectation.hpp"

namespace roadtest::dsl {

/// The base of an expectation that adds its own checks to another. It forwards every call to the other.
class ExpectationWrapper : public Expectation {
 public:
  explicit ExpectationWrapper(std::unique_ptr<Expectation> inner) : inner_(std::move(inner)) {}

  void observe(const FrameContext& now) override { inner_->observe(now); }
  bool has_ended() const final { return inner_->has_ended(); }
  bool judges_partial_runs() const final { return inner_->judges_partial_runs(); }
  Verdict conclude(const FrameContext& end) override { return inner_->conclude(end); }

 private:
  ValuePtr<Expectation> inner_;
};

/// True if one of the words is the actor's name or its role.
inline bool is_named_by(std::span<const std::string> words, const ActorInfo& actor) {
  return std::ranges::any_of(
      words, [&](const std::string& word) { return word == actor.name || word == actor.role; });
}

}  // namespace roadtest::dsl
