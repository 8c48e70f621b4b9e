#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <optional>
#include <vector>

#include "fixed_boxes.hpp"
#include "roadtest/world/world.hpp"

/// What a World keeps to itself.
namespace roadtest {

/// The lanes that an actor of this kind is found on.
constexpr LaneTypes lanes_for(ActorKind kind) {
  return kind == ActorKind::vehicle ? driving_lanes : LaneTypes::all();
}

/// The junction that a place is in, or that its lane enters within a few car lengths.
std::optional<JunctionId> junction_ahead(const Map& map, Waypoint at);

struct World::Body {
  enum class Motion : std::uint8_t {
    fixed,       ///< A prop, or an actor that is moved from outside.
    parked,      ///< A vehicle that never got a control.
    controlled,  ///< By its own physics.
  };
  struct Placement {
    Pose pose;
    Vec3 velocity;
  };
  /// A stay in a trigger.
  struct Visit {
    std::uint32_t trigger = 0;
    double next_check = 0;  ///< When a stop or yield sign next looks whether the way is clear.
    bool cleared = false;
  };

  ActorKind kind = ActorKind::vehicle;
  Motion motion = Motion::fixed;
  bool has_physics = true;
  bool moved = false;  ///< In this tick.
  double radius = 0;   ///< Of the circle round its footprint.
  double origin_height = 0;
  double level_share = 1;  ///< The cosine of its pitch.
  /// How much further it can go before it may meet a trigger, or one of the map's objects.
  double room_to_triggers = 0;
  double room_to_objects = 0;
  double leeway = 0;  ///< How much further it can go before it may meet an actor that is not paired with it.
  double stride = 0;  ///< At least what it covers in a step, at its present speed.
  std::optional<Placement> placement;  ///< For the next tick.
  std::optional<Visit> visit;
  std::optional<double> signed_limit;
  WalkerControl walker_control;
  double mass = 0;
  std::shared_ptr<const VehicleModel> model;  ///< Keeps its Drive's pointer alive.

  bool is_fixed() const { return motion == Motion::fixed || !has_physics; }
  void forget_room() { room_to_triggers = room_to_objects = leeway = 0; }
};

/// What the map holds that vehicles can meet.
struct World::StaticGeometry {
  explicit StaticGeometry(const Map& map);

  std::vector<Trigger> triggers;  ///< Of speed signs too.
  FixedBoxes trigger_boxes;
  FixedBoxes objects;
};

struct World::Contact {
  ActorId actor{};
  std::optional<ActorId> other;  ///< Nothing for one of the map's objects.
  Vec2 normal;                   ///< A unit vector, from the actor toward the other.
  double depth = 0;
};

/// The lights of one junction, which take turns. Ticks are those of the lights' own clock.
struct World::LightCycle {
  struct Turn {
    std::vector<SignalId> lights;
    LightTimes times;
  };

  std::optional<JunctionId> junction;
  std::vector<Turn> turns;
  std::size_t stage = 0;  ///< Each turn has three: green, yellow and red.
  std::int64_t since = 0;

  /// Stages count on round the cycle.
  const Turn& turn_at(std::size_t of_stage) const;
  std::int64_t ticks_of(std::size_t of_stage, double step) const;
};

struct World::Light {
  std::optional<std::size_t> cycle;  ///< Nothing for a signal that is not a light.
  std::size_t turn = 0;
  bool held = false;
  bool set = false;  ///< Whether it shows a state of its own until `next_change`.
  std::int64_t next_change = 0;
};

/// The map's lights and cycles at time 0. Each world starts from a copy, because a run may retime them.
struct World::LightPlan {
  explicit LightPlan(const Map& map);

  std::vector<Light> lights;  ///< By SignalId.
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
