#include "roadtest/sensors/sensor_follower.hpp"

namespace roadtest {

void SensorFollower::follow(const Frame& frame, SensorRig& rig) {
  for (const Event& event : frame.events) {
    if (event.actor != parent_) continue;
    const auto* attached = std::get_if<SensorAttached>(&event.what);
    const auto* detached = std::get_if<SensorDetached>(&event.what);
    if (attached != nullptr && attached->spec.name == sensor_.spec.name) attach(*attached, rig);
    if (detached != nullptr && detached->name == sensor_.spec.name) detach(rig);
  }
}

void SensorFollower::attach(const SensorAttached& sensor, SensorRig& rig) {
  SensorAttached moved = sensor_;
  moved.spec.mount = sensor.spec.mount;
  if (id_ && moved == sensor) {
    rig.set_mount(*id_, sensor.spec.mount);
  } else {
    detach(rig);
    id_ = rig.attach(sensor, parent_);
  }
  sensor_ = sensor;
}

void SensorFollower::detach(SensorRig& rig) {
  if (id_) rig.detach(*id_);
  id_.reset();
}

}  // namespace roadtest
