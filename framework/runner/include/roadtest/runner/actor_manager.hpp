#pragma once

#include <deque>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "roadtest/agents/autopilot.hpp"
#include "roadtest/agents/traffic.hpp"
#include "roadtest/runner/background_traffic.hpp"
#include "roadtest/runner/meet_action.hpp"
#include "roadtest/runner/scenario.hpp"
#include "roadtest/runner/scripted_motion.hpp"
#include "roadtest/walkers/crowd.hpp"
#include "roadtest/world/world.hpp"

namespace roadtest {

/// The two axes of an actor's motion, of which an action takes one or both.
struct Axes {
  bool longitudinal = false;
  bool lateral = false;
};

/// A run's world, with whatever moves each actor in it: an agent, the autopilot, the crowd, a script or a
/// replay. A scenario's actions and CARLA's API both go through it, so both get the scenario's quirks and
/// search budgets. Every method throws InputError for what cannot be done.
class ActorManager {
 public:
  /// Starts with an empty world. The scenario must outlive the manager.
  explicit ActorManager(const Scenario& scenario);
  /// Places the scenario's actors, its replay and its traffic, and starts their agents.
  void populate();

  const Scenario& scenario() const { return *scenario_; }
  World& world() { return world_; }
  const World& world() const { return world_; }

  /// Throws InputError if an action names a place that is not on the map. AheadOf places are not checked.
  void validate(const Action& action) const;
  /// Starts an action of the named event. If the action fails later in its course, `step` reports that as an
  /// ActionFailed event.
  void apply(const Action& action, const std::string& event = {});

  ActorId spawn(const std::string& name, const Blueprint& blueprint, const Pose& pose, double speed = 0);
  void destroy(ActorId actor);

  /// Gives a vehicle to the autopilot, unless the autopilot drives it already. A vehicle that has another
  /// agent is refused, unless that agent itself asks: the autopilot's control then overrides the agent's.
  Autopilot engage_autopilot(ActorId vehicle, Random random);
  void release_autopilot(ActorId vehicle);
  /// The vehicle's autopilot; nothing if the autopilot does not drive it.
  std::optional<Autopilot> autopilot(ActorId vehicle);

  /// Gives a walker to the crowd, unless it is a member already. It wanders until it is sent somewhere.
  void join_crowd(ActorId walker, const WalkerOptions& options, Random random);
  /// Takes a walker out of the crowd, and stops it.
  void leave_crowd(ActorId walker);
  Crowd& crowd() { return crowd_; }

  // A storyboard's entities, in script/entity_actors.cpp.

  /// Adds an intangible actor, which needs a script next.
  ActorId spawn_entity(const std::string& name, const Blueprint& blueprint, const Pose& pose);
  /// Puts an entity at `pose` in the present Frame, and brings it back if it was destroyed.
  void place(ActorId entity, const Pose& pose, Vec3 velocity);
  /// Null while something else moves the actor.
  ScriptedMotion* script(ActorId actor);
  /// Gives an entity a new script, unless an agent, the crowd or the pedals move it. Returns the script.
  ScriptedMotion* set_script(ActorId entity, ScriptedMotion motion);
  /// Makes the present Frame show what has been done at once to an entity's script.
  void show_script(ActorId entity);
  /// The axes that an Action has taken since the last call.
  Axes axes_taken_by_actions(ActorId entity);
  /// Reports the entity's agent as idle, until it first drives.
  void await_agent(ActorId entity);
  /// Ends an entity's script, and gives it to an agent, which takes it as it is moving.
  void hand_over(ActorId entity, const AgentSpec& agent);
  /// Ends whatever moves the actor.
  void release(ActorId actor);
  /// True if an agent or the crowd moves the actor.
  bool is_driven(ActorId actor);
  /// The speed at which such an actor is to move. The limit of a road that states none then does not apply.
  void set_target_speed(ActorId actor, double speed);
  void send(ActorId actor, const Place& to, const std::vector<Place>& via);
  /// Where an actor will go: by its script, by its agent's route, or else by the lanes that lead toward a
  /// point.
  PathCursor expected_path(ActorId actor, Vec2 toward);

  /// Calls `Agent::sense` for each outside agent. Call it once before each `step`, and before any action.
  void sense();
  /// Gives every actor its control, and advances the world by one tick. An outside agent that fails is
  /// reported to the world as an AgentFailed event, and its vehicle brakes.
  void step();
  /// True when the arrivals end the run: every actor that was sent to a goal is done, one of them is judged,
  /// and no judged actor is still under way. If the checks judge no actor, any goal counts.
  bool all_done();

 private:
  /// A target speed that moves at a fixed rate.
  struct SpeedRamp {
    double speed;
    double target;
    double rate;
  };

  /// Owns an agent. Copying it clones the agent, or throws InputError for an agent that cannot be cloned.
  struct OwnedAgent {
    std::unique_ptr<Agent> agent{};
    std::string vehicle_name{};  ///< Names the vehicle in the error for a failed clone.

    OwnedAgent() = default;
    OwnedAgent(std::unique_ptr<Agent> owned, std::string name);
    OwnedAgent(const OwnedAgent& other);
    OwnedAgent(OwnedAgent&&) = default;
    OwnedAgent& operator=(const OwnedAgent&) = delete;
    OwnedAgent& operator=(OwnedAgent&&) = default;
    ~OwnedAgent() = default;
  };

  /// What moves one actor, besides the Traffic, the Crowd and the replay.
  struct ActorController {
    ActorId id{};
    OwnedAgent driver{};
    bool outside = false;   ///< The agent came from an AgentFactory.
    bool has_goal = false;  ///< The actor is listed in `sent_to_goals_`.
    bool stranded = false;  ///< There is no route through the agent's `via` places, so the vehicle is parked.
    std::optional<bool> idle{};  ///< Whether an outside or awaited agent has yet to drive.
    std::optional<SpeedRamp> ramp{};
    std::optional<double> overridden_until{};  ///< A SetControl holds the pedals until this time.
    std::optional<Vec2> walk_target{};         ///< Where a WalkTo is taking the walker.
    double walk_speed = 0;
    std::optional<ScriptedMotion> script{};
    std::optional<MeetAction> meet{};  ///< It has the script's longitudinal axis.
    std::string meet_event{};          ///< The event that started `meet`.
    bool meet_is_pending = false;      ///< As last reported.
    /// The event that started a scripted lane change, until the first step has checked the speed for it.
    std::optional<std::string> lane_change_event{};
    std::shared_ptr<const Route> route{};  ///< The agent's latest route.
    Axes taken_by_actions{};
  };

  void place_actors();
  void place_cars();
  void place_walkers();
  Location find(const Place& place, ActorKind kind, Vec3 half_size) const;
  Location find(const Place& place, ActorId actor) const;
  Waypoint lane_of_goal(const Place& place, const Location& goal) const;
  ActorController& spawn(const ActorSpec& actor, const Location& start);
  ActorController& controller_of(ActorId actor);
  ActorController& controller_named(const std::string& name);
  AgentContext context_of(ActorId vehicle, Random random);
  void start_agent(ActorController& controller, const ActorSpec& actor);
  void start_agent(ActorController& controller, const AgentSpec& spec, const RoamingWay& way = {});
  void attach_agent(ActorController& controller, const Driver& driver, const RoamingWay& way = {});
  void send(ActorController& controller, const Place& to, const std::vector<Place>& via);

  bool has_agent(const ActorController& controller) const;
  template <class Call>
  void call_agent(ActorController& controller, const Call& call);
  void drop_goal(ActorController& controller);
  void report_failure(ActorController& controller, const AgentFailure& failure);

  void apply_one(const WalkTo& walk);
  void apply_one(const SetSpeed& set);
  void apply_one(const SetDestination& set);
  void apply_one(const ChangeLane& change);
  void apply_one(const FollowPath& follow);
  void apply_one(const Meet& meet);
  void apply_one(const SetControl& set);
  void apply_one(const SetLight& set);
  void apply_one(const Spawn& spawn);
  void apply_one(const Destroy& destroy);
  void apply_one(const SetWeather& set);

  void note_axes(const Action& action);
  void set_speed(ActorController& controller, double speed);
  void update(ActorController& controller);
  void follow_ramp(ActorController& controller);
  void walk_to_target(ActorController& controller);
  void drive(ActorController& controller, Agent& agent);
  void report_idleness(ActorController& controller, bool drove);

  // In script/scripted_actors.cpp.
  bool can_script(const ActorController& controller) const;
  ScriptedMotion& script_of(ActorController& controller, std::optional<Waypoint> lane = std::nullopt);
  ScriptedMotion& restart_script(ActorController& controller);
  void end_script(ActorController& controller);
  void end_script_at_contact(ActorId actor, std::optional<ActorId> other);
  void end_meet(ActorController& controller);
  void report_meet_decided(ActorController& controller);
  void yield_if_taken_over(ActorController& controller);
  double pace_of(const ActorController& controller, std::optional<double> given) const;
  void change_scripted_lane(ActorController& controller, const ChangeLane& change);
  void advance_script(ActorController& controller);
  void run_script_actions(ActorController& controller);
  void pass_path_end(ActorController& controller, double overrun);
  void pass_lane_end(ScriptedMotion& motion, double overrun);
  void observe_events();

  bool is_done(ActorId actor);
  bool is_under_way(ActorId actor);

  const Scenario* scenario_;
  World world_;
  Traffic traffic_;
  BackgroundTraffic background_;
  Crowd crowd_;
  std::optional<TraceFollower> replay_;
  /// By ActorId. It is a deque because an outside agent may spawn an actor while its own entry is in use.
  std::deque<ActorController> controllers_;
  std::map<std::string, ActorId, std::less<>> by_name_;  ///< All actors but destroyed and replayed ones.
  std::vector<ActorId> outside_agents_;
  std::optional<ActorId> called_agent_;  ///< The vehicle whose agent is in a call, which may call back here.
  std::vector<ActorId> sent_to_goals_;
  std::string firing_event_;  ///< The event whose action is being applied.
};

}  // namespace roadtest
