#include "roadtest/carla/sensor_set.hpp"

#include <algorithm>

#include <fmt/core.h>

#include "roadtest/base/diagnostic.hpp"

namespace roadtest::carla {
namespace {

bool is_rgb_camera(const SensorSpec& spec) {
  const auto* camera = std::get_if<CameraOptions>(&spec.options);
  return camera != nullptr && camera->kind == CameraKind::rgb;
}

}  // namespace

SensorSet::SensorSet(const SensorSet& other)
    : town_(other.town_), state_([&] {
        const std::scoped_lock lock(other.mutex_);
        return other.state_;
      }()) {}

// The client's changes, which take effect as events.

SensorSet::Key SensorSet::spawn(World& world, SensorAttached sensor, Parent parent) {
  const std::scoped_lock lock(mutex_);
  std::vector<SensorSpec> together = specs_on(world, parent);
  const std::string wanted = sensor.spec.name;
  for (int number = 2; std::ranges::count(together, sensor.spec.name, &SensorSpec::name) > 0; ++number)
    sensor.spec.name = fmt::format("{}_{}", wanted, number);
  together.push_back(sensor.spec);
  validate(together, sensor.step);

  state_.destroyed.erase({parent, sensor.spec.name});
  report(world, {parent, sensor});
  return state_.sensors.emplace(state_.next_key++, Sensor{sensor, parent, true}).first->first;
}

void SensorSet::move(World& world, Key key, const Mount& mount) {
  const std::scoped_lock lock(mutex_);
  if (!state_.sensors.contains(key)) throw InputError("trying to operate on a destroyed actor");
  Sensor& sensor = state_.sensors.at(key);
  SensorAttached moved = sensor.attached;
  moved.spec.mount = mount;
  validate(moved.spec, moved.step);
  if (std::exchange(sensor.attached, moved) != moved) report(world, {sensor.parent, moved});
}

void SensorSet::destroy(World& world, Key key) {
  const std::scoped_lock lock(mutex_);
  if (const auto node = state_.sensors.extract(key)) {
    const Sensor& sensor = node.mapped();
    state_.destroyed.emplace(sensor.parent, sensor.attached.spec.name);
    report(world, {sensor.parent, SensorDetached{sensor.attached.spec.name}});
  }
}

void SensorSet::set_step(World& world, double step) {
  const std::scoped_lock lock(mutex_);
  for (const auto& [key, sensor] : state_.sensors) validate(specs_on(world, sensor.parent), step);
  for (auto& [key, sensor] : state_.sensors) {
    if (sensor.is_own && std::exchange(sensor.attached.step, step) != step)
      report(world, {sensor.parent, sensor.attached});
  }
}

void SensorSet::forget(Key key) {
  const std::scoped_lock lock(mutex_);
  if (const auto node = state_.sensors.extract(key))
    state_.forgotten.emplace(node.mapped().parent, node.mapped().attached.spec.name);
}

/// The sensors that the parent will carry in the next Frame.
std::vector<SensorSpec> SensorSet::specs_on(const World& world, Parent parent) const {
  std::vector<SensorSpec> specs;
  if (parent) {
    for (const SensorAttached& sensor : world.appearance().of(*parent).sensors) {
      if (!state_.destroyed.contains({parent, sensor.spec.name})) specs.push_back(sensor.spec);
    }
    return specs;
  }
  for (const auto& [key, sensor] : state_.sensors) {
    if (!sensor.parent) specs.push_back(sensor.attached.spec);
  }
  return specs;
}

void SensorSet::report(World& world, Event event) {
  if (event.actor)
    world.report(std::move(event));
  else
    state_.free_events.push_back(std::move(event));
}

// Following the world.

void SensorSet::discover(const World& world) {
  const std::scoped_lock lock(mutex_);
  for (std::size_t i = 0; i < world.frame().actors.size(); ++i) {
    const auto actor = id_at<ActorId>(i);
    for (const SensorAttached& sensor : world.appearance().of(actor).sensors) {
      state_.sensors.emplace(state_.next_key++, Sensor{sensor, actor});
      ++state_.revision;
    }
  }
}

void SensorSet::observe(const World& world) {
  const Frame& frame = world.frame();
  if (frame.tick == state_.observed_tick) return;
  const std::scoped_lock lock(mutex_);
  const bool is_first = std::exchange(state_.observed_tick, frame.tick) < 0;
  state_.destroyed.clear();
  std::set<Address> changed;
  for (const Event& event : frame.events) follow(event, changed);
  for (const Event& event : std::exchange(state_.free_events, {})) follow(event, changed);
  for (const Address& address : changed) reconcile(address);
  if (is_first) {
    // An agent that starts in mid-run has missed the events of other actors' sensors.
    for (auto& [key, sensor] : state_.sensors) {
      if (!std::exchange(sensor.has_started, true))
        attach({sensor.parent, sensor.attached.spec.name}, sensor.attached);
    }
  }

  if (state_.rigs.empty()) return;
  for (auto& [parent, rig] : state_.rigs) rig.observe(frame);
  state_.frame = frame;
  state_.appearance = world.appearance();
}

void SensorSet::follow(const Event& event, std::set<Address>& changed) {
  if (const auto* attached = std::get_if<SensorAttached>(&event.what)) {
    attach(*changed.emplace(event.actor, attached->spec.name).first, *attached);
  } else if (const auto* detached = std::get_if<SensorDetached>(&event.what)) {
    detach(*changed.emplace(event.actor, detached->name).first);
  }
}

void SensorSet::attach(const Address& address, const SensorAttached& sensor) {
  const auto& [parent, name] = address;
  SensorRig& rig = state_.rigs.try_emplace(parent, *town_).first->second;
  state_.followers.try_emplace(address, parent, name).first->second.attach(sensor, rig);
}

void SensorSet::detach(const Address& address) {
  auto node = state_.followers.extract(address);
  if (!node) return;
  node.mapped().detach(state_.rigs.at(address.first));
  const auto is_sibling = [&](const auto& entry) { return entry.first.first == address.first; };
  if (std::ranges::none_of(state_.followers, is_sibling)) state_.rigs.erase(address.first);
}

/// Brings the client's sensor at this address in line with what the events have left there.
void SensorSet::reconcile(const Address& address) {
  const auto follower = state_.followers.find(address);
  const auto known = find(address);
  ++state_.revision;
  if (follower == state_.followers.end()) {
    state_.forgotten.erase(address);
    if (known != state_.sensors.end()) state_.sensors.erase(known);
  } else if (known != state_.sensors.end()) {
    known->second.attached = follower->second.sensor();
    known->second.has_started = true;
  } else if (!state_.forgotten.contains(address)) {
    state_.sensors.emplace(
        state_.next_key++,
        Sensor{.attached = follower->second.sensor(), .parent = address.first, .has_started = true});
  }
}

std::map<SensorSet::Key, SensorSet::Sensor>::iterator SensorSet::find(const Address& address) {
  return std::ranges::find_if(state_.sensors, [&](const auto& entry) {
    return entry.second.parent == address.first && entry.second.attached.spec.name == address.second;
  });
}

// Reading.

std::vector<std::optional<Reading>> SensorSet::read(std::span<const Key> keys) {
  const std::scoped_lock lock(mutex_);
  for (const auto& [address, follower] : state_.followers) {
    if (const auto id = follower.id()) state_.rigs.at(address.first).set_listening(*id, false);
  }
  std::set<Parent> with_work;
  for (const auto& [key, sensor] : state_.sensors) {
    if (std::ranges::count(keys, key) == 0 || reading_of(key) != nullptr) continue;
    if (const auto id = id_in_rig(sensor)) {
      state_.rigs.at(sensor.parent).set_listening(*id, true);
      with_work.insert(sensor.parent);
    }
  }
  for (const Parent& parent : with_work) state_.rigs.at(parent).read(state_.frame, state_.appearance);

  std::vector<std::optional<Reading>> readings(keys.size());
  for (std::size_t i = 0; i < keys.size(); ++i) {
    if (const Reading* reading = reading_of(keys[i])) {
      readings[i] = *reading;
      if (is_rgb_camera(state_.sensors.at(keys[i]).attached.spec)) state_.has_given_rgb_image = true;
    }
  }
  return readings;
}

std::optional<SensorId> SensorSet::id_in_rig(const Sensor& sensor) const {
  const auto follower = state_.followers.find({sensor.parent, sensor.attached.spec.name});
  return sensor.has_started && follower != state_.followers.end() ? follower->second.id() : std::nullopt;
}

const Reading* SensorSet::reading_of(Key key) const {
  const auto found = state_.sensors.find(key);
  const auto id = found != state_.sensors.end() ? id_in_rig(found->second) : std::nullopt;
  return id ? state_.rigs.at(found->second.parent).reading(*id) : nullptr;
}

}  // namespace roadtest::carla
