#include "roadtest/runner/actor_manager.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include <fmt/core.h>

#include "roadtest/agents/basic_agent.hpp"
#include "roadtest/agents/behavior_agent.hpp"
#include "roadtest/agents/constant_velocity_agent.hpp"
#include "roadtest/base/overloaded.hpp"
#include "roadtest/routing/route_planner.hpp"
#include "site_approach.hpp"
#include "start_lanes.hpp"

namespace roadtest {
namespace {

constexpr Control parked{.brake = 1, .hand_brake = true};

}  // namespace

ActorManager::OwnedAgent::OwnedAgent(std::unique_ptr<Agent> owned, std::string name)
    : agent(std::move(owned)), vehicle_name(std::move(name)) {}

ActorManager::OwnedAgent::OwnedAgent(const OwnedAgent& other)
    : agent(other.agent ? other.agent->clone() : nullptr), vehicle_name(other.vehicle_name) {
  if (other.agent && !agent) {
    throw InputError(
        fmt::format("this run cannot be copied: an outside agent drives {}, and its state cannot be copied",
                    vehicle_name));
  }
}

bool ActorManager::has_agent(const ActorController& controller) const {
  return controller.driver.agent || traffic_.contains(controller.id);
}

/// Calls `call` with the vehicle's own agent, or else with its autopilot. Does nothing if it has neither.
template <class Call>
void ActorManager::call_agent(ActorController& controller, const Call& call) {
  called_agent_ = controller.id;
  try {
    if (controller.driver.agent) {
      call(*controller.driver.agent);
    } else if (auto pilot = autopilot(controller.id)) {
      call(*pilot);
    }
  } catch (const AgentFailure& failure) {
    report_failure(controller, failure);
  } catch (...) {
    called_agent_.reset();
    throw;
  }
  called_agent_.reset();
}

void ActorManager::report_failure(ActorController& controller, const AgentFailure& failure) {
  world_.report({controller.id, AgentFailed{failure.what()}});
  controller.driver = {};
  if (world_.frame().state(controller.id).present) world_.apply_control(controller.id, parked);
}

// Keeping the actors, and starting their agents.

ActorManager::ActorManager(const Scenario& scenario)
    : scenario_(&scenario),
      world_(*scenario.town,
             {.step = scenario.step, .friction = scenario.friction, .quirks = scenario.quirks}),
      traffic_(*scenario.town),
      background_(scenario),
      crowd_(*scenario.town, scenario.walk_budget, scenario.quirks) {
  for (const auto& [light, state] : scenario.held_lights) world_.hold_light(light, state);
}

void ActorManager::destroy(ActorId actor) {
  world_.destroy(actor);
  traffic_.remove(actor);
  crowd_.remove(actor);
  const auto named = by_name_.find(world_.frame().info(actor).name);
  if (named != by_name_.end() && named->second == actor) by_name_.erase(named);
  // The controller is cleared by `update`, because an outside agent may be destroying its own vehicle.
}

ActorManager::ActorController& ActorManager::controller_of(ActorId actor) {
  while (controllers_.size() <= index_of(actor))
    controllers_.push_back({.id = id_at<ActorId>(controllers_.size())});
  return controllers_[index_of(actor)];
}

ActorManager::ActorController& ActorManager::controller_named(const std::string& name) {
  const auto found = by_name_.find(name);
  if (found == by_name_.end() || background_.is_away(found->second)) throw InputError(name + " is not there");
  return controller_of(found->second);
}

AgentContext ActorManager::context_of(ActorId vehicle, Random random) {
  return {.town = *scenario_->town,
          .vehicle = vehicle,
          .random = random,
          .budget = scenario_->route_budget,
          .actors = this};
}

void ActorManager::start_agent(ActorController& controller, const ActorSpec& actor) {
  if (!actor.agent) return;
  const auto approach = actor.agent->to ? std::nullopt : site_approach_of(*scenario_, actor);
  start_agent(controller, *actor.agent, approach ? approach->way : RoamingWay{});
}

void ActorManager::start_agent(ActorController& controller, const AgentSpec& spec, const RoamingWay& way) {
  if (world_.frame().info(controller.id).kind == ActorKind::vehicle)
    with_source_location(spec.source, [&] { require_lane_to_join(world_, controller.id); });
  try {
    with_source_location(spec.source, [&] { attach_agent(controller, spec.driver, way); });
  } catch (const AgentFailure& failure) {
    report_failure(controller, failure);
  }
  if (has_agent(controller)) world_.watch_lane_invasions(controller.id);
  if (spec.to) send(controller, *spec.to, spec.via);
}

void ActorManager::attach_agent(ActorController& controller, const Driver& driver, const RoamingWay& way) {
  const std::string name = world_.frame().info(controller.id).name;
  AgentContext context = context_of(controller.id, Random::stream(scenario_->seed, name));
  context.way = way;
  const auto own = [&](std::unique_ptr<Agent> agent) { controller.driver = {std::move(agent), name}; };
  const Overloaded attach{
      [&](const BasicAgentOptions& options) { own(std::make_unique<BasicAgent>(world_, context, options)); },
      [&](const BehaviorOptions& options) { own(std::make_unique<BehaviorAgent>(world_, context, options)); },
      [&](const ConstantVelocityOptions& options) {
        own(std::make_unique<ConstantVelocityAgent>(world_, context, options));
      },
      [&](const AutopilotOptions& options) { traffic_.add(world_, context, options); },
      [&](const WalkerOptions& options) { crowd_.add(world_, controller.id, options, context.random); },
      [&](const AgentFactory& factory) {
        own(factory(world_, context));
        controller.outside = true;
        outside_agents_.push_back(controller.id);
      },
  };
  std::visit(attach, driver);
}

void ActorManager::send(ActorController& controller, const Place& to, const std::vector<Place>& via) {
  const ActorKind kind = world_.frame().info(controller.id).kind;
  const Location goal = find(to, controller.id);
  if (!std::exchange(controller.has_goal, true)) sent_to_goals_.push_back(controller.id);
  controller.stranded = false;
  // Where lanes overlap, a site's place under the vehicle tells on which of them the route starts.
  const bool names_its_lane = !via.empty() && std::holds_alternative<AtSite>(via.front().where) &&
                              find(via.front(), controller.id).pose.position.xy() ==
                                  world_.frame().state(controller.id).pose.position.xy();
  // Goals that come in one Frame, before any route, are the stops of one route.
  for (const Place& place : std::span(via).subspan(names_its_lane ? 1 : 0))
    world_.report({controller.id, GoalSet{find(place, controller.id).pose.position}});
  world_.report({controller.id, GoalSet{goal.pose.position}});

  if (kind == ActorKind::walker) {
    with_source_location(to.source, [&] { crowd_.go_to(world_, controller.id, goal.pose.position); });
    return;
  }
  std::vector<Waypoint> stops;
  if (!names_its_lane) stops.push_back(world_.lane_position(controller.id).waypoint);
  for (const Place& place : via) stops.push_back(lane_of_goal(place, find(place, controller.id)));
  stops.push_back(lane_of_goal(to, goal));
  call_agent(controller, [&](Agent& agent) {
    if (via.empty()) {
      with_source_location(to.source, [&] { agent.set_destination(world_, stops.back()); });
      return;
    }
    RoutePlanner planner(*scenario_->town,
                         {.budget = scenario_->route_budget,
                          .quirks = scenario_->quirks,
                          .vehicle = VehicleSize::of(world_.frame().info(controller.id).half_size)});
    const Route route = with_source_location(to.source, [&] { return route_through(planner, stops); });
    world_.report({controller.id, route});
    controller.stranded = route.report.status != SearchStatus::success;
    if (!controller.stranded) agent.set_route(world_, route);
  });
}

/// Forgets the goal of an actor that no agent moves any more, so that `all_done` does not count it as
/// arrived.
void ActorManager::drop_goal(ActorController& controller) {
  if (std::exchange(controller.has_goal, false)) std::erase(sent_to_goals_, controller.id);
  controller.stranded = false;
}

Autopilot ActorManager::engage_autopilot(ActorId vehicle, Random random) {
  if (traffic_.contains(vehicle)) return traffic_.autopilot(vehicle);
  if (controller_of(vehicle).driver.agent && called_agent_ != vehicle) {
    throw InputError(fmt::format("{} already has an agent, so the autopilot cannot drive it",
                                 world_.frame().info(vehicle).name));
  }
  end_script(controller_of(vehicle));
  return traffic_.add(world_, context_of(vehicle, random));
}

void ActorManager::release_autopilot(ActorId vehicle) {
  if (!traffic_.contains(vehicle)) return;
  traffic_.remove(vehicle);
  if (ActorController& controller = controller_of(vehicle); !has_agent(controller)) drop_goal(controller);
}

std::optional<Autopilot> ActorManager::autopilot(ActorId vehicle) {
  return traffic_.contains(vehicle) ? std::optional(traffic_.autopilot(vehicle)) : std::nullopt;
}

void ActorManager::join_crowd(ActorId walker, const WalkerOptions& options, Random random) {
  if (!crowd_.contains(walker)) crowd_.add(world_, walker, options, random);
  end_script(controller_of(walker));
  controller_of(walker).walk_target.reset();
}

void ActorManager::leave_crowd(ActorId walker) {
  crowd_.remove(walker);
  drop_goal(controller_of(walker));
  world_.apply_control(walker, WalkerControl{.direction = world_.frame().state(walker).forward});
}

// Actions.

void ActorManager::validate(const Action& action) const {
  const auto check = [&](const Place& place, ActorKind kind) {
    if (!std::holds_alternative<AheadOf>(place.where)) find(place, kind, {});
  };
  const Overloaded check_places{
      [&](const WalkTo& walk) { check(walk.to, ActorKind::walker); },
      [&](const SetDestination& set) { check(set.to, ActorKind::walker); },
      [&](const FollowPath& follow) {
        for (const Place& place : follow.path) check(place, ActorKind::walker);
      },
      [&](const Meet& meet) { check(meet.at, ActorKind::walker); },
      [&](const Spawn& spawn) {
        const ActorSpec& actor = spawn.actor;
        check(actor.at, actor.blueprint.kind);
        if (actor.agent && actor.agent->to) check(*actor.agent->to, actor.blueprint.kind);
      },
      [](const auto& /*has_no_place*/) {},
  };
  std::visit(check_places, action);
}

void ActorManager::apply(const Action& action, const std::string& event) {
  firing_event_ = event;
  std::visit([this](const auto& one) { apply_one(one); }, action);
  note_axes(action);
}

void ActorManager::note_axes(const Action& action) {
  const auto take = [&](const std::string& actor, Axes axes) {
    Axes& taken = controller_named(actor).taken_by_actions;
    taken = {taken.longitudinal || axes.longitudinal, taken.lateral || axes.lateral};
  };
  const Overloaded note{
      [&](const SetSpeed& set) { take(set.actor, {.longitudinal = true}); },
      [&](const ChangeLane& change) { take(change.actor, {.lateral = true}); },
      [](const SetLight& /*set*/) {},
      [](const Spawn& /*spawn*/) {},
      [](const Destroy& /*destroy*/) {},
      [](const SetWeather& /*set*/) {},
      [&](const auto& other) { take(other.actor, {true, true}); },
  };
  std::visit(note, action);
}

void ActorManager::apply_one(const SetSpeed& set) {
  ActorController& controller = controller_named(set.actor);
  controller.ramp.reset();
  if (can_script(controller)) {
    end_meet(controller);
    controller.walk_speed = set.speed;
    script_of(controller).set_speed(set.speed, set.rate.value_or(infinity));
  } else if (set.rate) {
    controller.ramp = {
        .speed = world_.frame().state(controller.id).speed(), .target = set.speed, .rate = *set.rate};
  } else {
    set_speed(controller, set.speed);
  }
}

void ActorManager::apply_one(const SetDestination& set) {
  ActorController& controller = controller_named(set.actor);
  if (world_.frame().info(controller.id).kind == ActorKind::walker)
    join_crowd(controller.id, {}, Random::stream(scenario_->seed, set.actor));
  send(controller, set.to, {});
}

void ActorManager::apply_one(const ChangeLane& change) {
  ActorController& controller = controller_named(change.actor);
  if (!has_agent(controller)) return change_scripted_lane(controller, change);
  const LateralProfile& profile = change.profile;
  if (profile.lateral_speed || profile.distance || profile.shape != LateralProfile{}.shape)
    throw InputError(change.actor + " has an agent, whose lane change takes only a duration");
  call_agent(controller, [&](Agent& agent) { agent.change_lane(world_, {change.side, profile.duration}); });
}

void ActorManager::apply_one(const SetControl& set) {
  ActorController& vehicle = controller_named(set.actor);
  vehicle.overridden_until = world_.frame().time + set.duration;
  vehicle.ramp.reset();
  end_script(vehicle);
  world_.hold_speed(vehicle.id, std::nullopt);
  world_.apply_control(vehicle.id, set.control);
}

void ActorManager::apply_one(const SetLight& set) {
  for (const SignalId light : set.lights) world_.hold_light(light, set.state);
}

void ActorManager::apply_one(const Spawn& spawn) {
  const ActorSpec& actor = spawn.actor;
  const Location start = find(actor.at, actor.blueprint.kind, actor.blueprint.half_size);
  ActorController& controller = this->spawn(actor, facing_goal(*scenario_, actor, start));
  start_agent(controller, actor);
}

void ActorManager::apply_one(const Destroy& destroy) { this->destroy(controller_named(destroy.actor).id); }

void ActorManager::apply_one(const SetWeather& set) {
  Weather weather = set.preset.value_or(world_.appearance().weather());
  for (const auto& [field, value] : set.fields) weather.*field = value;
  world_.report({.what = weather});
}

void ActorManager::set_speed(ActorController& controller, double speed) {
  controller.walk_speed = speed;
  if (has_agent(controller)) {
    call_agent(controller, [&](Agent& agent) { agent.set_speed(speed); });
  } else if (crowd_.contains(controller.id)) {
    crowd_.set_speed(controller.id, speed);
  } else if (world_.frame().info(controller.id).kind == ActorKind::vehicle) {
    world_.hold_speed(controller.id, speed);
  }
}

// The tick.

void ActorManager::sense() {
  for (const ActorId vehicle : outside_agents_) {
    if (Agent* agent = controller_of(vehicle).driver.agent.get()) agent->sense(world_);
  }
}

void ActorManager::step() {
  if (replay_) replay_->step(world_);
  // Outside agents go first, because they may spawn and destroy actors, and engage autopilots.
  for (const ActorId vehicle : outside_agents_) update(controller_of(vehicle));
  background_.update(world_, traffic_);
  traffic_.update(world_);
  for (ActorController& controller : controllers_) {
    if (!controller.outside) update(controller);
    if (auto pilot = autopilot(controller.id)) drive(controller, *pilot);
  }
  crowd_.step(world_);
  world_.tick();
  observe_events();
}

void ActorManager::update(ActorController& controller) {
  if (!world_.frame().state(controller.id).present) {
    end_meet(controller);
    controller = {.id = controller.id, .idle = controller.idle};
    return;
  }
  yield_if_taken_over(controller);
  if (controller.ramp) follow_ramp(controller);
  if (controller.script) {
    advance_script(controller);
  } else if (controller.walk_target) {
    walk_to_target(controller);
  }
  // Half a step of tolerance keeps rounding error from making the override last an extra tick.
  if (controller.overridden_until &&
      world_.frame().time + world_.options().step / 2 >= *controller.overridden_until) {
    controller.overridden_until.reset();
    if (!has_agent(controller)) world_.apply_control(controller.id, parked);
  }
  if (controller.driver.agent) call_agent(controller, [&](Agent& agent) { drive(controller, agent); });
}

void ActorManager::follow_ramp(ActorController& controller) {
  SpeedRamp& ramp = *controller.ramp;
  const double max_change = ramp.rate * world_.options().step;
  ramp.speed = std::clamp(ramp.target, ramp.speed - max_change, ramp.speed + max_change);
  set_speed(controller, ramp.speed);
  if (ramp.speed == ramp.target) controller.ramp.reset();
}

/// Steers a walker whom the physics moves, as after a contact.
void ActorManager::walk_to_target(ActorController& controller) {
  const ActorState& walker = world_.frame().state(controller.id);
  const Vec2 way = *controller.walk_target - walker.pose.position.xy();
  constexpr double arrival_radius = 1e-3;
  if (length(way) < arrival_radius) {
    world_.apply_control(controller.id, WalkerControl{.direction = walker.forward});
    controller.walk_target.reset();
    return;
  }
  // The walker slows in time to stop on the target. This deceleration is a little under a walker's limit.
  constexpr double braking = 1.8;
  const double per_step = braking * world_.options().step;
  const double stoppable = std::sqrt(2 * braking * length(way) + per_step * per_step) - per_step;
  const double speed = std::min(controller.walk_speed, stoppable);
  world_.apply_control(controller.id, WalkerControl{.direction = normalized(way), .speed = speed});
}

void ActorManager::drive(ActorController& controller, Agent& agent) {
  if (controller.overridden_until || controller.stranded) agent.observe(world_);
  if (controller.overridden_until) return report_idleness(controller, false);
  const Control control = controller.stranded ? parked : agent.run_step(world_);
  if (controller.outside || controller.idle)
    report_idleness(controller, !controller.stranded && !agent.done());
  if (world_.frame().state(controller.id).present) world_.apply_control(controller.id, control);
}

void ActorManager::report_idleness(ActorController& controller, bool drove) {
  if (!controller.outside && !controller.idle) return;
  const bool idle = !drove && controller.idle.value_or(true);
  if (std::exchange(controller.idle, idle).value_or(false) != idle)
    world_.report({controller.id, AgentIdle{idle}});
}

// The end of the run.

bool ActorManager::all_done() {
  if (sent_to_goals_.empty() || !std::ranges::all_of(sent_to_goals_, [&](ActorId id) { return is_done(id); }))
    return false;
  if (std::ranges::all_of(scenario_->checks, [](const Check& check) { return check.judged_actors.empty(); }))
    return true;
  const auto is_judged = [&](ActorId id) { return scenario_->judges(world_.frame().info(id)); };
  for (std::size_t i = 0; i < world_.frame().actors.size(); ++i) {
    if (is_judged(id_at<ActorId>(i)) && is_under_way(id_at<ActorId>(i))) return false;
  }
  return std::ranges::any_of(sent_to_goals_, is_judged);
}

/// True once the actor's agent, the crowd or a `walk` has nowhere more to take it.
bool ActorManager::is_done(ActorId actor) {
  const ActorController& controller = controller_of(actor);
  if (!world_.frame().state(actor).present || controller.stranded) return true;
  if (controller.driver.agent) return controller.driver.agent->done();
  if (const auto pilot = autopilot(actor)) return pilot->done();
  return crowd_.contains(actor) ? crowd_.done(actor) : !controller.walk_target;
}

/// True if the actor moves, or may be about to. An actor that rolls out at its own goal does not count.
bool ActorManager::is_under_way(ActorId actor) {
  constexpr double rest_speed = 0.1;
  const ActorState& state = world_.frame().state(actor);
  if (!state.present) return background_.is_away(actor);
  const ActorController& controller = controller_of(actor);
  const bool is_replayed = !by_name_.contains(world_.frame().info(actor).name);
  if (is_replayed || controller.overridden_until || !is_done(actor)) return true;
  const bool will_move = controller.ramp || (controller.script && !controller.script->is_at_rest());
  return !controller.has_goal && (will_move || state.speed() > rest_speed);
}

}  // namespace roadtest
