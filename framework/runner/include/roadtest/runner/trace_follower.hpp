#pragma once

#include <filesystem>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "roadtest/base/diagnostic.hpp"
#include "roadtest/world/world.hpp"

namespace roadtest {

struct ReplayOptions {
  std::filesystem::path file;       ///< A stored trace, a CARLA recording or a CSV log.
  std::vector<std::string> except;  ///< The names or roles of recorded actors to leave out.
  std::optional<double> from;       ///< The file's time at the start of the run; by default its first.
};

/// Moves actors and lights in a World as a file has them. They react to nothing. After the file's end those
/// that stood there stay, the others are gone, and the lights stay as they are.
class TraceFollower {
 public:
  /// The map must outlive it. Throws InputError for a file that cannot be read, a name in `except` that is
  /// not in it, and a `from` outside it.
  TraceFollower(const ReplayOptions& options, const Map& map);
  TraceFollower(TraceFollower&& other) noexcept;
  TraceFollower& operator=(TraceFollower&& other) noexcept;
  ~TraceFollower();

  /// Everyone whom it will bring into the world, under their recorded names and roles.
  std::span<const ActorInfo> actor_info() const;
  std::span<const Diagnostic> warnings() const;

  /// Call it once before Frame 0 is shown, after the scenario's own actors have been spawned.
  void start(World& world);
  /// Call it before each `World::tick`.
  void step(World& world);

 private:
  class Playback;
  std::unique_ptr<Playback> playback_;
};

}  // namespace roadtest
