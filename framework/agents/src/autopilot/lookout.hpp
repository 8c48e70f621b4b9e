#pragma once

#include <optional>

#include "autopilot/pace.hpp"
#include "autopilot/scene.hpp"

namespace roadtest::autopilot {

/// The nearest body in a vehicle's way.
struct Leader {
  double gap = infinity;
  double speed = 0;
  const Car* car = nullptr;  ///< When it is an autopilot in its lane.
  ActorId actor{};
  const Box* object = nullptr;  ///< In place of an actor, for a part of the map.
  bool parked = false;
  bool walker = false;

  bool exists() const { return gap < infinity; }
  Box box(const Frame& frame) const { return object ? *object : frame.body(actor); }
};

/// Looks along one path for whatever is in a vehicle's way, or soon will be, and slows for it.
class Lookout {
 public:
  /// The path is the car's own, or one that it thinks of taking. `horizon` is a station.
  Lookout(const World& world, const Car& car, const Path& path, double horizon, Pace& pace)
      : world_(world), car_(car), path_(path), horizon_(horizon), pace_(pace) {}

  Leader look(const Scene& scene, bool at_everyone);

 private:
  /// Where a stray lies against the line.
  struct Sighting {
    Span stations;
    double side_gap;  ///< Between it and the ground that the vehicle sweeps; negative on it.
    double breadth;   ///< How far it must move across to clear that ground, beyond the gap.
    double speed;     ///< Along the path.
    double closing;   ///< Toward the line.
  };

  void follow_tracks(const Scene& scene);
  void consider(const Occupant& occupant, double start, Leader& nearest);
  void watch(const Stray& stray);
  double range_for(const Stray& stray) const;
  std::optional<Sighting> sight(const Stray& stray) const;
  void watch_standing(const Stray& stray, const Sighting& sighting);
  void watch_walker(const Stray& stray, const Sighting& sighting);
  void watch_vehicle(const Stray& stray, const Sighting& sighting);
  /// Whether it will be on the line when the vehicle gets there, give or take `margin` seconds.
  bool meets(const Sighting& sighting, double margin) const;
  void keep_behind(const Leader& leader);
  Box body_at(double station) const;
  double front() const { return path_.station() + car_.nose; }

  const World& world_;
  const Car& car_;
  const Path& path_;
  double horizon_;
  Pace& pace_;
  Leader leader_;
};

/// For a vehicle that has lost its line: whether it is about to touch anyone, going straight on.
bool heads_into_someone(const World& world, const Car& car);

}  // namespace roadtest::autopilot
