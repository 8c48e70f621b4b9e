#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "lane_view.hpp"
#include "measurements.hpp"
#include "perception.hpp"
#include "plan_tracker.hpp"

/// The JSON line that a driver program reads on each tick, as specified in docs/own-agent.md.
namespace roadtest::process {

/// The text in quotes, with JSON's escapes.
std::string json_string(std::string_view text);

/// Formats the observation that a driver program is sent on each tick.
class ObservationWriter {
 public:
  explicit ObservationWriter(ActorId vehicle) : vehicle_(vehicle) {}

  /// This tick's observation, with its newline. `readings` is from the SensorFeed, if there is one. The view
  /// lasts until the next call.
  std::string_view line(const World& world, const PlanTracker& tracker, const Measurements& measured,
                        const LaneView& lanes, const ObjectList& actors, double target_speed,
                        std::string_view readings);

 private:
  void write_ego(const World& world, const Measurements& measured);
  void write_route(const World& world, const PlanTracker& tracker);
  void write_points(std::span<const RoutePoint> route);
  void write_lanes(const Map& map, const LaneView& lanes);
  void write_lane(const Map& map, const LaneAhead& lane);
  void write_boundary(const LaneBoundary& boundary);
  void write_actors(const Frame& frame, const ObjectList& actors);
  void write_body(const ActorInfo& info, const ActorState& state);
  void write_point(Vec2 point);
  void write(std::string_view before, double value);

  ActorId vehicle_;
  std::string text_;
  std::vector<Vec2> points_;
  std::string points_text_;
  std::vector<std::string> identities_;  ///< By ActorId: each actor's name, kind and blueprint, as JSON.
};

}  // namespace roadtest::process
