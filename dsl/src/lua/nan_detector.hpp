#pragma once

#include <cfenv>

namespace roadtest::dsl {

/// Finds NaN inside Lua code without changing that code, through the "invalid operation" flag of IEEE 754.
/// Arithmetic that makes NaN out of numbers raises the flag, and so does `<` or `>` with NaN. Reading the
/// flag stalls the processor, so the detector is on only for code that can make NaN.
class NanDetector {
 public:
  void reset(bool on) {
    on_ = on;
    clear();
  }
  bool has_detected() const { return on_ && std::fetestexcept(FE_INVALID) != 0; }

  /// Hides from the detector what the C++ code in its scope computes.
  class Pause {
   public:
    explicit Pause(const NanDetector& detector)
        : detector_(detector), had_detected_(detector.has_detected()) {}
    Pause(const Pause&) = delete;
    Pause& operator=(const Pause&) = delete;
    ~Pause() {
      if (!had_detected_) detector_.clear();
    }

   private:
    const NanDetector& detector_;
    bool had_detected_;
  };

 private:
  void clear() const {
    if (has_detected()) std::feclearexcept(FE_INVALID);  // Testing is cheaper than clearing.
  }

  bool on_ = false;
};

}  // namespace roadtest::dsl
