#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "roadtest/map/opendrive.hpp"
#include "roadtest/model/route.hpp"
#include "roadtest/model/town_view.hpp"

namespace roadtest {

enum class MapRule : std::uint8_t {
  loads_cleanly,
  no_exception,
  finite_poses,
  tangents,
  lanes_meet,
  nearest,
  routes,
  mesh
};

std::string_view name(MapRule rule);

struct MapFault {
  MapRule rule{};
  std::string message;  ///< Where, what was seen and what was expected.

  bool operator==(const MapFault&) const = default;
};

/// What is under test: roadtest's own answers, unless they are replaced. Threads may share each.
struct MapAnswers {
  MapAnswers();

  std::function<Pose(const Map&, Waypoint)> pose;
  std::function<std::optional<LanePosition>(const Map&, Vec3)> nearest;
  std::function<Route(const TownView&, Waypoint from, Waypoint to)> route;
};

struct VerifyOptions {
  std::uint64_t seed = 1;
  int queries = 200;  ///< For the nearest waypoint, and again for routes.
  double widest_gap = widest_lane_gap;
  MapAnswers answers;
};

/// Every fault, in the order of the rules. Throws InputError for a map that is past a stated limit.
std::vector<MapFault> verify_map(const TownView& town, const VerifyOptions& options = {});

/// Driving lanes that an author may not have meant. They are no faults: every open map has some.
struct LooseLanes {
  std::vector<LaneId> dead_ends;  ///< No link leads on from them, even after lane changes.
  /// No route leads to them from the map's longest circuit; where it has none, from any other lane section.
  std::vector<LaneId> unreachable;
};

LooseLanes find_loose_lanes(const TownView& town);

/// `road 1, lane -1, s 12.5`.
std::string describe(const Map& map, Waypoint at);

}  // namespace roadtest
