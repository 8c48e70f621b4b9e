#pragma once

#include <utility>
#include <vector>

#include "roadtest/geometry/point_grid.hpp"
#include "roadtest/model/frame.hpp"
#include "roadtest/model/nav_mesh.hpp"

/// How a walker gets from one tick to the next: seek, separation, and staying on the mesh.
namespace roadtest::walkers {

/// A vehicle under this speed stands.
inline constexpr double standing_speed = 0.3;
/// What is this much higher or lower is on another road.
inline constexpr double other_level = 3;

/// What bears on one walker in one tick.
struct Pressure {
  Vec2 from_walkers;  ///< In m/s.
  Vec2 from_vehicles;
  std::optional<ActorId> obstacle;  ///< The nearest vehicle or prop that stands within a few paces.
  double obstacle_gap = infinity;
};

/// Works out the pressure on every walker of a Frame, in time linear in their number.
class Surroundings {
 public:
  void sense(const Frame& frame);
  const Pressure& on(ActorId walker) const { return pressures_[index_of(walker)]; }
  const PointGrid& vehicles() const { return vehicle_grid_; }

 private:
  bool pairs_still_hold() const;
  void find_pairs();
  void separate(const Frame& frame, std::uint32_t first, std::uint32_t second);
  void push_away_from(const Frame& frame, ActorId vehicle);

  std::vector<PointGrid::Entry> walkers_;
  std::vector<PointGrid::Entry> vehicles_;
  PointGrid vehicle_grid_{200};
  /// A Verlet list: the walkers that were near each other when all stood at `paired_at_`, as in the grid.
  std::vector<std::pair<std::uint32_t, std::uint32_t>> pairs_;
  std::vector<PointGrid::Entry> paired_at_;
  PointGrid grid_{4};
  PointGrid coarse_grid_{16};        ///< The same walkers, for the wider search round a vehicle.
  std::vector<Pressure> pressures_;  ///< By ActorId.
};

struct Seek {
  Vec2 from;
  Vec2 target;
  bool is_last = false;  ///< Whether the walker means to stop there.
  double speed = 0;
};

/// The velocity for the next `step` seconds, never above the walker's own speed.
Vec2 steer(const Seek& seek, const Pressure& pressure, const Frame& frame, double step);

/// The ground that a walker may step on just now.
enum class Footing : std::uint8_t {
  sidewalk,  ///< Sidewalks alone.
  crossing,  ///< All that its filter allows.
  far_kerb,  ///< The same, but it takes to a sidewalk as soon as one is underfoot.
};

/// Goes from `from` over neighbouring polygons to `to`, or as near to it as they reach.
NavPoint slide(const NavMesh& mesh, const NavPoint& from, Vec2 to, Crossing crossing, Footing footing);

/// The yaw after turning toward `velocity` for `step` seconds.
double turned(double yaw, Vec2 velocity, double step);

}  // namespace roadtest::walkers
