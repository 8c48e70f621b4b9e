#pragma once

#include <string>
#include <vector>

#include <gmock/gmock.h>

#include "roadtest/trace/recording.hpp"
#include "support/files.hpp"

namespace roadtest::test {

inline std::vector<Frame> frames_of(TraceReader& reader) {
  std::vector<Frame> frames;
  while (const Frame* frame = reader.next()) frames.push_back(*frame);
  return frames;
}

/// Reads files that a test gives as bytes.
class Reading : public testing::Test {
 protected:
  std::unique_ptr<TraceReader> open(std::string_view bytes) const {
    return open_trace(folder.write("file", bytes));
  }
  std::vector<Frame> read(std::string_view bytes) const { return frames_of(*open(bytes)); }

  /// The error message for a file with these bytes. Empty if the whole file can be read.
  std::string refusal(std::string_view bytes) const {
    try {
      read(bytes);
      return "";
    } catch (const InputError& error) {
      return to_string(error.diagnostic());
    }
  }

  TempDir folder;
};

}  // namespace roadtest::test
