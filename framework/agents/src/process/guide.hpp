#pragma once

#include <optional>
#include <span>
#include <vector>

#include "plans.hpp"

namespace roadtest::process {

struct SignalAhead {
  SignalId signal{};
  double distance = 0;  ///< Along the route, from the vehicle's origin to the line.
};

/// Keeps track of how far along its plan a vehicle is, however badly it is driven, and says what lies ahead.
class Guide {
 public:
  /// It roams until it is given a plan with an end.
  Guide(const World& world, ActorId vehicle, Random random);

  /// Without a goal it roams on from the plan's end. An empty plan is done at once.
  void follow(Plan plan, std::optional<Vec3> goal);
  /// Call it once a tick, before any of the rest.
  void update(const World& world);
  bool done() const { return arrived_ || plan_.empty(); }

  /// The next 50 m. The plan's last point is never left out.
  std::span<const RoutePoint> ahead() const { return std::span(plan_).subspan(passed_, in_view_); }
  /// The way through the junction that it is in or nearing; else `lane_follow`.
  RoadOption command() const;
  /// The first line of this kind that `ahead` crosses.
  std::optional<SignalAhead> signal_ahead(const Map& map, SignalKind kind) const;

 private:
  void roam(const Map& map);
  std::size_t points_within(double reach) const;
  bool has_arrived(Vec3 from) const;

  ActorId vehicle_;
  Random random_;
  Plan plan_;
  std::optional<Vec3> goal_;
  std::size_t passed_ = 0;
  std::size_t in_view_ = 0;
  bool arrived_ = false;
  Vec3 position_;
  LaneId lane_{};
  std::vector<Waypoint> branches_;
};

}  // namespace roadtest::process
