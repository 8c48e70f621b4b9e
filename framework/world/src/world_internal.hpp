#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <memory>
#include <optional>
#include <vector>

#include "contact_solver.hpp"
#include "map_solids.hpp"
#include "roadtest/world/actor_lanes.hpp"
#include "roadtest/world/world.hpp"
#include "static_box_index.hpp"

/// World's private types.
namespace roadtest {

/// The junction that contains `at`, or that its lane enters within 20 m.
std::optional<JunctionId> junction_ahead(const Map& map, Waypoint at);

/// The limits of the speed signs that a vehicle must have passed to be at `position`.
PostedLimits limits_posted_behind(const Map& map, const LanePosition& position, const ActorState& vehicle);

/// Tilts a velocity that was just set into the road's slope, so that the next tick shows no jolt.
void tilt_with_road(Vec3& velocity, const Drive& drive, double cos_pitch, const Quirks& quirks);

/// The longest time, in seconds, over which contacts are solved as if bodies moved uniformly.
inline constexpr double longest_contact_step = 0.1;

struct World::Body {
  enum class Motion : std::uint8_t {
    fixed,       ///< Static or kinematic: an anchored prop, or an actor that `World::move` moves.
    guided,      ///< Moved by `World::move_unless_pushed`.
    parked,      ///< A loose prop, or a vehicle that has never had a control.
    controlled,  ///< Simulated from its controls.
  };
  struct Placement {
    Pose pose;
    Vec3 velocity;

    /// True if the move is too long for the speeds at its two ends.
    bool is_jump_from(const ActorState& start, double seconds) const {
      constexpr double headroom = 1.25;
      constexpr double noise = 0.5;
      const double distance_squared_moved = distance_squared(start.pose.position.xy(), pose.position.xy());
      if (distance_squared_moved <= noise * noise) return false;
      const double reach = noise + headroom * seconds * std::max(start.speed(), length(velocity));
      return distance_squared_moved > reach * reach;
    }
  };
  /// A vehicle's current overlap with a trigger volume.
  struct TriggerOverlap {
    std::uint32_t trigger = 0;
    double next_check = 0;  ///< The time at which a stop or yield sign next checks for a clear junction.
    bool cleared = false;
  };
  /// A yaw rate that replaces the vehicle model's in one tick.
  struct GivenYawRate {
    double value = 0;
    std::int64_t tick = -1;
  };

  ActorKind kind = ActorKind::vehicle;
  Motion motion = Motion::fixed;
  bool has_physics = true;
  bool collides = true;
  bool scripted = false;
  bool intangible_if_scripted = false;
  bool moved = false;   ///< True if the pose changed in this tick.
  bool jumped = false;  ///< True if it was put at its pose, and did not pass the points between.
  bool struck = false;  ///< True once a contact has pushed it.
  double radius = 0;    ///< The footprint's bounding radius about the origin.
  double origin_height = 0;
  double cos_pitch = 1;
  /// How far the body can move before the triggers, or the map's objects, must be queried again.
  double trigger_margin = 0;
  double object_margin = 0;
  double pair_margin = 0;    ///< How far the body can move before the broad-phase pairs must be rebuilt.
  double step_distance = 0;  ///< An upper bound on the distance moved in one step.
  double deviation = 0;      ///< How far the body may have been from its straight sweep, in a coarse step.
  std::optional<Placement> placement;  ///< A pose and velocity for the next tick to apply.
  Vec3 start_position;                 ///< The origin and the heading at the start of the step.
  Vec2 start_forward;
  double skid = 0;  ///< The speed at which an impact has left a vehicle sliding to its right.
  GivenYawRate given_yaw_rate;
  /// The velocity before the first new contact of this tick.
  std::optional<Vec3> velocity_before_impact;
  /// The true velocity, while the first Frame of a contact shows the velocity before the impulse.
  std::optional<Vec3> velocity_after_impact;
  std::optional<TriggerOverlap> overlap;
  PostedLimits posted_limits;
  WalkerControl walker_control;
  double mass = 0;
  std::shared_ptr<const VehicleModel> model;  ///< Owns the model that `Drive::model` points to.

  /// True if no model moves the body.
  bool is_fixed() const { return motion == Motion::fixed || motion == Motion::guided || !has_physics; }
  bool is_intangible() const { return scripted && intangible_if_scripted; }
  bool can_be_pushed() const { return motion != Motion::fixed && has_physics; }
  /// Walkers and props stand and walk among the map's objects, which stop them only after a push.
  bool meets_map() const { return collides && (kind == ActorKind::vehicle || struck); }
  /// The displacement along which the body has swept to its state at the end of the step.
  Vec3 travel_to(const ActorState& end) const {
    return moved && !jumped ? end.pose.position - start_position : Vec3{};
  }
  void reset_margins() { trigger_margin = object_margin = pair_margin = 0; }
};

/// The map's trigger volumes and solid objects, with their spatial indexes.
struct World::StaticGeometry {
  explicit StaticGeometry(const Map& map);

  std::vector<Trigger> triggers;  ///< For lights and for stop, yield and speed signs.
  StaticBoxIndex trigger_boxes;
  MapSolids objects;
};

struct World::Contact {
  ActorId actor{};
  std::optional<ActorId> other{};  ///< Empty for a contact with a map object.
  double impulse = 0;
  double time = 0;

  bool has_pair_of(const Contact& contact) const { return actor == contact.actor && other == contact.other; }
};

/// What moving the bodies changes, so that a step can be taken again.
struct World::Checkpoint {
  std::vector<ActorState> actors;
  std::vector<Body> bodies;
  std::vector<Drive> drives;
  std::vector<LaneCache> lane_caches;
};

struct World::CollisionScratch {
  Checkpoint checkpoint;           ///< From the start of the tick, if that is longer than a contact step.
  std::vector<ActorId> colliders;  ///< One actor of each pair that may have touched.
  ContactSolver solver;
};

/// The signal cycle of one junction, whose phases get green in turn. Ticks are counted on `light_clock_`.
struct World::LightCycle {
  struct Phase {
    std::vector<SignalId> lights;
    LightTimes times;
  };

  std::optional<JunctionId> junction;
  std::vector<Phase> phases;
  std::size_t stage = 0;  ///< Counts through the phases, with three stages for each: green, yellow and red.
  std::int64_t stage_start = 0;

  /// The phase that a stage belongs to. Stage indices wrap round the cycle.
  const Phase& phase_at(std::size_t stage_index) const;
  std::int64_t ticks_of(std::size_t stage_index, double step) const;
};

struct World::Light {
  std::optional<std::size_t> cycle;  ///< An index into `cycles_`; empty if the signal is not a light.
  std::size_t phase = 0;
  bool held = false;
  bool overridden = false;  ///< True while `set_light` overrides the cycle's state.
  std::int64_t next_change = 0;
};

/// The map's lights and cycles at time 0. Each world starts from a copy, because a run may retime them.
struct World::LightPlan {
  explicit LightPlan(const Map& map);

  std::vector<Light> lights;  ///< Indexed by SignalId.
  std::vector<LightCycle> cycles;
};

struct World::InvasionSensor {
  struct Corner {
    Vec2 point;
    LanePosition on;
  };

  ActorId vehicle{};
  std::array<Corner, 4> corners;
};

}  // namespace roadtest
