#pragma once

#include <filesystem>
#include <memory>

#include "roadtest/trace/trace.hpp"

namespace roadtest::render {

/// Frames kept on disk to be read again. The file has no name, so it vanishes however the process ends.
class TemporaryTrace {
 public:
  /// Throws InputError if the temporary folder cannot be written.
  TemporaryTrace();
  ~TemporaryTrace();
  TemporaryTrace(const TemporaryTrace&) = delete;
  TemporaryTrace& operator=(const TemporaryTrace&) = delete;

  void write(const Frame& frame);
  /// A reader at the first Frame. No `write` may follow.
  std::unique_ptr<TraceReader> open();

 private:
  std::filesystem::path path() const;

  int descriptor_;
  std::unique_ptr<TraceWriter> writer_;
};

}  // namespace roadtest::render
