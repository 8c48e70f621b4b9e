#pragma once

#include <vector>

#include "recorder_file.hpp"

namespace roadtest::recorder {

/// What has to be known of a whole recording before its first Frame can be made.
struct Survey {
  RecordingFacts facts;
  bool controls = false;
  std::vector<Diagnostic> warnings;
};

/// Reads the file through, and rewinds it. Throws InputError on damage, and when no frame is whole.
Survey survey(File& file);

}  // namespace roadtest::recorder
