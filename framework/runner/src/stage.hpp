#pragma once

#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "roadtest/runner/scenario.hpp"
#include "roadtest/walkers/crowd.hpp"

namespace roadtest {

/// A scenario's actors in a world, each with whatever moves it: an agent, the crowd, or an event's action.
/// Everything here throws InputError for what cannot be done.
class Stage {
 public:
  /// Both must outlive the stage.
  Stage(const Scenario& scenario, World& world);

  /// Spawns the scenario's own actors, and starts their agents.
  void place_actors();
  void place_traffic();
  /// Refuses an action whose places are not on the map, as far as that can be told beforehand.
  void rehearse(const Action& action) const;
  void perform(const Action& action);

  /// Gives every actor its control for the coming tick.
  void move_actors();
  /// Whether some agent was sent to a place, and all such are done.
  bool all_done() const;

 private:
  struct Ramp {
    double speed;
    double target;
    double rate;
  };

  /// What moves one actor.
  struct Performer {
    ActorId id{};
    std::unique_ptr<Agent> agent{};
    bool sent = false;      ///< Whether its agent was given a goal.
    bool stranded = false;  ///< Whether there is no route through its `via` places.
    std::optional<Ramp> ramp{};
    std::optional<double> overridden_until{};  ///< A SetControl has the vehicle until this time.
    std::optional<Vec2> walking_to{};
    double walking_speed = 0;
  };

  Location find(const Place& place, ActorKind kind) const;
  Waypoint lane_of_goal(const Place& place, const Location& goal) const;
  Performer& spawn(const ActorSpec& actor, const Pose& pose);
  Performer& present(const std::string& name);
  AgentContext seat_of(ActorId vehicle) const;
  void start_agent(Performer& performer, const AgentSpec& spec);
  void take_seat(Performer& performer, const Driver& driver);
  void send(Performer& performer, const Place& to, const std::vector<Place>& via);

  void act(const WalkTo& walk);
  void act(const SetSpeed& set);
  void act(const SetDestination& set);
  void act(const ChangeLane& change);
  void act(const SetControl& set);
  void act(const SetLight& set);
  void act(const Spawn& spawn);
  void act(const Destroy& destroy);

  void set_speed(Performer& performer, double speed);
  void follow_ramp(Performer& performer);
  void walk_on(Performer& performer);
  void drive(Performer& performer);

  const Scenario& scenario_;
  World& world_;
  std::optional<Traffic> traffic_;  ///< Made for the first autopilot.
  Crowd crowd_;
  std::vector<Performer> performers_;  ///< In order of id.
  std::map<std::string, std::size_t, std::less<>> by_name_;
  std::vector<std::size_t> sent_;  ///< The performers that have been sent somewhere.
};

}  // namespace roadtest
