#pragma once

#include <optional>
#include <vector>

#include "kerb.hpp"
#include "mesh_search.hpp"
#include "roadtest/walkers/walker_options.hpp"
#include "steering.hpp"

namespace roadtest::walkers {

/// What all members of a crowd share.
struct Commons {
  const NavMesh* mesh = nullptr;
  SearchBudget budget;
  Quirks quirks;
  MeshSearch search;
  Surroundings surroundings;
};

/// One member of a crowd: its route, and what it waits for on the way.
class Walker {
 public:
  Walker(const World& world, const NavMesh& mesh, ActorId id, const WalkerOptions& options, Random random);

  ActorId id() const { return id_; }
  bool done() const { return !wanders_ && path_.empty(); }
  void set_speed(double speed);
  void go_to(World& world, Commons& commons, Vec3 goal);
  void step(World& world, Commons& commons);

 private:
  enum class Phase : std::uint8_t { on_sidewalk, at_kerb, crossing };

  /// From the moment that it stops to check until it steps off.
  struct KerbStop {
    double since = 0;
    WayAcross way;
    std::vector<SignalId> lights;
    std::optional<WalkerEvent> waits;  ///< The last reason that was reported.
  };

  bool plan(World& world, Commons& commons, const NavPoint& target);
  void plan_again(World& world, Commons& commons);
  void pass_points(World& world);
  void stop_at_kerb(World& world, const Commons& commons);
  bool must_wait(World& world, const Commons& commons);
  NavPoint stride(const World& world, const Commons& commons, Vec2 target, bool is_last) const;
  void follow_path(const World& world, const Commons& commons);
  void move(World& world, const Commons& commons, bool waiting);
  void note_ground(World& world, const NavMesh& mesh);
  bool is_stuck(double time);
  void restart_stuck_test(double time);
  void report(World& world, WalkerEvent event) const { world.report({id_, event}); }

  double distance_to(const PathPoint& point) const {
    return distance(place_.position.xy(), point.position.xy());
  }
  bool leg_is_road(std::size_t index) const {
    return index < path_.size() && path_[index].area != Area::sidewalk;
  }

  ActorId id_;
  WalkerOptions options_;
  Random random_;
  NavPoint place_;  ///< On the ground.
  double yaw_;

  bool wanders_ = true;
  std::optional<NavPoint> target_;  ///< Of the last search that succeeded.
  std::optional<double> planned_at_;
  std::vector<PathPoint> path_;  ///< Empty while it has nowhere to go.
  std::size_t next_ = 0;
  bool rejoining_ = false;  ///< Whether it heads for the path, rather than for the next point.

  Phase phase_ = Phase::on_sidewalk;
  bool on_road_ = false;  ///< Between `enter_road` and `leave_road`.
  KerbStop stop_;

  Vec2 last_checked_at_;
  double last_check_time_ = 0;
};

}  // namespace roadtest::walkers
