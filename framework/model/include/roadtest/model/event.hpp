#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <variant>

#include "roadtest/map/lane.hpp"
#include "roadtest/model/actor.hpp"
#include "roadtest/model/appearance.hpp"
#include "roadtest/model/route.hpp"
#include "roadtest/model/story_transition.hpp"
#include "roadtest/model/walk.hpp"

namespace roadtest {

/// The actor was given a destination. The random targets of a roaming or wandering actor are not reported.
struct GoalSet {
  Vec3 goal;

  bool operator==(const GoalSet&) const = default;
};

/// The actor's body is in contact with another. A lasting contact is reported every tick, once per pair.
struct Collision {
  std::optional<ActorId> other;  ///< Empty for a collision with a map object.
  double impulse = 0;            ///< In N s; 0 when not known.

  bool operator==(const Collision&) const = default;
};

/// A corner of the actor's body crossed a road mark.
struct LaneInvasion {
  MarkType mark = MarkType::none;

  bool operator==(const LaneInvasion&) const = default;
};

enum class WalkerEvent : std::uint8_t {
  stop_and_check,
  wait_for_light,
  wait_for_vehicle,
  enter_road,
  leave_road,
  stuck,
  replan,
  arrive,
};

std::string_view name(WalkerEvent event);

/// One of the scenario's own `events` fired.
struct Fired {
  std::string name;

  bool operator==(const Fired&) const = default;
};

/// The condition of one of the scenario's `events` held, but one of its actions could not be carried out.
struct ActionFailed {
  std::string event;  ///< The event's name.
  std::string reason;

  bool operator==(const ActionFailed&) const = default;
};

/// The actor's external agent crashed, hung or gave an invalid answer. The run ends with this Frame.
struct AgentFailed {
  std::string reason;

  bool operator==(const AgentFailed&) const = default;
};

/// The actor's external agent was not asked for a control on its first step, as when an action holds the
/// pedals. If it is asked later, that is reported too, with `idle` false.
struct AgentIdle {
  bool idle = true;

  bool operator==(const AgentIdle&) const = default;
};

/// The actor's agent sees others through an imperfect sensor, which is at the centre of the actor's body.
struct SensorMounted {
  double range = 0;
  double fov = 0;      ///< The whole horizontal angle, in radians.
  double latency = 0;  ///< The age of what the agent is told, in seconds.

  bool operator==(const SensorMounted&) const = default;
};

/// Whether a sensor lists an actor (`detected`), or else why not.
enum class Visibility : std::uint8_t { out_of_view, occluded, dropped, detected };

std::string_view name(Visibility visibility);

/// A change in what the actor's sensor told its agent of another actor, which is out of view until the first
/// such event. Like a Control, it belongs to the step before this Frame.
struct VisibilityChanged {
  ActorId other{};
  Visibility visibility = Visibility::out_of_view;

  bool operator==(const VisibilityChanged&) const = default;
};

/// The actor's `meet` has yet to test anything or, with no actor, a storyboard's event has yet to move an
/// entity that an agent under test is to meet. Once it has, that is reported too, with `pending` false.
struct ActionPending {
  std::string event;  ///< The name of the event that started the action.
  bool pending = true;

  bool operator==(const ActionPending&) const = default;
};

/// Something that happened in one tick. A Route or Walk event holds the result of a path search, and a
/// Weather event the weather from now on.
struct Event {
  std::optional<ActorId> actor;  ///< Nothing for an event of the whole scenario.
  /// Traces store the alternative's index, so a new alternative goes last.
  std::variant<GoalSet, Route, Walk, Collision, LaneInvasion, WalkerEvent, Fired, ActionFailed, AgentFailed,
               AgentIdle, SensorMounted, VisibilityChanged, ActionPending, StoryTransition, LampSet,
               VisibilitySet, WeatherSet, Weather, ScenerySet, PaintSet, SensorAttached, SensorDetached>
      what;

  bool operator==(const Event&) const = default;
};

/// True for the kinds of event that have no actor.
inline bool is_of_scenario(const Event& event) {
  return std::holds_alternative<Fired>(event.what) || std::holds_alternative<ActionFailed>(event.what) ||
         std::holds_alternative<StoryTransition>(event.what) ||
         std::holds_alternative<WeatherSet>(event.what) || std::holds_alternative<Weather>(event.what) ||
         std::holds_alternative<ScenerySet>(event.what);
}

/// True for the event of a failed action or a failed agent.
inline bool is_failure(const Event& event) {
  return std::holds_alternative<ActionFailed>(event.what) || std::holds_alternative<AgentFailed>(event.what);
}

/// `goal`, `route`, `walk`, `collision`, `lane_invasion`, `fired`, `action_failed`, `agent_failed`,
/// `agent_idle`, `sensor`, `visibility`, `action_pending`, `transition`, `lamp`, `visible`, `weather`,
/// `scenery`, `paint`, `sensor_attached`, `sensor_detached`, or a walker event's own name.
std::string_view kind_name(const Event& event);

}  // namespace roadtest
