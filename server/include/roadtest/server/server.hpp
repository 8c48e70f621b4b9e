#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "roadtest/runner/town_cache.hpp"

/// CARLA's wire protocol, over the episodes of the `carla` folder.
namespace roadtest::server {

/// The client's version. Both send the same bytes until it is too late, so the server must be told.
enum class CarlaVersion : std::uint8_t { v0_9_15, v0_9_16 };

std::string_view name(CarlaVersion version);

struct ServerOptions {
  std::shared_ptr<const Town> town;  ///< The first episode's, from the server's TownCache.
  std::string map_name;              ///< As clients are told it.
  std::string host = "127.0.0.1";
  /// Sensors stream on the next port. With 0, the system chooses both.
  std::uint16_t port = 2000;
  CarlaVersion version = CarlaVersion::v0_9_16;
  std::filesystem::path trace_folder{};     ///< If given, each episode's Frames are stored here.
  std::filesystem::path recorder_folder{};  ///< The only place for CARLA's recorder; if empty, there is none.
  /// Told what a client cannot be: each warning once, and the errors of calls that nobody waits for.
  std::function<void(const std::string&)> warn = [](const std::string& /*message*/) {};
};

/// An episode in which a client spawned a vehicle, a walker or a prop.
struct StoredEpisode {
  std::string name;  ///< `episode 1`, and so on.
  std::filesystem::path trace;
  std::shared_ptr<const Town> town;
  std::optional<std::string> error{};  ///< Why the trace ends before the episode did.
};

/// Answers any number of CARLA's clients, on one thread.
class Server {
 public:
  /// Starts to listen. Throws InputError if it cannot. `towns` must outlive the server, and has the only maps
  /// that a client may load by name.
  Server(ServerOptions options, TownCache& towns);
  ~Server();
  Server(const Server&) = delete;
  Server& operator=(const Server&) = delete;

  std::uint16_t port() const;

  /// Serves until `stop` returns true, which it asks many times a second. Returns the episodes that were
  /// stored in the `trace_folder`. Call it once.
  std::vector<StoredEpisode> run(const std::function<bool()>& stop);

 private:
  class Listener;

  std::unique_ptr<Listener> listener_;
};

}  // namespace roadtest::server
