#include "roadtest/carla/recorder.hpp"

#include <algorithm>
#include <array>
#include <map>
#include <optional>

#include "placement.hpp"
#include "recorder_packets.hpp"
#include "roadtest/base/files.hpp"
#include "roadtest/carla/episode.hpp"
#include "roadtest/geometry/units.hpp"

namespace roadtest::carla {
namespace recording {
namespace {

/// The other party of a collision with one of the map's objects.
constexpr Id map_object = 0xFFFF'FFFF;
/// A light that governs no lane is no actor. It is recorded under this id plus its signal's index.
constexpr Id first_laneless_light = 0x7000'0000;

/// One frame's lists.
struct FrameLists {
  RecordList added{PacketId::added};
  RecordList removed{PacketId::removed};
  RecordList collisions{PacketId::collisions};
  RecordList parents{PacketId::parents};
  RecordList poses{PacketId::poses};
  RecordList lights{PacketId::lights};
  RecordList vehicle_controls{PacketId::controls};
  RecordList walker_controls{PacketId::walker_controls};
  RecordList vehicle_lamps{PacketId::vehicle_lamps};
  RecordList velocities{PacketId::velocities};
  RecordList boxes{PacketId::extents};
  RecordList trigger_boxes{PacketId::trigger_boxes};
  RecordList physics{PacketId::physics};
  RecordList light_times{PacketId::timings};

  /// In the order that ScenarioRunner's metrics parser needs of the file's description.
  void flush(std::ostream& out) {
    for (RecordList* list :
         {&added, &removed, &collisions, &parents, &poses, &lights, &vehicle_controls, &walker_controls,
          &vehicle_lamps, &velocities, &boxes, &trigger_boxes, &physics, &light_times})
      list->flush(out);
  }
};

/// What the file has said of a living actor.
struct KnownActor {
  std::uint64_t last_frame = 0;
  std::optional<std::string> physics_changes;
  std::optional<std::array<double, 3>> light_times;
};

/// Bytes that differ whenever the client or a friction trigger has changed a vehicle's physics.
std::string physics_changes(const Body& vehicle) {
  std::string bytes;
  if (vehicle.physics) append_physics(bytes, *vehicle.physics);
  if (vehicle.trigger_friction) append_floats(bytes, *vehicle.trigger_friction);
  return bytes;
}

/// A height at which a recording's reader takes an actor for absent: over 40 m below the origin and all
/// signals.
double absent_height(const Map& map) {
  constexpr double depth = 50;
  double lowest = 0;
  for (const Signal& signal : map.signals()) lowest = std::min(lowest, signal.pose.position.z);
  return lowest - depth;
}

bool is_hero(const Actor* actor) {
  return actor != nullptr && actor->description.value_of("role_name") == "hero";
}

/// A reader judges no light unless the recording has all of the map's.
std::vector<SignPost> laneless_lights(const Town& town) {
  const std::vector<SignPost>& posts = town.derived<SignPosts>().all;
  std::vector<SignPost> lights;
  for (std::size_t i = 0; i < town.map().signals().size(); ++i) {
    const auto id = id_at<SignalId>(i);
    const Signal& signal = town.map().signal(id);
    if (signal.kind != SignalKind::light || std::ranges::binary_search(posts, id, {}, &SignPost::signal))
      continue;
    const Vec3 position = signal.pose.position;
    lights.push_back(
        {.signal = id, .type_id = "traffic.traffic_light", .mount = {position}, .trigger_centre = position});
  }
  return lights;
}

}  // namespace
}  // namespace recording

class Recorder::Writer {
 public:
  Writer(const std::filesystem::path& file, const std::string& map_name, bool additional_data)
      : file_(file), additional_data_(additional_data) {
    recording::write_header(file_.stream(), map_name);
  }

  void write(const Episode& episode) {
    const Frame& frame = episode.world().frame();
    if (number_ == 0) {
      start_time_ = frame.time;
      absent_height_ = recording::absent_height(episode.town().map());
      laneless_lights_ = recording::laneless_lights(episode.town());
    } else {
      if (frame.tick == tick_) return;
      flush_frame(frame.time - time_);
    }
    ++number_;
    tick_ = frame.tick;
    time_ = frame.time;

    episode.for_each_actor([&](const Actor& actor) { record(episode, actor); });
    for (const SignPost& light : laneless_lights_) {
      record(episode, {.id = recording::first_laneless_light + static_cast<Id>(light.signal),
                       .description = {light.type_id},
                       .mount = light.mount,
                       .part = Sign{.post = &light, .is_light = true}});
    }
    record_removals();
    record_collisions(episode);
  }

  void finish() {
    constexpr double no_next_frame = -1;
    if (number_ > 0) flush_frame(no_next_frame);
    file_.commit();
  }

 private:
  /// A frame starts with the time to the next one, so it is written only once that is known.
  void flush_frame(double duration) {
    recording::write_frame_start(file_.stream(), number_, duration, time_ - start_time_);
    lists_.flush(file_.stream());
    recording::write_frame_end(file_.stream());
  }

  /// A body is recorded as the expectations saw it: at the Frame's height even just after `set_transform`,
  /// and far under the map if it is parked there at all. A reader leaves flat props out by their size.
  Mount recorded_transform(const Episode& episode, const Actor& actor) const {
    Mount transform = episode.kinematics(actor).transform;
    const Body* body = actor.body();
    if (body == nullptr) return transform;
    if (!body->is_set_aside) {
      transform.position = episode.world().frame().state(body->actor).pose.position;
    } else if (actor.half_size.z >= half_height_of_flat_prop) {
      transform.position.z = std::min(transform.position.z, absent_height_);
    }
    return transform;
  }

  void record(const Episode& episode, const Actor& actor) {
    const Mount transform = recorded_transform(episode, actor);
    const auto [entry, is_new] = known_.try_emplace(actor.id);
    recording::KnownActor& known = entry->second;
    known.last_frame = number_;
    if (is_new) record_addition(actor, transform);
    if (const Sign* sign = actor.sign()) {
      if (sign->is_light) record_light(actor.id, episode.status_of_light(*sign), known);
      return;
    }
    recording::append_transform(lists_.poses.add(actor.id), transform);
    if (actor.body() != nullptr) record_motion(episode, actor);
    if (actor.is(ActorKind::vehicle)) record_vehicle(episode, actor, known);
  }

  void record_addition(const Actor& actor, const Mount& transform) {
    recording::append_actor(lists_.added.add(actor.id), actor, transform);
    if (known_.contains(actor.parent)) append_numbers(lists_.parents.add(actor.id), actor.parent);
    if (actor.body() != nullptr)
      recording::append_box(lists_.boxes.add(actor.id), actor.box_centre, actor.half_size);
    if (const Sign* sign = actor.sign(); sign != nullptr && additional_data_)
      recording::append_box(lists_.trigger_boxes.add(actor.id), sign->post->trigger_centre, actor.half_size);
  }

  void record_light(Id id, const LightStatus& status, recording::KnownActor& known) {
    append_numbers(lists_.lights.add(id), status.is_frozen, static_cast<float>(status.elapsed), status.state);
    const std::array times{status.times.green, status.times.yellow, status.times.red};
    if (additional_data_ && std::exchange(known.light_times, times) != times)
      recording::append_floats(lists_.light_times.add(id), times[0], times[1], times[2]);
  }

  void record_motion(const Episode& episode, const Actor& body) {
    const Kinematics motion = episode.kinematics(body);
    if (body.is(ActorKind::walker)) {
      recording::append_floats(lists_.walker_controls.add(body.id),
                               length(motion.velocity) * recording::centimetres_per_metre);
    }
    if (!additional_data_) return;
    std::string& out = lists_.velocities.add(body.id);
    recording::append_vector(out, motion.velocity);
    recording::append_vector(out, {0, 0, to_degrees(motion.yaw_rate)});
  }

  void record_vehicle(const Episode& episode, const Actor& vehicle, recording::KnownActor& known) {
    const ActorState& state = episode.world().frame().state(vehicle.body()->actor);
    std::string& out = lists_.vehicle_controls.add(vehicle.id);
    recording::append_floats(out, state.control.steer, state.control.throttle, state.control.brake);
    append_numbers(out, state.control.hand_brake, std::int32_t{state.gear});
    append_numbers(lists_.vehicle_lamps.add(vehicle.id), episode.light_flags(vehicle.id));

    if (!additional_data_) return;
    std::string changes = recording::physics_changes(*vehicle.body());
    if (changes == known.physics_changes) return;
    known.physics_changes = std::move(changes);
    recording::append_physics(lists_.physics.add(vehicle.id), episode.physics_control(vehicle.id));
  }

  void record_removals() {
    for (auto entry = known_.begin(); entry != known_.end();) {
      if (entry->second.last_frame == number_) {
        ++entry;
      } else {
        lists_.removed.add(entry->first);
        entry = known_.erase(entry);
      }
    }
  }

  /// A hero comes first in its record, where CARLA has the actor whose sensor reported the collision.
  void record_collisions(const Episode& episode) {
    const auto is_hero = [&](Id id) { return recording::is_hero(episode.find(id)); };
    for (const Event& event : episode.world().frame().events) {
      const auto* collision = std::get_if<Collision>(&event.what);
      if (collision == nullptr) continue;
      Id first = episode.id_of(*event.actor);
      Id second = collision->other ? episode.id_of(*collision->other) : recording::map_object;
      if (is_hero(second) && !is_hero(first)) std::swap(first, second);
      append_numbers(lists_.collisions.add(collision_count_++), first, second, is_hero(first),
                     is_hero(second));
    }
  }

  OutputFile file_;
  bool additional_data_;
  std::vector<SignPost> laneless_lights_;
  std::map<Id, recording::KnownActor> known_;
  std::uint32_t collision_count_ = 0;
  double start_time_ = 0;
  double absent_height_ = 0;

  // The frame that is not yet in the file.
  std::uint64_t number_ = 0;
  std::int64_t tick_ = 0;
  double time_ = 0;
  recording::FrameLists lists_;
};

Recorder::Recorder(const std::filesystem::path& file, const std::string& map_name, bool additional_data)
    : writer_(std::make_unique<Writer>(file, map_name, additional_data)) {}
Recorder::Recorder(Recorder&& other) noexcept = default;
Recorder& Recorder::operator=(Recorder&& other) noexcept = default;
Recorder::~Recorder() = default;

void Recorder::write(const Episode& episode) { writer_->write(episode); }

void Recorder::finish() { writer_->finish(); }

}  // namespace roadtest::carla
