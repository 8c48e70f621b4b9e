#include "roadtest/trace/sampler.hpp"

#include <utility>

#include "roadtest/geometry/angle.hpp"
#include "roadtest/geometry/units.hpp"

namespace roadtest {
namespace {

ActorState state_in(const std::vector<ActorState>& actors, ActorId actor) {
  return index_of(actor) < actors.size() ? actors[index_of(actor)] : ActorState{};
}

/// The control is the later one's, since that drives the step between them.
ActorState blend(const ActorState& from, const ActorState& to, double share) {
  ActorState state = to;
  state.pose = {.position = lerp(from.pose.position, to.pose.position, share),
                .yaw = wrapped(from.pose.yaw + wrapped(to.pose.yaw - from.pose.yaw) * share),
                .pitch = from.pose.pitch + (to.pose.pitch - from.pose.pitch) * share};
  state.forward = direction(state.pose.yaw);
  state.velocity = lerp(from.velocity, to.velocity, share);
  state.yaw_rate = from.yaw_rate + (to.yaw_rate - from.yaw_rate) * share;
  return state;
}

}  // namespace

bool is_jump(Vec3 from, Vec3 to, double seconds) {
  constexpr double fastest = 150;
  constexpr double jolt = 1;  // What a collision or a noisy sensor adds to the shortest step.
  return distance(from, to) > fastest * seconds + jolt;
}

TraceSampler::TraceSampler(std::unique_ptr<TraceReader> reader, std::function<void(const Frame&)> on_frame)
    : reader_(std::move(reader)), on_frame_(std::move(on_frame)), after_(reader_->next()) {}

void TraceSampler::advance_to(double time) {
  time_ = time;
  for (; after_ != nullptr && after_->time <= time + same_time; after_ = reader_->next()) {
    before_ = after_->actors;
    before_time_ = after_->time;
    if (on_frame_) on_frame_(*after_);
  }
}

ActorState TraceSampler::state(ActorId actor) const {
  const ActorState from = state_in(before_, actor);
  if (!from.present || !between_frames()) return from;
  const ActorState to = state_in(after_->actors, actor);
  const double step = after_->time - before_time_;
  if (!to.present || is_jump(from.pose.position, to.pose.position, step)) return from;
  return blend(from, to, (time_ - before_time_) / step);
}

ActorState TraceSampler::upcoming(ActorId actor) const {
  return state_in(between_frames() ? after_->actors : before_, actor);
}

}  // namespace roadtest
