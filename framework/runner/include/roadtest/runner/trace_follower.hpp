#pragma once

#include <filesystem>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "roadtest/base/diagnostic.hpp"
#include "roadtest/base/value_ptr.hpp"
#include "roadtest/world/world.hpp"

namespace roadtest {

struct ReplayOptions {
  std::filesystem::path file;       ///< A stored trace, a CARLA recording or a CSV log.
  std::vector<std::string> except;  ///< The names or roles of recorded actors to leave out.
  std::optional<double> from;  ///< The file's time at the start of the run; by default the first Frame's.
};

/// Replays a file's actors and lights in a World. Replayed actors react to nothing. After the file's end,
/// actors at rest stay, moving actors are removed, and the lights keep their last state.
class TraceFollower {
 public:
  /// The map must outlive the follower and its copies. Throws InputError for a file that cannot be read, a
  /// name in `except` that is not in the file, and a `from` outside the file's times.
  TraceFollower(const ReplayOptions& options, const Map& map);
  /// A copy opens the file again. Throws InputError if the file is gone or has changed.
  TraceFollower(const TraceFollower& other);
  TraceFollower& operator=(const TraceFollower& other);
  TraceFollower(TraceFollower&& other) noexcept;
  TraceFollower& operator=(TraceFollower&& other) noexcept;
  ~TraceFollower();

  /// The actors that the replay will add to the world, with their recorded names and roles.
  std::span<const ActorInfo> actor_info() const;
  std::span<const Diagnostic> warnings() const;

  /// Adds the actors of Frame 0. Call once, after the scenario's own actors have been spawned.
  void start(World& world);
  /// Moves the actors to their next poses. Call before each `World::tick`.
  void step(World& world);

 private:
  class Playback;
  ValuePtr<Playback> playback_;
};

}  // namespace roadtest
