#pragma once

#include <filesystem>
#include <memory>
#include <string>

namespace roadtest::carla {

class Episode;

/// Writes an episode in the format of CARLA 0.9.15's recorder. Its memory grows only with the living actors.
///
/// So that a recording gets its run's verdicts, it holds more than CARLA's would: every body's box, and every
/// collision, whether or not a sensor reports it. It holds no wall-clock value, so its date is 0.
class Recorder {
 public:
  /// `additional_data` adds velocities, trigger boxes, vehicles' physics and lights' times. Throws InputError
  /// if the file cannot be written.
  Recorder(const std::filesystem::path& file, const std::string& map_name, bool additional_data);
  Recorder(Recorder&& other) noexcept;
  Recorder& operator=(Recorder&& other) noexcept;
  /// Leaves no file, unless `finish` was called.
  ~Recorder();

  /// Call it after each `Episode::observe`, always for the same episode. A second call in one tick does
  /// nothing.
  void write(const Episode& episode);
  /// Moves the file into place. Throws InputError if a write has failed. No call may follow.
  void finish();

 private:
  class Writer;
  std::unique_ptr<Writer> writer_;
};

}  // namespace roadtest::carla
