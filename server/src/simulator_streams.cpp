// What the Simulator sends to whom on the streaming port.

#include <algorithm>

#include "simulator.hpp"

namespace roadtest::server {
namespace {

bool is_camera(const carla::Actor& actor) { return actor.description.id.starts_with("sensor.camera."); }

}  // namespace

Message Simulator::state(bool map_has_changed) const {
  return episode_state(current_->episode, episode_id_, {frame_, current_->run.frame().time}, options_.version,
                       map_has_changed);
}

void Simulator::publish_state(bool map_has_changed) {
  if (state_streams_.empty()) return;
  const Message message = state(map_has_changed);
  for (const auto& [client, stream] : state_streams_) {
    if (!stream.is_paused) streams_.publish(stream.id, message);
  }
}

StreamId Simulator::open_state_stream(ClientId client) {
  StateStream& stream = state_streams_[client];
  streams_.close(stream.id);
  stream = {streams_.open()};
  return stream.id;
}

bool Simulator::has_just_loaded(ClientId client) const {
  const auto own = state_streams_.find(client);
  return own != state_streams_.end() && own->second.is_paused;
}

std::uint64_t Simulator::episode_id_for(ClientId client) const {
  return has_just_loaded(client) ? episode_id_ - 1 : episode_id_;
}

bool Simulator::is_state_stream(StreamId stream) const {
  return std::ranges::any_of(state_streams_, [&](const auto& entry) { return entry.second.id == stream; });
}

void Simulator::resume_states(ClientId client) {
  const auto own = state_streams_.find(client);
  if (own == state_streams_.end()) return;
  if (client == last_loader_) announce_episode();
  if (std::exchange(own->second.is_paused, false)) streams_.publish(own->second.id, state(true));
}

void Simulator::subscribe(StreamId stream, Subscriber& subscriber) {
  streams_.subscribe(stream, subscriber);
  // A client that joins a synchronous world would otherwise see no actor, or an old map, until the next tick.
  if (is_state_stream(stream)) subscriber.send(state(true));
}

bool Simulator::has_traffic_manager(ClientId client) const {
  return std::ranges::any_of(traffic_managers_,
                             [&](const auto& entry) { return entry.second.owner == client; });
}

void Simulator::forget(ClientId client) {
  streams_.forget(client);
  if (const auto own = state_streams_.extract(client)) streams_.close(own.mapped().id);
  std::erase_if(traffic_managers_, [&](const auto& entry) { return entry.second.owner == client; });
}

void Simulator::publish_sensors() {
  std::vector<carla::Id> listened_to;
  for (const auto& [id, stream] : current_->sensor_streams) {
    if (!streams_.has_listener(stream)) continue;
    const carla::Actor& sensor = episode().actor(id);
    if (sensor.description.id == carla::collision_sensor) {
      publish_collisions(sensor);
    } else if (settings_.no_rendering_mode && is_camera(sensor)) {
      warn("cameras give no images while no_rendering_mode is set");
    } else {
      listened_to.push_back(id);
    }
  }
  if (listened_to.empty()) return;
  const std::vector<std::optional<Reading>> readings = episode().read(listened_to);
  for (std::size_t i = 0; i < readings.size(); ++i) {
    if (const std::optional<Reading>& reading = readings[i])
      publish_reading(episode().actor(listened_to[i]), *reading);
  }
}

void Simulator::publish_collisions(const carla::Actor& sensor) {
  for (const auto& [other, impulse] : episode().collisions(sensor)) {
    const Stamp stamp{frame_, current_->run.frame().time, episode().kinematics(sensor).transform};
    const Encoded hit = describe(other != 0 ? *episode().find(other) : carla::scenery_actor(Tag::none));
    streams_.publish(current_->sensor_streams.at(sensor.id),
                     collision_message(stamp, describe(*episode().find(sensor.parent)), hit, impulse));
  }
}

void Simulator::publish_reading(const carla::Actor& sensor, const Reading& reading) {
  const Stamp stamp{frame_, reading.time, mount_of(reading.transform)};
  const StreamId stream = current_->sensor_streams.at(sensor.id);
  if (const auto* hit = std::get_if<ObstacleHit>(&reading.data)) {
    const Encoded other =
        describe(hit->other ? *episode().find(episode().id_of(*hit->other)) : carla::scenery_actor(hit->tag));
    streams_.publish(stream, obstacle_message(stamp, describe(sensor), other, hit->distance));
  } else if (const auto key = std::get<carla::Sensor>(sensor.part).key) {
    streams_.publish(stream,
                     reading_message(stamp, episode().sensors().sensors().at(*key).attached.spec, reading));
  }
}

}  // namespace roadtest::server
