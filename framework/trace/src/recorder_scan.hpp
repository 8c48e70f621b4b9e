#pragma once

#include <vector>

#include "recorder_file.hpp"

namespace roadtest::recorder {

/// The results of a first pass over a whole recording, which are needed to build its first Frame.
struct ScanResult {
  RecordingFacts facts;
  bool controls = false;
  std::vector<Diagnostic> warnings;
};

/// Reads the whole file, and rewinds it. Throws InputError if the file is corrupt or has no complete frame.
ScanResult scan(File& file);

}  // namespace roadtest::recorder
