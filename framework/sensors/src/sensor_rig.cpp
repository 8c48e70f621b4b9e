#include "roadtest/sensors/sensor_rig.hpp"

#include <algorithm>
#include <map>
#include <vector>

#include <tbb/parallel_for.h>
#include <tbb/task_arena.h>
#include <unistd.h>

#include "rig/sensor.hpp"
#include "roadtest/sensors/scene_composer.hpp"
#include "sensor_limits.hpp"

namespace roadtest {
namespace rig {
namespace {

const pid_t loading_process = getpid();

/// A forked process, such as a Python agent's, has lost TBB's threads, and may have inherited their locks.
bool is_forked() { return getpid() != loading_process; }

bool needs_scene(const Sensor* sensor) { return !sensor->is<GnssOptions, ImuOptions>(); }
bool is_worth_a_thread(const Sensor* sensor) { return sensor->is<CameraOptions, LidarOptions>(); }

}  // namespace
}  // namespace rig

struct SensorRig::State {
  const TownView& town;
  std::map<SensorId, rig::Sensor> sensors{};
  std::size_t next_id = 0;
  std::optional<SceneComposer> composer{};
  std::vector<rig::Sensor*> wanted{};
};

SensorRig::SensorRig(const TownView& town) : state_(std::make_unique<State>(State{town})) {}
SensorRig::SensorRig(const SensorRig& other) : SensorRig(other.state_->town) {
  state_->next_id = other.state_->next_id;
  for (const auto& [id, sensor] : other.state_->sensors)
    state_->sensors.emplace(id, sensor.without_buffers());
}
SensorRig::SensorRig(SensorRig&& other) noexcept = default;
SensorRig::~SensorRig() = default;

SensorId SensorRig::attach(const SensorAttached& sensor, std::optional<ActorId> parent) {
  validate(sensor.spec, sensor.step);
  sensor_limits::SensorLoad load;
  load.add(sensor.spec, sensor.step);
  for (const auto& [id, other] : state_->sensors) load.add(other.attached().spec, other.attached().step);
  load.check();
  return state_->sensors.try_emplace(id_at<SensorId>(state_->next_id++), sensor, parent).first->first;
}

void SensorRig::detach(SensorId sensor) { state_->sensors.erase(sensor); }

void SensorRig::set_mount(SensorId sensor, const Mount& mount) {
  rig::Sensor& moved = state_->sensors.at(sensor);
  SensorSpec spec = moved.attached().spec;
  spec.mount = mount;
  validate(spec, moved.attached().step);
  moved.set_mount(mount);
}

void SensorRig::set_listening(SensorId sensor, bool listening) {
  state_->sensors.at(sensor).set_listening(listening);
}

void SensorRig::observe(const Frame& frame) {
  for (auto& [id, sensor] : state_->sensors) sensor.observe(frame);
}

bool SensorRig::is_due(SensorId sensor) const { return state_->sensors.at(sensor).is_wanted(); }

void SensorRig::read(const Frame& frame, const AppearanceState& appearance,
                     std::span<const std::uint32_t> ids) {
  std::vector<rig::Sensor*>& wanted = state_->wanted;
  wanted.clear();
  for (auto& [id, sensor] : state_->sensors)
    if (sensor.is_wanted()) wanted.push_back(&sensor);

  const Scene* scene = nullptr;
  if (std::ranges::any_of(wanted, rig::needs_scene)) {
    if (!state_->composer) state_->composer.emplace(state_->town);
    scene = &state_->composer->compose(frame, appearance, ids);
  }

  const auto take = [&](std::size_t index) { wanted[index]->read(state_->town, frame, scene); };
  if (std::ranges::count_if(wanted, rig::is_worth_a_thread) < 2 || rig::is_forked()) {
    for (std::size_t index = 0; index < wanted.size(); ++index) take(index);
    return;
  }
  // Isolation keeps this thread from starting another case while it waits. A task may wait for a layer's
  // index, but the thread that builds that index runs no task meanwhile, so there is no deadlock.
  tbb::this_task_arena::isolate(
      [&] { tbb::parallel_for(std::size_t{0}, wanted.size(), take, tbb::simple_partitioner()); });
}

const Reading* SensorRig::reading(SensorId sensor) const {
  const auto found = state_->sensors.find(sensor);
  return found != state_->sensors.end() ? found->second.reading() : nullptr;
}

}  // namespace roadtest
