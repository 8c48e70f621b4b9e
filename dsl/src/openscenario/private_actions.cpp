#include <algorithm>
#include <cmath>

#include <fmt/core.h>

#include "limits.hpp"
#include "openscenario/reading.hpp"

namespace roadtest::dsl::openscenario {
namespace {

using story::Dynamics;
using story::EntityId;
using MaybeAction = std::optional<story::EntityAction>;

/// Who carries out a private action, and when.
struct Subject {
  std::span<const EntityId> actors;
  bool is_initial = false;
  Reading& reading;

  bool is_dialect() const { return reading.file.is_scenario_runner; }
  EntityId other(const Element& element) const { return read_entity_ref(element, reading); }
  void note_given_speed() const {
    for (const EntityId actor : actors) reading.driving[index_of(actor)].is_given_speed = true;
  }
};

std::optional<TransitionShape> read_transition_shape(const Element& dynamics) {
  return dynamics.choice<std::optional<TransitionShape>>("dynamicsShape",
                                                         {{"step", std::nullopt},
                                                          {"linear", TransitionShape::linear},
                                                          {"sinusoidal", TransitionShape::sinusoidal},
                                                          {"cubic", TransitionShape::cubic}});
}

bool is_following(const Element& element) { return element.is("followingMode", "follow", "position"); }

Dynamics read_dynamics(const Element& element) {
  using enum Dynamics::Dimension;
  if (element.has("followingMode")) is_following(element);
  const auto dimension = element.choice<Dynamics::Dimension>(
      "dynamicsDimension", {{"time", time}, {"distance", distance}, {"rate", rate}});
  // The target says which way a rate goes, so its sign adds nothing.
  return {read_transition_shape(element), dimension,
          dimension == rate ? std::abs(element.number("value")) : element.extent("value")};
}

std::optional<story::DynamicLimits> read_constraints(const Element& action) {
  const Element limits = action.optional_child("DynamicConstraints");
  if (!limits) return std::nullopt;
  return read_dynamic_limits(limits);
}

double read_speed(const Element& element, std::string_view attribute) {
  const double speed = element.number(attribute);
  if (std::abs(speed) > limits::speed)
    element.refuse_value(attribute, fmt::format("is too fast: the limit is {} m/s", limits::speed));
  return speed;
}

story::SpeedTarget read_relative_speed(const Element& target, EntityId entity) {
  if (target.is("speedTargetValueType", "delta", "factor")) return {read_speed(target, "value"), entity};
  return {.entity = entity, .factor = target.number("value")};
}

// Along the lane.

MaybeAction read_speed_action(const Element& element, const Subject& subject) {
  story::ChangeSpeed action{.dynamics = read_dynamics(element.child("SpeedActionDynamics"))};
  const Element target =
      element.child("SpeedActionTarget").only_child({"AbsoluteTargetSpeed", "RelativeTargetSpeed"});
  if (target.name() == "AbsoluteTargetSpeed") {
    action.target.value = read_speed(target, "value");
  } else {
    action.target = read_relative_speed(target, subject.other(target));
    action.continuous = target.flag("continuous");
  }
  subject.note_given_speed();
  if (subject.is_dialect() && subject.is_initial) action.dynamics = {};
  if (subject.is_dialect() && !subject.is_initial) {
    action.dynamics_are_duration = true;
    if (action.dynamics.dimension == Dynamics::Dimension::rate)
      action.dynamics.dimension = Dynamics::Dimension::time;
  }
  return action;
}

MaybeAction read_speed_profile(const Element& element, const Subject& subject) {
  story::FollowSpeedProfile action{.smooth = is_following(element),
                                   .limits = read_constraints(element).value_or(story::DynamicLimits{})};
  if (element.has("entityRef")) action.relative_to = subject.other(element);
  for (const Element& entry : element.children("SpeedProfileEntry", 1))
    action.entries.push_back({read_speed(entry, "speed"), entry.optional_extent("time")});
  subject.note_given_speed();
  return action;
}

MaybeAction read_longitudinal_distance(const Element& element, const Subject& subject) {
  using Displacement = story::KeepLongitudinalDistance::Displacement;
  if (element.has("distance") == element.has("timeGap"))
    element.refuse("<LongitudinalDistanceAction> needs either distance or timeGap");
  story::KeepLongitudinalDistance action{.entity = subject.other(element),
                                         .distance = element.optional_number("distance").value_or(0),
                                         .time_gap = element.optional_number("timeGap"),
                                         .freespace = element.flag("freespace"),
                                         .continuous = element.flag("continuous"),
                                         .coordinates = read_coordinates(element),
                                         .limits = read_constraints(element)};
  if (subject.is_dialect() && !action.limits) action.limits.emplace();
  if (element.has("displacement")) {
    action.displacement =
        element.choice<Displacement>("displacement", {{"any", Displacement::any},
                                                      {"trailingReferencedEntity", Displacement::trailing},
                                                      {"leadingReferencedEntity", Displacement::leading}});
  }
  return action;
}

MaybeAction read_synchronize(const Element& element, const Subject& subject) {
  story::Synchronize action{
      .master = read_entity_ref(element, subject.reading, "masterEntityRef"),
      .masters_target = read_position(element.child("TargetPositionMaster"), subject.reading),
      .target = read_position(element.child("TargetPosition"), subject.reading),
      .masters_tolerance = element.optional_extent("targetToleranceMaster"),
      .tolerance = element.optional_extent("targetTolerance"),
      .is_proportional = subject.is_dialect()};
  const Element final_speed = element.optional_child("FinalSpeed");
  if (!final_speed) return action;
  const Element speed = final_speed.only_child({"AbsoluteSpeed", "RelativeSpeedToMaster"});
  action.final_speed = speed.name() == "AbsoluteSpeed" ? story::SpeedTarget{read_speed(speed, "value")}
                                                       : read_relative_speed(speed, action.master);
  if (const Element by_distance = speed.optional_child("TargetDistanceSteadyState")) {
    action.steady_distance = by_distance.extent("distance");
  } else if (const Element by_time = speed.optional_child("TargetTimeSteadyState")) {
    action.steady_time = by_time.extent("time");
  }
  return action;
}

// Across the lane.

MaybeAction read_lane_change(const Element& element, const Subject& subject) {
  const Element target =
      element.child("LaneChangeTarget").only_child({"AbsoluteTargetLane", "RelativeTargetLane"});
  story::MoveToLane action{.lane = target.integer("value"),
                           .offset = element.optional_number("targetLaneOffset").value_or(0),
                           .dynamics = read_dynamics(element.child("LaneChangeActionDynamics"))};
  if (target.name() == "RelativeTargetLane") action.relative_to = subject.other(target);
  if (!subject.is_dialect()) return action;
  constexpr double usual_distance = 25;
  if (action.relative_to && !subject.actors.empty()) action.relative_to = subject.actors.front();
  const bool has_distance = action.dynamics.dimension == Dynamics::Dimension::distance;
  action.dynamics = {TransitionShape::sinusoidal, Dynamics::Dimension::distance,
                     has_distance ? action.dynamics.value : usual_distance};
  return action;
}

/// ScenarioRunner's controllers steer to an offset in their own time.
story::MoveToOffset steered(story::MoveToOffset action) {
  action.shape = TransitionShape::sinusoidal;
  action.max_acceleration = 1;
  action.is_rightward = true;
  return action;
}

MaybeAction read_lane_offset(const Element& element, const Subject& subject) {
  const Element target =
      element.child("LaneOffsetTarget").only_child({"AbsoluteTargetLaneOffset", "RelativeTargetLaneOffset"});
  const Element dynamics = element.child("LaneOffsetActionDynamics");
  story::MoveToOffset action{.offset = target.number("value"),
                             .shape = read_transition_shape(dynamics),
                             .max_acceleration = dynamics.limit("maxLateralAcc"),
                             .continuous = element.flag("continuous")};
  if (target.name() == "RelativeTargetLaneOffset") action.relative_to = subject.other(target);
  return subject.is_dialect() ? steered(action) : action;
}

/// To ScenarioRunner a lateral distance is a lane offset, relative to that of the other entity.
story::MoveToOffset as_offset(const story::KeepLateralDistance& action, const Subject& subject) {
  const auto half_width = [&](EntityId id) {
    return subject.reading.storyboard.entity(id).blueprint.half_size.y;
  };
  const double widths = action.freespace && !subject.actors.empty()
                            ? half_width(action.entity) + half_width(subject.actors.front())
                            : 0;
  return steered({.offset = action.distance + (action.distance > 0 ? widths : -widths),
                  .relative_to = action.entity,
                  .continuous = action.continuous});
}

MaybeAction read_lateral_distance(const Element& element, const Subject& subject) {
  story::KeepLateralDistance action{.entity = subject.other(element),
                                    .distance = element.optional_number("distance").value_or(0),
                                    .freespace = element.flag("freespace"),
                                    .continuous = element.flag("continuous"),
                                    .coordinates = read_coordinates(element),
                                    .limits = read_constraints(element)};
  if (subject.is_dialect()) return as_offset(action, subject);
  if (element.has("displacement")) {
    action.side =
        element.choice<std::optional<Side>>("displacement", {{"any", std::nullopt},
                                                             {"leftToReferencedEntity", Side::left},
                                                             {"rightToReferencedEntity", Side::right}});
  }
  return action;
}

// Routing.

MaybeAction read_teleport(const Element& element, const Subject& subject) {
  return story::Teleport{read_position(element.child("Position"), subject.reading)};
}

MaybeAction read_assign_route(const Element& element, const Subject& subject) {
  return story::AssignRoute{read_route(element.only_child(), subject.reading)};
}

MaybeAction read_acquire_position(const Element& element, const Subject& subject) {
  return story::AcquirePosition{read_position(element.child("Position"), subject.reading)};
}

/// Version 1.0 has the trajectory in the action itself.
Element trajectory_in(const Element& action) {
  if (const Element reference = action.optional_child("TrajectoryRef")) return reference.only_child();
  const Element reference = action.optional_child("CatalogReference");
  return reference ? reference : action.child("Trajectory");
}

MaybeAction read_follow_trajectory(const Element& element, const Subject& subject) {
  story::FollowTrajectory action{
      .trajectory = read_trajectory(trajectory_in(element), subject.reading),
      .smooth = is_following(element.child("TrajectoryFollowingMode")),
      .start_distance = element.optional_extent("initialDistanceOffset").value_or(0)};
  const Element reference = element.child("TimeReference");
  if (const Element timing = reference.optional_child("Timing")) {
    action.timing = {timing.is("domainAbsoluteRelative", "absolute", "relative"), timing.number("scale"),
                     timing.number("offset")};
    if (action.timing->scale <= 0) timing.refuse_value("scale", "is not more than 0");
  } else {
    reference.optional_child("None");
  }
  return action;
}

// Controllers.

/// An agent drives along and across the lane alike, so either domain hands the entity over.
MaybeAction switch_controller(const Element& element, std::optional<bool> longitudinal,
                              std::optional<bool> lateral, const Subject& subject) {
  if (!longitudinal && !lateral) return std::nullopt;
  const bool active = longitudinal == true || lateral == true;
  for (const EntityId actor : subject.actors) {
    Driving& driving = subject.reading.driving[index_of(actor)];
    driving.is_activated |= active;
    if (driving.has_agent && active && longitudinal != lateral)
      subject.reading.warn(element,
                           "this activates one domain of the controller, but the agent takes over both");
  }
  return story::ActivateController{active};
}

MaybeAction read_activate_controller(const Element& element, const Subject& subject) {
  element.ignore({"controllerRef", "objectControllerRef"});
  const std::optional<bool> longitudinal = element.optional_flag("longitudinal");
  const std::optional<bool> lateral = element.optional_flag("lateral");
  const bool sets_animation = element.optional_flag("animation").has_value();
  const bool sets_lighting = element.optional_flag("lighting").has_value();
  if (subject.is_dialect()) {
    for (const EntityId actor : subject.actors)
      subject.reading.driving[index_of(actor)].uses_autopilot |= longitudinal == true;
    return switch_controller(element, longitudinal, longitudinal, subject);
  }
  if (!longitudinal && !lateral && !sets_animation && !sets_lighting)
    return switch_controller(element, true, true, subject);
  return switch_controller(element, longitudinal, lateral, subject);
}

MaybeAction read_assign_controller(const Element& element, const Subject& subject) {
  element.ignore({"activateAnimation", "activateLighting"});
  const std::optional<bool> longitudinal = element.optional_flag("activateLongitudinal");
  const std::optional<bool> lateral = element.optional_flag("activateLateral");
  bool is_autopilot = false;
  bool has_agent = false;
  for (const EntityId actor : subject.actors) {
    is_autopilot =
        read_controller(element.only_child(), actor, subject.is_initial, subject.reading) || is_autopilot;
    has_agent = has_agent || subject.reading.driving[index_of(actor)].has_agent;
  }
  if (subject.actors.empty()) element.ignore_all();
  if (longitudinal == true || lateral == true)
    return switch_controller(element, longitudinal, lateral, subject);
  return has_agent ? MaybeAction() : story::ActivateController{is_autopilot};
}

MaybeAction read_override(const Element& element, const Subject& /*subject*/) {
  for (const std::string_view name :
       {"Throttle", "Brake", "Clutch", "ParkingBrake", "SteeringWheel", "Gear"}) {
    const Element input = element.optional_child(name);
    if (!input) continue;
    if (input.flag("active"))
      input.refuse(fmt::format("an active <{}> in <OverrideControllerValueAction> is not supported", name));
    input.ignore_all();
  }
  return std::nullopt;
}

using PrivateTable = Table<MaybeAction(const Element&, const Subject&)>;

/// Before version 1.3, one `<ControllerAction>` holds several of these.
const PrivateTable& controller_table() {
  static const PrivateTable table{
      {"AssignControllerAction", read_assign_controller,
       "A controller that roadtest does not have is named in a warning."},
      {"ActivateControllerAction", read_activate_controller,
       "Hands the entity to its agent, along and across the lane alike, or takes it back, whichever "
       "controller it names."},
      {"OverrideControllerValueAction", read_override, "An override that is active is refused."},
  };
  return table;
}

MaybeAction read_controller_action(const Element& element, const Subject& subject) {
  MaybeAction last;
  for (const Element& part : element.children()) {
    if (MaybeAction action = controller_table().read(part, subject)) last = std::move(action);
  }
  return last;
}

// Appearance.

MaybeAction read_visibility(const Element& element, const Subject& /*subject*/) {
  return VisibilitySet{element.flag("graphics"), element.flag("sensors"), element.flag("traffic")};
}

MaybeAction read_light_state(const Element& element, const Subject& /*subject*/) {
  const Element lamp = element.child("LightType").only_child({"VehicleLight", "UserDefinedLight"});
  const Element state = element.child("LightState");
  state.ignore({"Color", "luminousIntensity", "flashingOnDuration", "flashingOffDuration"});
  const LampSet set{
      lamp.label(lamp.name() == "VehicleLight" ? "vehicleLightType" : "userDefinedLightType"),
      state.choice<LampMode>(
          "mode", {{"on", LampMode::on}, {"off", LampMode::off}, {"flashing", LampMode::flashing}})};
  return story::SwitchLamp{set, element.optional_extent("transitionTime").value_or(0)};
}

MaybeAction read_animation(const Element& element, const Subject& /*subject*/) {
  element.ignore_all();
  return std::nullopt;
}

const PrivateTable& private_table() {
  static const PrivateTable table{
      {"TeleportAction", read_teleport},
      {"LongitudinalAction/SpeedAction", read_speed_action,
       "Its `followingMode` makes no difference, nor does a lane change's."},
      {"LongitudinalAction/SpeedProfileAction", read_speed_profile},
      {"LongitudinalAction/LongitudinalDistanceAction", read_longitudinal_distance,
       "With no `DynamicConstraints`, the entity is put at the distance."},
      {"LateralAction/LaneChangeAction", read_lane_change},
      {"LateralAction/LaneOffsetAction", read_lane_offset},
      {"LateralAction/LateralDistanceAction", read_lateral_distance},
      {"SynchronizeAction", read_synchronize},
      {"RoutingAction/AssignRouteAction", read_assign_route,
       "Every `routeStrategy` gives the shortest route."},
      {"RoutingAction/AcquirePositionAction", read_acquire_position},
      {"RoutingAction/FollowTrajectoryAction", read_follow_trajectory},
      {"RoutingAction/RandomRouteAction", nullptr},
      {"ActivateControllerAction", read_activate_controller, "As in a `ControllerAction`."},
      {"ControllerAction", read_controller_action, "See the next table."},
      {"VisibilityAction", read_visibility,
       "An event in the trace. `sensors=\"false\"` hides the entity from cameras and rays. A "
       "`SensorReferenceSet` is refused."},
      {"AppearanceAction/LightStateAction", read_light_state,
       "An event in the trace, with the lamp and its mode."},
      {"AppearanceAction/AnimationAction", read_animation, "It has no effect, and ends at once."},
      {"TrailerAction/ConnectTrailerAction", nullptr},
      {"TrailerAction/DisconnectTrailerAction", nullptr},
  };
  return table;
}

}  // namespace

std::span<const Support> private_action_support() { return private_table().support(); }
std::span<const Support> controller_action_support() { return controller_table().support(); }

MaybeAction read_private_action(const Element& action, std::span<const EntityId> actors, bool is_initial,
                                Reading& reading) {
  const Subject subject{actors, is_initial, reading};
  return private_table().read_in(action, subject);
}

story::DynamicLimits read_dynamic_limits(const Element& element) {
  return {element.limit("maxSpeed"), element.limit("maxAcceleration"), element.limit("maxDeceleration"),
          element.limit("maxAccelerationRate"), element.limit("maxDecelerationRate")};
}

story::Coordinates read_coordinates(const Element& element) {
  using enum story::Coordinates;
  if (!element.has("coordinateSystem")) return entity;
  return element.choice<story::Coordinates>(
      "coordinateSystem", {{"entity", entity}, {"road", road}, {"lane", lane}, {"trajectory", trajectory}});
}

}  // namespace roadtest::dsl::openscenario
