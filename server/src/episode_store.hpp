#pragma once

#include <filesystem>
#include <memory>
#include <string>
#include <vector>

#include "roadtest/server/server.hpp"
#include "roadtest/trace/trace.hpp"

namespace roadtest::server {

/// Writes a trace of each episode into a folder, and keeps those in which there was an actor.
class EpisodeStore {
 public:
  /// With an empty path, it stores nothing. Throws InputError if the folder cannot be written, or if a trace
  /// would replace a file that is not an earlier episode's.
  explicit EpisodeStore(std::filesystem::path folder);

  /// Starts an episode, after `finish` for the last. `opendrive` is the text of a town that has no label.
  void start(std::shared_ptr<const Town> town, std::shared_ptr<const std::string> opendrive);
  void write(const Frame& frame);
  /// True once a Frame of this episode has had an actor.
  bool has_actor() const { return has_actor_; }
  /// Marks the episode as one whose Frames do not tell all that happened.
  void fail(const std::string& reason);
  void finish();

  const std::vector<StoredEpisode>& episodes() const { return episodes_; }

 private:
  template <class Work>
  void attempt(const Work& work);

  std::filesystem::path folder_;
  std::vector<StoredEpisode> episodes_;
  StoredEpisode current_;
  std::shared_ptr<const std::string> opendrive_;
  std::unique_ptr<TraceWriter> writer_;
  bool has_actor_ = false;
};

}  // namespace roadtest::server
