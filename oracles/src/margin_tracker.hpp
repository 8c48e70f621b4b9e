#pragma once

#include <algorithm>
#include <optional>
#include <string>
#include <utility>

#include "roadtest/geometry/units.hpp"
#include "verdicts.hpp"

namespace roadtest {

/// The first failure and the least margin of a rule that must hold throughout a run.
class MarginTracker {
 public:
  void record_margin(double margin) { margin_ = std::min(margin_, margin); }
  double least_margin() const { return margin_; }

  bool has_failed() const { return failure_.has_value(); }
  void fail(Moment moment, std::string message) { failure_ = failed(std::move(moment), std::move(message)); }

  Verdict verdict(std::string if_passed) const {
    if (failure_) return failed(*failure_->moment, failure_->message, margin_);
    return passed(std::move(if_passed), margin_);
  }

 private:
  double margin_ = infinity;
  std::optional<Verdict> failure_;
};

}  // namespace roadtest
