#pragma once

#include <optional>
#include <vector>

#include "autopilot/path.hpp"
#include "roadtest/agents/lane_graph.hpp"
#include "roadtest/base/random.hpp"
#include "roadtest/model/route.hpp"

namespace roadtest::autopilot {

/// Why a path goes no further.
struct PathEnd {
  enum class Kind : std::uint8_t { goal, dead_end, lane_change };

  Kind kind = Kind::goal;
  double station = 0;                 ///< Where the vehicle's origin must come to rest.
  Span window;                        ///< The stations within which the change is to be made.
  const LaneChain* target = nullptr;  ///< Of the change.
};

/// Chooses a path's tracks: those of a route, or else at random.
class Navigator {
 public:
  explicit Navigator(Random random) : random_(random) {}

  /// Takes a route that starts on the path's present track, or before it. Returns the station up to which
  /// the path has stayed as it was.
  double take_route(const Route& route, const LaneGraph& graph, Path& path);
  /// Forgets the route, and any change that is due: the path goes on wherever its last track leads.
  void roam();
  bool has_route() const { return !parts_.empty(); }

  /// Lengthens the path until it reaches `station` or has an end.
  void extend(Path& path, double station) {
    while (!end_ && (path.end() < station || ends_on(path.segments().back()))) append(path);
  }
  const std::optional<PathEnd>& end() const { return end_; }

  /// Says that the path has been cut short or restarted.
  void reopen() { end_.reset(); }
  /// The stations on the present track within which a vehicle that leaves it must be back, or nothing when
  /// it need not return.
  std::optional<double> return_by(const Path& path) const;
  /// Works a change to the next lane into the route, and returns the stage of that lane.
  std::size_t insert_change(const PathSegment& from, ChainPoint to);

 private:
  /// One track of a route.
  struct RoutePart {
    const LaneChain* chain = nullptr;
    double leave_by = 0;           ///< The goal, the end of the window, or the track's exit.
    std::optional<Span> window{};  ///< Where it changes lane to the next stage.
  };

  void read_legs(const Route& route, const LaneGraph& graph);
  void widen_windows();
  /// Whether the way ends or changes lane somewhere on this step, which may be long before its exit.
  bool ends_on(const PathSegment& segment) const {
    if (parts_.empty()) return segment.chain->required_change || segment.chain->successors.empty();
    return segment.part + 1 == parts_.size() || parts_[segment.part].window;
  }
  void append(Path& path);
  void append_at_random(Path& path);

  std::optional<PathEnd> end_;
  std::vector<RoutePart> parts_;
  bool skips_change_ = false;
  Random random_;
};

}  // namespace roadtest::autopilot
