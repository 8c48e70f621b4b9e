#include "story/entities.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include <fmt/core.h>

#include "equipment.hpp"
#include "roadtest/base/overloaded.hpp"
#include "story/agent_route.hpp"
#include "story/entity_tests.hpp"
#include "story/outlook.hpp"

namespace roadtest::story {
namespace {

constexpr Axes both_axes{true, true};

void note_tested_states(const ConditionGroups& groups, std::array<bool, 3>& is_tested) {
  for (const std::vector<TriggerCondition>& group : groups) {
    for (const TriggerCondition& condition : group) {
      const auto* of_entities = std::get_if<EntityCondition>(&condition.test);
      const auto* test = of_entities != nullptr ? std::get_if<LastingStateTest>(&of_entities->test) : nullptr;
      if (test != nullptr) is_tested.at(index_of(test->state)) = true;
    }
  }
}

/// Relative speeds can feed each other, and a trajectory's times can ask for any speed.
void require_sane_speed(const Scene& scene, EntityId entity) {
  constexpr double fastest = 10'000;
  const ScriptedMotion* script = scene.actors().script(scene.actor(entity));
  if (script == nullptr || std::abs(script->speed().target) <= fastest) return;
  throw InputError(fmt::format("at {:.2f} s, this action would move {} at over {:g} m/s", scene.frame().time,
                               scene.storyboard().entity(entity).name, fastest));
}

bool is_timed_trajectory(const PathAction& action) {
  const auto* follower = std::get_if<TrajectoryFollower>(&action);
  return follower != nullptr && follower->is_timed();
}

}  // namespace

template <class Predicate>
void Entities::end_lamp_actions(const Predicate& ends) {
  std::erase_if(lamp_actions_, [&](const LampAction& running) {
    if (!ends(running)) return false;
    --running_[index_of(running.element)];
    return true;
  });
}

/// Starts any EntityAction on one entity.
struct Entities::Starter {
  Entities& entities;
  const Scene& scene;
  ElementId element;
  EntityId entity;

  void operator()(const Teleport& teleport) const {
    if (scene.record(entity).is_deleted) scene.actor(entity);  // Throws, since the entity is absent.
    entities.add(scene, element, entity, scene.resolve(teleport.to));
  }
  void operator()(const AddEntity& add) const { entities.add(scene, element, entity, scene.resolve(add.at)); }
  void operator()(const DeleteEntity& /*action*/) const {
    entities.end_actions(scene, entity, both_axes);
    scene.remove(entity);
  }

  void operator()(const ChangeSpeed& action) const { start_on_speed<SpeedChange>(action); }
  void operator()(const FollowSpeedProfile& action) const { start_on_speed<SpeedProfileFollower>(action); }
  void operator()(const KeepLongitudinalDistance& action) const { start_on_speed<GapKeeper>(action); }
  void operator()(const Synchronize& action) const {
    start_on_speed<Synchronizer>(action);
    if (entities.tests_an_agent_ && !scene.storyboard().entity(entity).agent_is_under_test)
      entities.report_meeting(scene, entity, true);
  }

  void operator()(const MoveToLane& action) const { start_on_path<LaneChanger>(action); }
  void operator()(const MoveToOffset& action) const { start_on_path<OffsetChanger>(action); }
  void operator()(const KeepLateralDistance& action) const { start_on_path<LateralGapKeeper>(action); }
  void operator()(const FollowTrajectory& action) const {
    if (action.timing) entities.end_actions(scene, entity, both_axes);
    start_on_path<TrajectoryFollower>(action);
    if (scene.is_driven(entity)) redirect_agent();
  }

  void operator()(const AssignRoute& action) const { take_route(scene.resolve(*action.route), false); }
  void operator()(const AcquirePosition& action) const {
    const std::array ends{scene.road_point(entity), scene.road_point(scene.resolve(action.goal))};
    take_route(std::make_shared<const RoadRoute>(scene.map(), ends, false), true);
  }

  void operator()(const ActivateController& action) const {
    Mover& mover = entities.mover(entity);
    mover.agent_is_active = action.active && scene.storyboard().entity(entity).agent;
    if (action.active || !std::exchange(mover.agent_has_seat, false) || !scene.is_present(entity)) return;
    entities.end_actions(scene, entity, {.lateral = true});
    scene.actors().release(scene.actor(entity));
    scene.record(entity).trajectory.reset();
    scene.motion(entity);
  }

  void operator()(const SwitchLamp& action) const {
    scene.actors().world().report({scene.actor(entity), action.set});
    entities.end_lamp_actions([&](const LampAction& old) {
      return old.entity == entity && old.action->set.lamp == action.set.lamp;
    });
    const double duration = action.set.mode == LampMode::flashing ? infinity : action.transition_time;
    if (duration == 0) return;
    entities.lamp_actions_.push_back({element, entity, &action, scene.frame().time + duration});
    ++entities.running_[index_of(element)];
  }
  void operator()(const VisibilitySet& set) const {
    scene.actors().world().report({scene.actor(entity), set});
  }

  template <class Run, class Action>
  void start_on_speed(const Action& action) const {
    entities.end_actions(scene, entity, {.longitudinal = true});
    entities.mover(entity).speed = {element, Run(scene, entity, action)};
    ++entities.running_[index_of(element)];
    entities.report_what_agent_is_not_told(scene, entity, element);
  }

  template <class Run, class Action>
  void start_on_path(const Action& action) const {
    entities.end_actions(scene, entity, {.lateral = true});
    if (scene.motion(entity) == nullptr && !scene.is_driven(entity)) return;
    entities.mover(entity).path = {element, Run(scene, entity, action)};
    ++entities.running_[index_of(element)];
    entities.mover(entity).placed_by = element;
    entities.report_what_agent_is_not_told(scene, entity, element);
  }

  void take_route(std::shared_ptr<const RoadRoute> route, bool is_to_goal) const {
    if (scene.storyboard().routes_last_to_their_ends) {
      entities.end_actions(scene, entity, {.lateral = true});
      entities.mover(entity).routing = element;
      ++entities.running_[index_of(element)];
    }
    EntityRecord& record = scene.record(entity);
    record.route = std::move(route);
    if (scene.storyboard().entity(entity).ignores_lanes) scene.resume_lane(entity);
    record.route_is_to_goal = is_to_goal;
    ++record.paths_taken;
    if (ScriptedMotion* motion = scene.motion(entity)) return motion->set_plan(record.route->plan());
    record.trajectory.reset();
    if (scene.is_driven(entity)) redirect_agent();
  }

  void redirect_agent() const {
    send_agent(scene, entity);
    ++scene.record(entity).paths_taken;
  }
};

Entities::Entities(const Storyboard& storyboard)
    : storyboard_(&storyboard),
      state_{std::vector<EntityRecord>(storyboard.entities.size())},
      running_(storyboard.elements.size()),
      has_started_(storyboard.elements.size()),
      tests_an_agent_(std::ranges::any_of(storyboard.entities, &Entity::agent_is_under_test)) {
  for (const Entity& entity : storyboard.entities)
    movers_.push_back({.agent_is_active = entity.agent && !entity.agent_waits});
  for (const Element& element : storyboard.elements) {
    note_tested_states(element.start, is_state_tested_);
    note_tested_states(element.stop, is_state_tested_);
  }
}

// Starting and ending actions.

void Entities::start(ElementId element, EntityId entity, const EntityAction& action, ActorManager& actors) {
  const Scene now = scene(actors);
  // An entity that has no place yet is put at the origin by any initial action, and by a trajectory.
  const bool is_initial = storyboard_->element(element).parent == ElementId{};
  const bool decides_presence = std::holds_alternative<Teleport>(action) ||
                                std::holds_alternative<AddEntity>(action) ||
                                std::holds_alternative<DeleteEntity>(action);
  const bool is_unplaced = !now.is_present(entity) && !now.record(entity).is_deleted;
  if (is_unplaced && !decides_presence && (is_initial || std::holds_alternative<FollowTrajectory>(action)))
    add(now, element, entity, {});
  has_started_[index_of(element)] = true;
  std::visit(Starter{*this, now, element, entity}, action);
}

/// Moves the entity, and adds it if it is absent.
void Entities::add(const Scene& scene, ElementId element, EntityId entity, const Placement& place) {
  Mover& own = mover(entity);
  const bool is_new = !scene.is_present(entity);
  const bool leaves_path = own.path && (std::holds_alternative<LaneChanger>(own.path->action) ||
                                        std::holds_alternative<TrajectoryFollower>(own.path->action));
  end_actions(scene, entity, {.longitudinal = is_new, .lateral = is_new || leaves_path});
  scene.put(entity, place);
  if (is_new) own.agent_has_seat = false;
  own.placed_by = element;
  if (!own.agent_has_seat) return;
  check_agents_place(scene, entity);
  send_agent(scene, entity);
}

void Entities::end_actions(const Scene& scene, EntityId entity, Axes axes) {
  Mover& own = mover(entity);
  if (own.speed && axes.longitudinal) --running_[index_of(std::exchange(own.speed, std::nullopt)->element)];
  if (axes.longitudinal) own.meeting_is_pending = false;
  if (axes.lateral) end_routing(entity);
  if (own.path && (axes.lateral || (axes.longitudinal && is_timed_trajectory(own.path->action)))) {
    const Running<PathAction> ended = *std::exchange(own.path, std::nullopt);
    --running_[index_of(ended.element)];
    std::visit([&](const auto& action) { action.end(scene, entity); }, ended.action);
  }
}

void Entities::end_routing(EntityId entity) {
  if (const auto ended = std::exchange(mover(entity).routing, std::nullopt)) --running_[index_of(*ended)];
}

void Entities::stop_at_end_of_route(const Scene& scene, EntityId entity) {
  constexpr double near_enough = 3;
  const RoadRoute& route = *scene.record(entity).route;
  const std::optional<double> passed = route.s_abreast_of(scene.map(), scene.road_point(entity).lane);
  const double reach = std::max(near_enough, scene.speed(entity) * last_step_);
  if (!passed || *passed < route.stops().back().route_s - reach) return;
  end_actions(scene, entity, both_axes);
  if (ScriptedMotion* motion = scene.motion(entity))
    motion->set_speed(0, storyboard_->entity(entity).performance.deceleration);
}

void Entities::stop(ElementId element, ActorManager& actors) {
  if (!is_running(element)) return;
  end_lamp_actions([&](const LampAction& running) { return running.element == element; });
  for (std::size_t i = 0; i < movers_.size() && is_running(element); ++i) {
    const Mover& own = movers_[i];
    if (own.routing == element) end_routing(id_at<EntityId>(i));
    end_actions(scene(actors), id_at<EntityId>(i),
                {own.speed && own.speed->element == element, own.path && own.path->element == element});
  }
}

void Entities::yield_to_events(ActorManager& actors) {
  for (std::size_t i = 0; i < movers_.size(); ++i) {
    EntityRecord& record = state_.records[i];
    const Axes taken = record.actor ? actors.axes_taken_by_actions(*record.actor) : Axes{};
    std::optional<Running<PathAction>>& path = movers_[i].path;
    if (taken.lateral) {
      // The event has given the script its new path, which the action's own ending would undo.
      if (path) --running_[index_of(std::exchange(path, std::nullopt)->element)];
      end_routing(id_at<EntityId>(i));
      record.trajectory.reset();
      record.is_changing_lane = false;
      ++record.paths_taken;
    }
    if (taken.longitudinal) end_actions(scene(actors), id_at<EntityId>(i), {.longitudinal = true});
  }
}

// The tick.

void Entities::advance(double seconds, ActorManager& actors) {
  const Scene now = scene(actors);
  last_step_ = seconds;
  for (std::size_t i = 0; i < movers_.size(); ++i) advance_actions(now, id_at<EntityId>(i), seconds);
  for (std::size_t i = 0; i < movers_.size(); ++i) {
    const auto entity = id_at<EntityId>(i);
    if (seconds == 0) await_agent(now, entity);
    if (!now.is_present(entity)) continue;
    if (seconds == 0) actors.show_script(now.actor(entity));
    if (movers_[i].agent_is_active && !movers_[i].agent_has_seat)
      with_source_location(storyboard_->entity(entity).source, [&] { hand_over(now, entity); });
    now.record(entity).last_position = now.subject(entity).pose.position;
  }
}

void Entities::advance_actions(const Scene& scene, EntityId entity, double seconds) {
  Mover& own = mover(entity);
  if (!scene.is_present(entity)) return end_actions(scene, entity, both_axes);
  const auto run = [&](auto& running, const auto& advance) {
    const SourcePosition& source = storyboard_->element(running.element).source;
    with_source_location(source, [&] {
      std::visit(advance, running.action);
      require_sane_speed(scene, entity);
    });
  };
  bool has_ended = false;
  if (own.speed) run(*own.speed, [&](auto& action) { has_ended = action.advance(scene, entity, seconds); });
  if (own.meeting_is_pending && std::get<Synchronizer>(own.speed->action).is_decided())
    report_meeting(scene, entity, false);
  if (has_ended) end_actions(scene, entity, {.longitudinal = true});
  if (own.path && scene.motion(entity) == nullptr && !scene.is_driven(entity))
    end_actions(scene, entity, {.lateral = true});
  if (own.path) run(*own.path, [&](auto& action) { action.advance(scene, entity, seconds); });
}

/// Reports an agent under test that does not drive from the start. An absent entity gets an absent actor for
/// that.
void Entities::await_agent(const Scene& scene, EntityId entity) {
  const Entity& spec = storyboard_->entity(entity);
  if (!spec.agent_is_under_test || (scene.is_present(entity) && mover(entity).agent_is_active)) return;
  std::optional<ActorId>& actor = scene.record(entity).actor;
  if (!actor) {
    actor = scene.spawn(entity, {});
    scene.actors().destroy(*actor);
  }
  scene.actors().await_agent(*actor);
}

void Entities::hand_over(const Scene& scene, EntityId entity) {
  Mover& own = mover(entity);
  const AgentSpec& agent = *storyboard_->entity(entity).agent;
  const std::optional<double> aim =
      own.speed ? std::visit([](const auto& action) { return action.final_speed(); }, own.speed->action)
                : std::nullopt;
  const ScriptedMotion* script = scene.actors().script(scene.actor(entity));
  const double speed = aim.value_or(script != nullptr ? script->speed().target : scene.speed(entity));

  const auto* changer = own.path ? std::get_if<LaneChanger>(&own.path->action) : nullptr;
  const auto lane_change = changer != nullptr ? std::optional(changer->rest(scene, entity)) : std::nullopt;
  EntityRecord& record = scene.record(entity);
  record.scripted_speed = scene.speed(entity);
  record.scripted_offset = scene.lane_offset(entity);

  own.agent_has_seat = true;
  // The agent has not seen the earlier Frames, so the sensors start anew, for it and in the trace alike.
  restart_sensors(scene.actors().world(), scene.actor(entity));
  scene.actors().hand_over(scene.actor(entity), agent);
  ++record.paths_taken;
  end_routing(entity);
  if (!scene.is_driven(entity)) return end_actions(scene, entity, both_axes);
  check_agents_place(scene, entity);
  if (speed != 0 || is_given_speed_later(entity)) ask_agent_for_speed(scene, entity, speed);
  if (!agent.to) send_agent(scene, entity);
  if (lane_change) ask_agent_to_change_lane(scene, entity, *lane_change);
  if (own.speed) report_what_agent_is_not_told(scene, entity, own.speed->element);
  if (own.path) report_what_agent_is_not_told(scene, entity, own.path->element);
}

bool Entities::is_given_speed_later(EntityId entity) const {
  return std::ranges::any_of(actions_that_give_speed(*storyboard_, entity),
                             [&](ElementId action) { return !has_started_[index_of(action)]; });
}

// What puts an agent to no test.

void Entities::check_agents_place(const Scene& scene, EntityId entity) {
  const Entity& spec = storyboard_->entity(entity);
  if (!spec.agent_is_under_test || spec.blueprint.kind != ActorKind::vehicle) return;
  if (faces_against_lane(scene, entity)) {
    const std::string reason = spec.name + " faces against its lane, but an agent's route follows the lanes";
    scene.actors().world().report({.what = ActionFailed{"takeover", reason}});
  }
  const bool is_in_junction = scene.map().lane(scene.road_point(entity).lane.lane).junction.has_value();
  if (!mover(entity).path && !is_in_junction && is_off_centre(scene.lane_offset(entity)))
    report_untold(scene, entity, mover(entity).placed_by);
}

/// An agent is told a speed, a lane and a route, but no offset, distance or time of arrival.
void Entities::report_what_agent_is_not_told(const Scene& scene, EntityId entity, ElementId action) {
  const Entity& spec = storyboard_->entity(entity);
  if (!spec.agent_is_under_test || !scene.is_driven(entity)) return;
  const Overloaded is_untold{
      [](const ChangeSpeed& /*action*/) { return false; },
      [](const FollowSpeedProfile& /*action*/) { return false; },
      [](const MoveToLane& move) { return is_off_centre(move.offset); },
      [&](const MoveToOffset& /*action*/) {
        return std::get<OffsetChanger>(mover(entity).path->action).leads_off_centre();
      },
      [&](const FollowTrajectory& /*action*/) {
        const std::shared_ptr<const Curve>& curve = scene.record(entity).trajectory;
        return spec.blueprint.kind == ActorKind::vehicle && curve && strays_from_lanes(scene, *curve);
      },
      [](const auto& /*distance_or_meeting*/) { return true; },
  };
  if (std::visit(is_untold, std::get<ActOnEntities>(storyboard_->element(action).action).action))
    report_untold(scene, entity, action);
}

void Entities::report_untold(const Scene& scene, EntityId entity, ElementId action) const {
  scene.actors().world().report({scene.actor(entity), ActionPending{event_of(action)}});
}

void Entities::report_meeting(const Scene& scene, EntityId entity, bool is_pending) {
  mover(entity).meeting_is_pending = is_pending;
  scene.actors().world().report({.what = ActionPending{event_of(mover(entity).speed->element), is_pending}});
}

/// Empty for an initial action.
const std::string& Entities::event_of(ElementId action) const {
  return storyboard_->element(storyboard_->element(action).parent).name;
}

void Entities::observe(ActorManager& actors) {
  const Scene now = scene(actors);
  end_lamp_actions([&](const LampAction& running) {
    return Threshold{Rule::greater_or_equal, running.end}.is_met_by(now.frame().time);
  });
  for (std::size_t i = 0; i < movers_.size(); ++i) {
    const auto entity = id_at<EntityId>(i);
    if (!now.is_present(entity)) {
      now.record(entity).in_state_since = {};
      continue;
    }
    measure(now, entity);
    if (movers_[i].routing) stop_at_end_of_route(now, entity);
    const std::optional<Running<PathAction>>& path = movers_[i].path;
    const bool is_moved = now.is_driven(entity) || actors.script(now.actor(entity)) != nullptr;
    const auto is_over = [&](const auto& action) { return !is_moved || action.is_over(now, entity); };
    if (path && std::visit(is_over, path->action)) end_actions(now, entity, {.lateral = true});
  }
}

void Entities::measure(const Scene& scene, EntityId entity) const {
  EntityRecord& record = scene.record(entity);
  const Subject subject = scene.subject(entity);
  record.odometer += distance(record.last_position, subject.pose.position);
  const Vec3 before = std::exchange(record.last_velocity, subject.velocity).value_or(subject.velocity);
  record.acceleration = last_step_ > 0 ? (subject.velocity - before) / last_step_ : Vec3{};
  for (std::size_t state = 0; state < is_state_tested_.size(); ++state) {
    std::optional<double>& since = record.in_state_since.at(state);
    const bool is_in =
        is_state_tested_.at(state) && is_in_state(scene, entity, id_at<LastingStateTest::State>(state));
    since = is_in ? std::optional(since.value_or(scene.frame().time)) : std::nullopt;
  }
}

}  // namespace roadtest::story
