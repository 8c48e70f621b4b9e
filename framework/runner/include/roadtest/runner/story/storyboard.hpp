#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "roadtest/model/expression.hpp"
#include "roadtest/model/story_transition.hpp"
#include "roadtest/runner/story/entity_test.hpp"

/// A storyboard: a tree of stories, acts, maneuver groups, maneuvers, events and actions, with the triggers
/// that start and stop them. It is const data; a Player runs it.
namespace roadtest::story {

/// Indices into the Storyboard's lists.
enum class ElementId : std::uint32_t {};
enum class VariableId : std::uint32_t {};

using Value = std::variant<double, bool, std::string>;

// Triggers.

struct TimeCondition {
  Threshold threshold;
};

/// Values other than numbers are only ever equal or not.
struct VariableCondition {
  VariableId variable{};
  Rule rule = Rule::equal;
  Value value;
};

enum class ElementState : std::uint8_t { standby, running, complete };

struct StateCondition {
  ElementId element{};
  std::variant<ElementState, Transition> wanted;
};

struct LightCondition {
  std::vector<SignalId> lights;
  LightState state = LightState::red;
};

struct EntityCondition {
  std::vector<EntityId> entities;
  bool all = false;  ///< True if each of the entities must pass the test, and not just one.
  EntityTest test;
};

enum class Edge : std::uint8_t {
  none,
  rising,  ///< This and the next two need an earlier evaluation.
  falling,
  rising_or_falling,
  each_rise,  ///< A rise, where the condition counts as false before its first evaluation.
  /// True from when the condition is first met. It is first tested after its delay, and counts times and
  /// distances from then.
  latched,
};

struct TriggerCondition {
  std::variant<Condition, TimeCondition, VariableCondition, StateCondition, LightCondition, EntityCondition>
      test;
  Edge edge = Edge::none;
  double delay = 0;  ///< Shifts the result by this many seconds.
};

/// Fires when all the conditions of one of its groups hold.
using ConditionGroups = std::vector<std::vector<TriggerCondition>>;

inline std::size_t count_conditions(const ConditionGroups& groups) {
  std::size_t count = 0;
  for (const std::vector<TriggerCondition>& group : groups) count += group.size();
  return count;
}

// Actions.

struct SetVariable {
  enum class Operation : std::uint8_t { set, add, multiply };

  VariableId variable{};
  Operation operation = Operation::set;
  Value value;
};

struct SetEnvironment {
  WeatherSet weather{};
  std::optional<double> friction{};
};

struct ActOnEntities {
  std::vector<EntityId> actors;
  bool adds_triggering_entities = false;  ///< Those that met the start trigger of the act.
  EntityAction action;
};

using StoryAction = std::variant<std::monostate, Action, SetVariable, SetEnvironment, ActOnEntities>;

// The tree.

/// What an event does about the running events of its maneuver.
enum class Priority : std::uint8_t { parallel, overrides, skip };

struct Element {
  ElementKind kind = ElementKind::storyboard;
  std::string name{};
  ElementId parent{};
  std::vector<ElementId> children{};
  ConditionGroups start{};  ///< If it is empty, the element starts with its parent.
  ConditionGroups stop{};
  std::int64_t most_runs = 1;
  Priority priority = Priority::parallel;
  StoryAction action{};
  SourcePosition source{};
};

/// An actor that a storyboard moves. It is absent until an action gives it a position.
struct Entity {
  std::string name;
  Blueprint blueprint;
  Vec2 centre{};  ///< The box's centre in the axes of the reference point: forward, and to the right.
  /// How far the rear axle is behind the reference point. If it is, it trails, and so gives the heading.
  double rear_axle_behind = 0;
  DynamicLimits performance{};
  bool ignores_lanes = false;  ///< True if it goes straight ahead wherever no action steers it.
  std::optional<AgentSpec> agent{};
  bool agent_waits = false;          ///< True if the agent drives only from an ActivateController on.
  bool agent_has_own_speed = false;  ///< True if the storyboard's speeds are not passed on to the agent.
  bool agent_is_under_test = false;  ///< True if the case fails when the agent never gets to drive.
  SourcePosition source{};
  std::vector<SensorSpec> sensors{};
  std::optional<Colour> colour{};
};

struct Storyboard {
  std::vector<Entity> entities{};
  std::vector<Value> variables{};  ///< Their initial values.
  /// The root comes first, and a parent before its children. The root's children are the initial actions,
  /// and then the stories. Its stop trigger ends the run.
  std::vector<Element> elements{Element{}};
  /// Where a route runs against its road, whether a RoutePosition's lane and t count along the route.
  bool lanes_count_along_routes = false;
  /// If true, an entity that does not point along its lane goes straight ahead, and not along the lane.
  bool entities_go_where_they_face = false;
  /// If true, a routing action lasts until its entity is at the route's end, where a scripted one stops.
  bool routes_last_to_their_ends = false;
  bool reports_transitions = true;  ///< If false, only the start of an event is reported, as Fired.

  const Element& element(ElementId id) const { return elements[index_of(id)]; }
  const Entity& entity(EntityId id) const { return entities[index_of(id)]; }
  /// Adds an element as the last child of its `parent`.
  ElementId add(Element element);
};

}  // namespace roadtest::story
