#pragma once

#include <array>
#include <map>
#include <memory>
#include <optional>
#include <utility>
#include <variant>
#include <vector>

#include "roadtest/runner/actor_manager.hpp"
#include "roadtest/runner/story/storyboard.hpp"
#include "story/curve.hpp"
#include "story/road_route.hpp"

namespace roadtest::story {

/// What a run keeps of an entity, besides its actor and its running actions.
struct EntityRecord {
  std::optional<ActorId> actor{};  ///< Empty until the entity is first placed.
  bool is_deleted = false;
  std::optional<Placement> last_place{};  ///< Where it was deleted. Positions may still be relative to that.
  double last_speed = 0;                  ///< It has this speed again if it is added again.
  std::shared_ptr<const RoadRoute> route{};
  bool route_is_to_goal = false;              ///< True if the route is that of an AcquirePosition.
  std::shared_ptr<const Curve> trajectory{};  ///< The one that it follows, or that its agent was given.
  bool is_changing_lane = false;
  /// While an agent drives: the speed, and the offset to the right, that the actions would have given it.
  double scripted_speed = 0;
  double scripted_offset = 0;
  std::int64_t paths_taken = 0;  ///< Grows whenever the way ahead may have changed.

  double odometer = 0;
  Vec2 last_position{};  ///< Before the tick, and after any jump.
  std::optional<Vec3> last_velocity{};
  Vec3 acceleration{};
  std::array<std::optional<double>, 3> in_state_since{};  ///< By LastingStateTest::State.
};

/// All that a Scene keeps from call to call. The caches hold what depends on no entity, by the address of its
/// description in the storyboard.
struct SceneState {
  std::vector<EntityRecord> records;  ///< By EntityId.
  std::map<const Position*, Placement> placements{};
  std::map<const RouteSpec*, std::shared_ptr<const RoadRoute>> routes{};
  std::map<std::pair<const Trajectory*, bool>, std::shared_ptr<const Curve>> curves{};
  RoadDistances distances{};
};

/// An entity or a position, as something that distances are measured to.
struct Subject {
  PathPose pose;  ///< Of the reference point.
  Box box;        ///< At height 0. That of a position has no size.
  double speed = 0;
  Vec3 velocity{};
  std::variant<EntityId, Placement> source;
};

/// How two subjects lie along one axis.
struct AxisOffset {
  double apart = 0;   ///< From the first to the second.
  double extent = 0;  ///< How much of that their boxes take up.

  /// The free space, with the sign of `apart`.
  double gap() const { return std::copysign(std::max(0.0, std::abs(apart) - extent), apart); }
};

struct RelativePlace {
  AxisOffset ahead;
  AxisOffset left;
};

/// Appends the entities that a position is relative to.
void collect_anchors(const Position& position, std::vector<EntityId>& anchors);

/// A view of the entities and the map for one call: where things are, and the basic ways to move them.
/// Methods that take an entity throw InputError if it is absent.
class Scene {
 public:
  Scene(const Storyboard& storyboard, SceneState& state, ActorManager& actors)
      : storyboard_(storyboard), state_(state), actors_(actors) {}

  const Storyboard& storyboard() const { return storyboard_; }
  ActorManager& actors() const { return actors_; }
  const Map& map() const { return actors_.world().map(); }
  const Frame& frame() const { return actors_.world().frame(); }
  EntityRecord& record(EntityId entity) const { return state_.records[index_of(entity)]; }

  // In scene.cpp.

  bool is_present(EntityId entity) const;
  ActorId actor(EntityId entity) const;
  bool is_driven(EntityId entity) const { return actors_.is_driven(actor(entity)); }
  Subject subject(EntityId entity) const;
  double speed(EntityId entity) const;
  double speed(const SpeedTarget& target) const;
  /// For an entity that an agent drives, the speed that it would have had without.
  double scripted_speed(EntityId entity) const;
  RoadPoint road_point(EntityId entity) const;
  /// From the centre of its lane, to its own right.
  double lane_offset(EntityId entity) const;
  /// The lanes that the entity is to take.
  LanePlan plan(EntityId entity) const;

  /// The entity's script, which starts anew if it was ended. Null while an agent or the pedals move the
  /// entity.
  ScriptedMotion* motion(EntityId entity) const;
  /// Makes the actor of an entity that has had none, with its paint and its sensors.
  ActorId spawn(EntityId entity, const Pose& pose) const;
  /// Adds the entity if it is absent. It keeps its speed.
  void put(EntityId entity, const Placement& place) const;
  void remove(EntityId entity) const;
  /// From where it is, the entity goes on along a lane.
  void resume_lane(EntityId entity) const;

  // In positions.cpp.

  Placement resolve(const Position& position) const;
  RoadPoint road_point(const Placement& place) const;
  std::shared_ptr<const RoadRoute> resolve(const RouteSpec& route) const;
  std::shared_ptr<const Curve> resolve(const Trajectory& trajectory, bool smooth,
                                       std::optional<EntityId> actor) const;

  // In distances.cpp.

  Subject subject(const Target& target) const;
  RoadPoint road_point(const Subject& subject) const;
  std::optional<RoadOffset> road_offset(const RoadPoint& from, const RoadPoint& to) const;
  /// In the axes of `from`. Nothing if those are the road's, and no road leads to `to`.
  std::optional<RelativePlace> relative_place(const Subject& from, const Subject& to, Coordinates coordinates,
                                              bool freespace) const;
  /// Negative if `to` is behind, or for a lateral distance to the right.
  std::optional<double> distance(const Subject& from, const Subject& to, const Metric& metric) const;

 private:
  ScriptedMotion carrying_on(EntityId entity, const Placement& place, double speed) const;
  Placement place_of(EntityId anchor) const;
  RoadPoint road_point_of(EntityId anchor) const;
  Placement without_orientation(const Position& position) const;
  Placement on_road(const Position::RelativeRoad& where) const;
  Placement on_road(const Position::RelativeLane& where) const;
  Placement on_road(const Position::OnRoute& where) const;

  const Storyboard& storyboard_;
  SceneState& state_;
  ActorManager& actors_;
};

}  // namespace roadtest::story
