#pragma once

#include <memory>
#include <optional>
#include <string>

#include "roadtest/model/expectation.hpp"

/// Expectations of where an actor gets to. Each `actor` is a name, a role, or `all`.
namespace roadtest {

/// The vehicle or walker comes within `radius` of its last goal, in plan and on the goal's level. With `all`,
/// each one that has a goal does. The margin is the radius less the nearest approach in time; for one that
/// meets a `within`, the seconds to spare.
struct Arrives {
  std::string actor;
  std::optional<double> within{};  ///< Seconds from the start of the run.
  double radius = 2;
  std::optional<Vec2> to{};      ///< Stands in for the actor's goals, which a recording does not hold.
  std::optional<double> to_z{};  ///< The height of `to`; without it, any level will do.
};

/// The vehicle moves, and then comes to rest with its front from `min_gap` to `max_gap` short of a line or a
/// body on its own way. The margin is the distance to the nearer of those two.
struct Stops {
  std::string actor;
  std::string before;  ///< `red_light`, `stop_sign`, or an actor's name or role.
  double min_gap = 0;
  double max_gap = 10;
  double rest_speed = 0.1;  ///< Anything slower is at rest.
};

/// The vehicle is never slower than `speed` for `duration` on end. The margin is in seconds.
struct NotBlocked {
  std::string actor;
  double speed = 0.1;
  double duration = 180;
};

std::unique_ptr<Expectation> expect(const Arrives& options, const OracleContext& context);
std::unique_ptr<Expectation> expect(const Stops& options, const OracleContext& context);
std::unique_ptr<Expectation> expect(const NotBlocked& options, const OracleContext& context);

}  // namespace roadtest
