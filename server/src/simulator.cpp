#include "simulator.hpp"

#include <chrono>
#include <thread>

#include <fmt/core.h>

#include "roadtest/carla/maps.hpp"

namespace roadtest::server {
namespace {

/// The step of a world with no `fixed_delta_seconds`. CARLA's would vary with the machine's load.
constexpr double default_step = 0.05;
constexpr double shortest_step = 0.001;

}  // namespace

std::string_view name(CarlaVersion version) { return version == CarlaVersion::v0_9_15 ? "0.9.15" : "0.9.16"; }

Simulator::Simulator(ServerOptions options, TownCache& towns, std::uint16_t streaming_port)
    : options_(std::move(options)),
      towns_(towns),
      streaming_port_(streaming_port),
      maps_(towns, {options_.map_name, options_.town}),
      store_(options_.trace_folder) {
  prepare_navigation();
  start_run();
}

// Episodes and their clock.

void Simulator::start_run() {
  const ServedMap& map = maps_.current();
  Scenario scenario = carla::empty_scenario(map.town);
  scenario.step = settings_.fixed_delta_seconds.value_or(default_step);
  current_ = std::make_unique<Current>(std::move(scenario), first_ids_);
  if (options_.version == CarlaVersion::v0_9_15) episode().set_projection(GeoProjection::carla_0_9_15);
  episode().observe();
  store_.start(map.town, map.sent_text);
  store_.write(current_->run.frame());
}

void Simulator::finish_run() {
  const auto attempt = [&](const auto& work) {
    try {
      work();
    } catch (const InputError& error) {
      warn(to_string(error.diagnostic()));
    }
  };
  if (!episode().bodies().empty() && !store_.has_actor())
    store_.fail("a client spawned actors, but never ticked");
  for (const carla::Actor& body : episode().bodies()) report_if_left_aside(body);
  if (current_->has_unwritten_failure) attempt([&] { tick(); });
  attempt([&] { stop_recorder(); });
  for (const auto& [sensor, stream] : current_->sensor_streams) streams_.close(stream);
  store_.finish();
}

void Simulator::load(const std::string& map, bool reset_settings, ClientId loader) {
  constexpr std::chrono::milliseconds time_to_handle_a_state{20};
  const auto earliest_reply = std::chrono::steady_clock::now() + time_to_handle_a_state;
  ServedMap found = maps_.find(map);
  for (const Diagnostic& warning : towns_.take_warnings()) warn(to_string(warning));
  if (const auto own = state_streams_.find(loader); own != state_streams_.end()) own->second.is_paused = true;
  finish_run();
  maps_.select(std::move(found));
  prepare_navigation();
  if (reset_settings) settings_ = {};
  last_loader_ = loader;
  first_ids_ = episode().unused_ids();
  ++episode_id_;
  ++frame_;
  start_run();
  std::this_thread::sleep_until(earliest_reply);
  announce_at_ = std::chrono::steady_clock::now() + time_to_subscribe;
}

void Simulator::announce_episode() {
  if (std::exchange(announce_at_, std::nullopt)) publish_state(true);
}

void Simulator::follow_clock() {
  if (announce_at_ && std::chrono::steady_clock::now() < *announce_at_) return;
  announce_episode();
  if (!settings_.synchronous_mode) tick();
}

/// Every client fetches the mesh as it connects, when it may not be prepared to wait.
void Simulator::prepare_navigation() {
  try {
    maps_.navigation_file();
  } catch (const InputError& error) {
    warn("walkers' controllers will not work on this map: " + error.diagnostic().message);
  }
}

void Simulator::apply_settings(const Settings& settings) {
  const double step = settings.fixed_delta_seconds.value_or(default_step);
  if (step < shortest_step)
    throw InputError(fmt::format("fixed_delta_seconds must be at least {}, but is {}", shortest_step, step));
  episode().set_step(step);
  const bool was_synchronous = std::exchange(settings_, settings).synchronous_mode;
  if (settings.synchronous_mode && !was_synchronous && !current_->is_changed) rewind();
}

void Simulator::rewind() {
  announce_episode();
  const Weather weather = episode().weather();
  const Mount spectator = episode().actor(episode().spectator()).mount;
  finish_run();
  start_run();
  episode().set_weather(weather);
  episode().set_transform(episode().spectator(), spectator);
  ++frame_;
  publish_state(false);
}

void Simulator::tick() {
  announce_episode();
  try {
    episode().prepare_tick();
    current_->run.step();
    episode().observe();
  } catch (const InputError& error) {
    store_.fail(error.diagnostic().message);
    throw;
  }
  ++frame_;
  current_->has_unwritten_failure = false;
  store_.write(current_->run.frame());
  publish_sensors();
  publish_state(false);
  if (streams_.drop_laggards() > 0) warn("a client stopped reading a stream, and has lost its messages");
  if (recorder_) recorder_->write(episode());
}

std::vector<StoredEpisode> Simulator::finish() {
  finish_run();
  return store_.episodes();
}

// Actors.

carla::Id Simulator::spawn(const carla::Description& description, const Mount& at, carla::Id parent,
                           carla::Attachment attachment) {
  const carla::Id id = episode().spawn(description, at, parent, attachment);
  mark_changed();
  if (description.id == carla::collision_sensor ||
      std::holds_alternative<carla::Sensor>(episode().actor(id).part))
    current_->sensor_streams[id] = streams_.open();
  return id;
}

/// No expectation can fail for an actor that is in no Frame.
void Simulator::report_if_left_aside(const carla::Actor& actor) {
  if (!actor.is(ActorKind::vehicle) || !actor.body()->is_set_aside) return;
  const std::string& role = actor.description.attributes.at("role_name");
  if (role == "hero" || role == "ego" || role == "ego_vehicle")
    report_failure("set_actor_transform",
                   fmt::format("the {} was left under the map, where nothing can judge it", role));
}

bool Simulator::destroy(carla::Id id) {
  if (const carla::Actor* actor = episode().find(id)) report_if_left_aside(*actor);
  if (const auto stream = current_->sensor_streams.extract(id)) streams_.close(stream.mapped());
  return episode().destroy(id);
}

int Simulator::number_of(AttributeType type) const {
  return static_cast<int>(type) - (options_.version == CarlaVersion::v0_9_15 ? 1 : 0);
}

Encoded Simulator::describe(const carla::Actor& actor) const {
  const carla::Definition* definition = carla::find_definition(actor.description.id);
  WireDescription description{definition != nullptr ? definition->uid : 0, actor.description.id};
  for (const auto& [id, value] : actor.description.attributes)
    description.attributes.push_back({id, number_of(actor.description.type_of(id)), value});
  Binary tags;
  for (const Tag tag : actor.tags) tags.bytes += static_cast<char>(tag);
  const auto stream = current_->sensor_streams.find(actor.id);
  return encoded(
      std::tuple(actor.id, actor.parent, description,
                 WireBox{.location = actor.box_centre, .extent = actor.half_size, .actor = actor.id}, tags,
                 stream != current_->sensor_streams.end() ? token_of(stream->second) : Binary{}));
}

carla::RayQueries& Simulator::rays() {
  return current_->rays ? *current_->rays : current_->rays.emplace(episode().town());
}

// What clients are not told.

void Simulator::warn(const std::string& message) {
  constexpr std::size_t most_warnings = 200;
  if (warnings_.size() >= most_warnings || !warnings_.insert(message).second) return;
  options_.warn(message);
  if (warnings_.size() == most_warnings) options_.warn("further warnings are left out");
}

void Simulator::report_failure(const std::string& call, const std::string& reason) {
  if (!current_->failed_calls.insert(call).second) return;
  warn(fmt::format("{}: {}; the client is not told, and goes on", call, reason));
  episode().world().report({.what = ActionFailed{call, reason}});
  current_->has_unwritten_failure = true;
  mark_changed();
}

}  // namespace roadtest::server
