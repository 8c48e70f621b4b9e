#include "roadtest/trace/sampler.hpp"

#include <system_error>
#include <utility>

#include "roadtest/geometry/angle.hpp"
#include "roadtest/geometry/units.hpp"

namespace roadtest {
namespace {

ActorState state_in(const std::vector<ActorState>& actors, ActorId actor) {
  return index_of(actor) < actors.size() ? actors[index_of(actor)] : ActorState{};
}

/// Interpolates linearly. The control is taken from `to`, since that control drove the step from `from`.
ActorState interpolate(const ActorState& from, const ActorState& to, double fraction) {
  ActorState state = to;
  state.pose = {.position = lerp(from.pose.position, to.pose.position, fraction),
                .yaw = wrapped(from.pose.yaw + wrapped(to.pose.yaw - from.pose.yaw) * fraction),
                .pitch = from.pose.pitch + (to.pose.pitch - from.pose.pitch) * fraction};
  state.forward = direction(state.pose.yaw);
  state.velocity = lerp(from.velocity, to.velocity, fraction);
  state.yaw_rate = from.yaw_rate + (to.yaw_rate - from.yaw_rate) * fraction;
  return state;
}

}  // namespace

bool is_jump(Vec3 from, Vec3 to, double seconds) {
  constexpr double fastest = 150;  // m/s
  constexpr double tolerance =
      1;  // Metres that a collision or sensor noise may add to even the shortest step.
  return distance(from, to) > fastest * seconds + tolerance;
}

TraceCursor::TraceCursor(std::filesystem::path file, const Map* map, ExtentCatalogue catalogue)
    : file_(std::move(file)), map_(map), catalogue_(std::move(catalogue)), version_(version_of(file_)) {
  open();
}

TraceCursor::TraceCursor(const TraceCursor& other)
    : file_(other.file_), map_(other.map_), catalogue_(other.catalogue_), version_(version_of(file_)) {
  if (version_ != other.version_) {
    throw InputError(
        {.file = file_.string()},
        "this trace was changed or removed while a run was reading it, so the run cannot be copied");
  }
  open();
  while (frame_index_ < other.frame_index_) advance();
}

TraceCursor::FileVersion TraceCursor::version_of(const std::filesystem::path& file) {
  std::error_code ignored;  // For a missing file both calls return values that no real file has.
  return {std::filesystem::file_size(file, ignored), std::filesystem::last_write_time(file, ignored)};
}

void TraceCursor::open() {
  reader_ = open_trace(file_, catalogue_);
  if (map_ != nullptr) reader_->use_map(*map_);
  frame_ = reader_->next();
}

void TraceCursor::advance() {
  frame_ = reader_->next();
  ++frame_index_;
}

ActorState TraceSampler::state(ActorId actor) const {
  const ActorState from = state_in(before_, actor);
  if (!from.present || !between_frames()) return from;
  const ActorState to = state_in(after_.frame()->actors, actor);
  const double step = after_.frame()->time - before_time_;
  if (!to.present || is_jump(from.pose.position, to.pose.position, step)) return from;
  return interpolate(from, to, (time_ - before_time_) / step);
}

ActorState TraceSampler::upcoming(ActorId actor) const {
  return state_in(between_frames() ? after_.frame()->actors : before_, actor);
}

}  // namespace roadtest
