#include "perception.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "roadtest/geometry/angle.hpp"

namespace roadtest::process {
namespace {

std::size_t ticks_of_latency(double latency, double step) {
  constexpr double rounding = 1e-9;
  return static_cast<std::size_t>(std::max(0.0, std::ceil(latency / step - rounding)));
}

}  // namespace

void list_ground_truth(const World& world, ActorId vehicle, ObjectList& list) {
  constexpr double range = 100;
  const Frame& frame = world.frame();
  list.time = frame.time;
  list.detections.clear();
  world.neighbours().for_each_within(frame.state(vehicle).pose.position.xy(), range, [&](std::uint32_t item) {
    if (item != index_of(vehicle)) list.detections.push_back({id_at<ActorId>(item), frame.actors[item]});
  });
  std::ranges::sort(list.detections, {}, &Detection::actor);
}

ObjectSensor::ObjectSensor(World& world, const AgentContext& context, const Sensing& sensing)
    : vehicle_(context.vehicle),
      sensing_(sensing),
      sight_(context.town, context.vehicle, sensing),
      // A stream apart from the vehicle's own, so that the sensor and the turns of a roaming plan are
      // unrelated.
      random_(Random::stream(Random(context.random).next(), "sensing")),
      delay_line_(1 + ticks_of_latency(sensing.latency, world.options().step)) {
  const double latency = static_cast<double>(delay_line_.size() - 1) * world.options().step;
  world.report({vehicle_, SensorMounted{.range = sensing.range, .fov = sensing.fov, .latency = latency}});
}

const ObjectList& ObjectSensor::update(World& world) {
  const std::int64_t tick = world.frame().tick;
  const std::int64_t slots = std::ssize(delay_line_);
  take_scan(world.frame(), delay_line_[tick % slots]);

  const Scan& oldest = delay_line_[(tick + 1) % slots];
  const Scan& due = oldest.tick == tick + 1 - slots ? oldest : no_scan_;
  report_changes(world, due.visibility);
  return due.list;
}

void ObjectSensor::take_scan(const Frame& frame, Scan& scan) {
  scan.tick = frame.tick;
  scan.list.time = frame.time;
  scan.list.detections.clear();
  scan.visibility.clear();
  for (std::size_t i = 0; i < frame.actors.size(); ++i) {
    const auto actor = id_at<ActorId>(i);
    Visibility& visibility = scan.visibility.emplace_back(sight_.visibility(frame, actor));
    if (visibility != Visibility::detected) continue;
    // Each actor in view takes as many draws, so that a change of one setting leaves the other errors alone.
    const ActorState measured = with_noise(frame.state(actor));
    if (random_.uniform() < sensing_.dropout) {
      visibility = Visibility::dropped;
    } else {
      scan.list.detections.push_back({actor, measured});
    }
  }
}

ActorState ObjectSensor::with_noise(ActorState state) {
  const SensorNoise& noise = sensing_.noise;
  const auto error = [&](double deviation) { return deviation * random_.normal(); };
  state.pose.position += {error(noise.position), error(noise.position), error(noise.position)};
  state.pose.yaw = wrapped(state.pose.yaw + error(noise.yaw));
  state.velocity += {error(noise.speed), error(noise.speed), 0};
  // On a slope, the true vertical speed would give away the true speed.
  if (noise.speed > 0) state.velocity.z = 0;
  return state;
}

void ObjectSensor::report_changes(World& world, std::span<const Visibility> visibility) {
  reported_.resize(std::max(reported_.size(), visibility.size()), Visibility::out_of_view);
  for (std::size_t i = 0; i < reported_.size(); ++i) {
    const Visibility now = i < visibility.size() ? visibility[i] : Visibility::out_of_view;
    if (std::exchange(reported_[i], now) != now)
      world.report({vehicle_, VisibilityChanged{id_at<ActorId>(i), now}});
  }
}

}  // namespace roadtest::process
