#include <algorithm>
#include <array>
#include <utility>

#include "actor_selection.hpp"
#include "infractions.hpp"
#include "motion.hpp"
#include "roadtest/model/footprint.hpp"
#include "verdicts.hpp"

namespace roadtest {
namespace {

// From section S.3.1 of "CARLA: An Open Urban Driving Simulator" (Dosovitskiy et al., 2017).
constexpr double tolerated_share = 0.3;
constexpr double longest_violation = 2;
constexpr std::size_t kinds = 5;

constexpr std::array surfaces{std::pair{InfractionKind::opposite_lane, WrongGround::oncoming},
                              std::pair{InfractionKind::sidewalk, WrongGround::sidewalk}};

}  // namespace

struct CorlReferee::State {
  const Map* map;
  ActorSelection vehicle;
  LaneTracker lanes{};
  std::optional<Vec3> last_position{};
  /// By InfractionKind: when the ongoing violation was last counted.
  std::array<std::optional<double>, kinds> counted_at{};
};

CorlReferee::CorlReferee(const Map& map, std::string vehicle)
    : state_(std::make_unique<State>(State{&map, {std::move(vehicle), {ActorKind::vehicle}}})) {}

CorlReferee::~CorlReferee() = default;

void CorlReferee::observe(const Frame& frame) {
  if (state_->vehicle.update(frame).empty()) return;
  const ActorId vehicle = state_->vehicle.ids().front();
  if (!frame.state(vehicle).present) return;
  const Vec3 position = frame.state(vehicle).pose.position;
  driven_ += distance(position, std::exchange(state_->last_position, position).value_or(position));

  for (const auto& [kind, ground] : surfaces) {
    if (footprint_share(ground, *state_->map, frame, vehicle, state_->lanes) > tolerated_share) {
      count({.kind = kind, .moment = moment_of(frame, vehicle)});
    } else {
      state_->counted_at[index_of(kind)].reset();
    }
  }
  // Bodies in contact separate and touch again every few ticks, so only elapsed time ends a collision.
  for (const Event& event : frame.events) {
    if (const auto other = collision_partner(event, vehicle)) count(collision_with(frame, vehicle, *other));
  }
}

void CorlReferee::count(Infraction infraction) {
  std::optional<double>& counted_at = state_->counted_at[index_of(infraction.kind)];
  if (counted_at && infraction.moment.time < *counted_at + longest_violation - time_epsilon) return;
  counted_at = infraction.moment.time;
  infractions_.push_back(std::move(infraction));
}

bool reports_agent_failure(const Frame& frame) {
  return std::ranges::any_of(
      frame.events, [](const Event& event) { return std::holds_alternative<AgentFailed>(event.what); });
}

}  // namespace roadtest
