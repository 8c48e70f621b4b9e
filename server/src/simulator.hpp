#pragma once

#include <chrono>
#include <map>
#include <memory>
#include <optional>
#include <set>
#include <string>

#include "episode_store.hpp"
#include "map_store.hpp"
#include "messages.hpp"
#include "roadtest/carla/episode.hpp"
#include "roadtest/carla/recorder.hpp"
#include "roadtest/runner/run.hpp"
#include "streams.hpp"

namespace roadtest::server {

/// A Traffic Manager runs in a client. The server only tells other clients where.
struct TrafficManager {
  ClientId owner{};
  std::string address;
};

/// All of a server but its sockets: the episodes one after another, their clock, and their streams.
class Simulator {
 public:
  Simulator(ServerOptions options, TownCache& towns, std::uint16_t streaming_port);

  const ServerOptions& options() const { return options_; }
  carla::Episode& episode() { return current_->episode; }
  /// A client that has just loaded a map is told the last episode's id. Its Traffic Manager takes the new map
  /// only if a state then has another.
  std::uint64_t episode_id_for(ClientId client) const;
  /// The number of the last state that was sent. It goes on rising from episode to episode.
  std::uint64_t frame() const { return frame_; }
  MapStore& maps() { return maps_; }
  Streams& streams() { return streams_; }
  carla::RayQueries& rays();
  /// By port.
  std::map<std::uint16_t, TrafficManager>& traffic_managers() { return traffic_managers_; }
  bool has_traffic_manager(ClientId client) const;

  const Settings& settings() const { return settings_; }
  /// A world that nobody has changed goes back to time 0 when it becomes synchronous. So how long it ran by
  /// itself has no effect on what follows.
  void apply_settings(const Settings& settings);
  /// Call it for any change that a return to time 0 would undo, but the weather's and the spectator's.
  void mark_changed() { current_->is_changed = true; }
  /// CARLA's client replaces its subscription as this returns, and corrupts its memory if it is handling a
  /// state just then. So it gets none until `open_state_stream` or `resume_states`.
  void load(const std::string& map, bool reset_settings, ClientId loader);
  /// Throws InputError if the episode cannot go on.
  void tick();
  /// Call it once for each step of real time. It ticks an asynchronous world.
  void follow_clock();

  carla::Id spawn(const carla::Description& description, const Mount& at, carla::Id parent,
                  carla::Attachment attachment);
  bool destroy(carla::Id id);
  /// The actor as RPCs and events carry it.
  Encoded describe(const carla::Actor& actor) const;
  /// The client's number for a type of attribute.
  int number_of(AttributeType type) const;

  /// Gives a client a stream of the episode's states, in place of any that it had.
  StreamId open_state_stream(ClientId client);
  bool has_just_loaded(ClientId client) const;
  bool is_state_stream(StreamId stream) const;
  /// Sends states again to a client that has loaded a map, and has kept its old stream.
  void resume_states(ClientId client);
  Binary token_of(StreamId stream) const { return stream_token(stream, streaming_port_); }
  void subscribe(StreamId stream, Subscriber& subscriber);
  /// Drops what a client leaves behind when its connection closes, but for its actors.
  void forget(ClientId client);

  /// The path of a recording that a client names. Throws InputError unless it is in the recorder's folder.
  std::filesystem::path recording_path(const std::string& name) const;
  /// Returns the recording's path.
  std::string start_recorder(const std::string& name, bool additional_data);
  void stop_recorder();

  /// Passes a message on to the options' `warn`, unless it has done so before.
  void warn(const std::string& message);
  /// Makes the episode fail, because the client believes that this call was carried out.
  void report_failure(const std::string& call, const std::string& reason);
  /// Ends the last episode.
  std::vector<StoredEpisode> finish();

 private:
  /// What ends with an episode.
  struct Current {
    Current(Scenario scenario, carla::FirstIds ids)
        : run(std::move(scenario)), episode(run.actors(), carla::Episode::Client::script, ids) {}

    Run run;
    carla::Episode episode;
    bool is_changed = false;
    std::map<carla::Id, StreamId> sensor_streams;
    std::optional<carla::RayQueries> rays;
    std::set<std::string> failed_calls;
    bool has_unwritten_failure = false;
  };

  struct StateStream {
    StreamId id{};
    bool is_paused = false;
  };

  void prepare_navigation();
  void report_if_left_aside(const carla::Actor& actor);
  void announce_episode();
  void start_run();
  void finish_run();
  void rewind();
  void publish_sensors();
  void publish_collisions(const carla::Actor& sensor);
  void publish_reading(const carla::Actor& sensor, const Reading& reading);
  void publish_state(bool map_has_changed);
  Message state(bool map_has_changed) const;

  ServerOptions options_;
  TownCache& towns_;
  std::uint16_t streaming_port_;
  MapStore maps_;
  Streams streams_;
  std::map<ClientId, StateStream> state_streams_;
  EpisodeStore store_;
  Settings settings_;
  std::uint64_t episode_id_ = 1;
  carla::FirstIds first_ids_;
  ClientId last_loader_{};
  /// The other clients learn of a new episode once its loader has subscribed, or else at this time. They may
  /// be in the loader's process, whose Traffic Managers they then reset.
  std::optional<std::chrono::steady_clock::time_point> announce_at_;
  std::uint64_t frame_ = 1;
  std::unique_ptr<Current> current_;
  std::optional<carla::Recorder> recorder_;
  std::map<std::uint16_t, TrafficManager> traffic_managers_;
  std::set<std::string> warnings_;
};

}  // namespace roadtest::server
