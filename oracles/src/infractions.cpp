#include "infractions.hpp"

#include <array>

#include "verdicts.hpp"

namespace roadtest {

std::string_view name(LeaderboardRules rules) { return std::array{"1.0", "2.0", "2.1"}.at(index_of(rules)); }

Infraction collision_with(const Frame& frame, ActorId vehicle, std::optional<ActorId> other) {
  Infraction infraction{.kind = InfractionKind::static_collision, .moment = moment_of(frame, vehicle)};
  if (!other) return infraction;
  const ActorInfo& info = frame.info(*other);
  if (info.kind == ActorKind::vehicle) infraction.kind = InfractionKind::vehicle_collision;
  if (info.kind == ActorKind::walker) infraction.kind = InfractionKind::walker_collision;
  infraction.other = info.name;
  infraction.blueprint = info.blueprint;
  return infraction;
}

}  // namespace roadtest
