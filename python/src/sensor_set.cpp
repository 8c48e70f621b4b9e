#include "sensor_set.hpp"

#include <algorithm>
#include <set>

#include <fmt/core.h>

#include "roadtest/base/diagnostic.hpp"

namespace roadtest::python {

SensorSet& SensorSet::operator=(const SensorSet& other) {
  if (this == &other) return *this;
  const std::scoped_lock lock(mutex_, other.mutex_);
  state_ = State(other.state_);
  return *this;
}

SensorSet::Key SensorSet::spawn(World& world, SensorAttached sensor, Parent parent) {
  const std::scoped_lock lock(mutex_);
  std::vector<SensorSpec> together{sensor.spec};
  for (const auto& [key, other] : state_.sensors) {
    if (other.parent == parent && other.refusal.empty()) together.push_back(other.attached.spec);
  }
  validate(together, sensor.step);

  const std::string wanted = sensor.spec.name;
  for (int number = 2; find(parent, sensor.spec.name) != nullptr; ++number)
    sensor.spec.name = fmt::format("{}_{}", wanted, number);
  if (parent) world.report({parent, sensor});
  return add(sensor, parent);
}

void SensorSet::move(World& world, Key key, const Mount& mount) {
  const std::scoped_lock lock(mutex_);
  if (!state_.sensors.contains(key)) throw InputError("trying to operate on a destroyed actor");
  Sensor& sensor = state_.sensors.at(key);
  SensorAttached moved = sensor.attached;
  moved.spec.mount = mount;
  validate(moved.spec, moved.step);
  if (moved == sensor.attached) return;
  sensor.attached = moved;
  sensor.has_moved = true;
  if (sensor.parent) world.report({sensor.parent, moved});
}

void SensorSet::destroy(Key key) {
  const std::scoped_lock lock(mutex_);
  auto node = state_.sensors.extract(key);
  if (!node) return;
  Sensor& sensor = node.mapped();
  stop(sensor);
  if (sensor.parent) state_.destroyed[{*sensor.parent, sensor.attached.spec.name}] = sensor.attached;
  const auto is_sibling = [&](const auto& entry) { return entry.second.parent == sensor.parent; };
  if (std::ranges::none_of(state_.sensors, is_sibling)) state_.rigs.erase(sensor.parent);
}

void SensorSet::discover(const World& world) {
  const std::scoped_lock lock(mutex_);
  for (std::size_t i = 0; i < world.frame().actors.size(); ++i) {
    const auto actor = id_at<ActorId>(i);
    for (const SensorAttached& attached : world.appearance().of(actor).sensors) adopt(attached, actor);
  }
}

void SensorSet::observe(const World& world) {
  const Frame& frame = world.frame();
  if (frame.tick == state_.observed_tick) return;
  const auto attaches = [](const Event& event) { return std::holds_alternative<SensorAttached>(event.what); };
  if (frame.tick != state_.observed_tick + 1 || std::ranges::any_of(frame.events, attaches)) discover(world);

  const std::scoped_lock lock(mutex_);
  state_.observed_tick = frame.tick;
  // An agent that starts in mid-run takes its first step one Frame before the trace has its sensors. They
  // start anew with their events, so that the trace gives the same readings from then on.
  for (const Event& event : frame.events) {
    const auto* attached = std::get_if<SensorAttached>(&event.what);
    Sensor* sensor = attached != nullptr ? find(event.actor, attached->spec.name) : nullptr;
    if (sensor != nullptr && !std::exchange(sensor->has_had_event, true)) stop(*sensor);
  }
  for (auto& [key, sensor] : state_.sensors) {
    if (!sensor.in_rig) start(sensor);
    if (std::exchange(sensor.has_moved, false) && sensor.in_rig)
      state_.rigs.at(sensor.parent).set_mount(*sensor.in_rig, sensor.attached.spec.mount);
  }
  if (state_.rigs.empty()) return;
  for (auto& [parent, rig] : state_.rigs) rig.observe(frame);
  state_.frame = frame;
  state_.appearance = world.appearance();
}

std::vector<std::optional<Reading>> SensorSet::read(std::span<const Key> keys) {
  const std::scoped_lock lock(mutex_);
  std::set<Parent> with_work;
  for (const auto& [key, sensor] : state_.sensors) {
    const bool is_wanted = std::ranges::count(keys, key) > 0 && reading_of(key) == nullptr;
    if (is_wanted && !sensor.refusal.empty()) throw InputError(sensor.refusal);
    if (!sensor.in_rig) continue;
    state_.rigs.at(sensor.parent).set_listening(*sensor.in_rig, is_wanted);
    if (is_wanted) with_work.insert(sensor.parent);
  }
  for (const Parent& parent : with_work) state_.rigs.at(parent).read(state_.frame, state_.appearance);

  std::vector<std::optional<Reading>> readings(keys.size());
  for (std::size_t i = 0; i < keys.size(); ++i) {
    if (const Reading* reading = reading_of(keys[i])) readings[i] = *reading;
  }
  return readings;
}

SensorSet::Sensor* SensorSet::find(Parent parent, const std::string& name) {
  for (auto& [key, sensor] : state_.sensors) {
    if (sensor.parent == parent && sensor.attached.spec.name == name) return &sensor;
  }
  return nullptr;
}

SensorSet::Key SensorSet::add(const SensorAttached& sensor, Parent parent) {
  return state_.sensors.emplace(state_.next_key++, Sensor{sensor, parent}).first->first;
}

/// Brings the set in line with a sensor that the world's events have attached.
void SensorSet::adopt(const SensorAttached& attached, ActorId parent) {
  if (Sensor* known = find(parent, attached.spec.name)) {
    if (known->attached == attached) return;
    stop(*known);
    known->attached = attached;
  } else {
    const auto destroyed = state_.destroyed.find({parent, attached.spec.name});
    if (destroyed != state_.destroyed.end() && destroyed->second == attached) return;
    add(attached, parent);
  }
  ++state_.revision;
}

void SensorSet::start(Sensor& sensor) {
  SensorRig& rig = state_.rigs.try_emplace(sensor.parent, *town_).first->second;
  try {
    sensor.in_rig = rig.attach(sensor.attached, sensor.parent);
    sensor.refusal.clear();
  } catch (const InputError& error) {
    // The world still lists the sensors that another client has destroyed. They must not end the run.
    sensor.refusal = error.diagnostic().message;
  }
}

void SensorSet::stop(Sensor& sensor) {
  if (sensor.in_rig) state_.rigs.at(sensor.parent).detach(*sensor.in_rig);
  sensor.in_rig.reset();
}

const Reading* SensorSet::reading_of(Key key) const {
  const auto found = state_.sensors.find(key);
  if (found == state_.sensors.end() || !found->second.in_rig) return nullptr;
  return state_.rigs.at(found->second.parent).reading(*found->second.in_rig);
}

}  // namespace roadtest::python
