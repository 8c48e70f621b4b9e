#pragma once

#include <optional>

#include "autopilot/manoeuvres.hpp"
#include "autopilot/rules.hpp"
#include "roadtest/routing/route_planner.hpp"

namespace roadtest::autopilot {

/// The autopilot itself. It thinks after each survey of the scene, and steers at every tick.
class Driver {
 public:
  Driver(World& world, const AgentContext& context, Scene& scene, const AutopilotOptions& options);
  ~Driver();
  Driver(const Driver&) = delete;
  Driver& operator=(const Driver&) = delete;

  Control step(World& world);
  void set_destination(World& world, Waypoint goal);
  void set_route(const World& world, const Route& route);
  void set_speed(double speed) { car_.options.speed = speed; }
  void set_options(const AutopilotOptions& options);
  bool has_lane_on(const World& world, Side side);
  void change_lane(const World& world, const LaneChange& change);
  bool done() const { return car_.parked; }

 private:
  bool was_moved(const World& world);
  void think(World& world);
  void take_stock(World& world, double elapsed);
  void mind_path_end(Pace& pace);
  void manoeuvre(World& world, const Outlook& outlook);
  void find_another_way();
  double steering_curvature(const ActorState& state, const VehicleModel& model) const;

  void start_from(TrackPoint place, const World& world);
  void rejoin_centre();
  void plan_route(World& world);
  void take_route(const World& world, const Route& route);

  double acceleration_ = 0;
  bool holds_ = false;  ///< Whether it keeps the vehicle at rest.
  bool must_think_ = true;
  bool lost_ = false;  ///< Whether it is far from its line, or heads well away from it.
  Scene* scene_;
  Car car_;
  Vec2 last_position_;
  double thought_at_ = 0;
  double wary_until_ = -infinity;  ///< The end of a gate that it entered with no claim.
  double shut_out_ = 0;            ///< Seconds for which it has stood at a gate with no way through.
  Navigator navigator_;
  Rules rules_;
  std::optional<LaneChange> command_;
  std::optional<Waypoint> goal_;
  double replan_at_ = infinity;  ///< The station from which it seeks a new route, having left the old.
  RoutePlanner planner_;
};

}  // namespace roadtest::autopilot
