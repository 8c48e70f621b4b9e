#pragma once

#include <algorithm>
#include <optional>
#include <vector>

#include "csv_rows.hpp"
#include "roadtest/geometry/units.hpp"

namespace roadtest::csv {

/// The levels of a road are taken to be at most this many metres apart.
inline constexpr double highest_bridge = 20;

/// No road passes over another at under this many metres.
inline constexpr double lowest_bridge = 4.5;

/// The least and the greatest z of some rows.
struct HeightRange {
  double low = infinity;
  double high = -infinity;

  bool empty() const { return low > high; }
  HeightRange joined(HeightRange other) const {
    return {std::min(low, other.low), std::max(high, other.high)};
  }
};

/// The band that most of these ranges lie in, where ranges up to `highest_bridge` apart are in one band. Of
/// equal bands it is the nearest to 0. An actor outside it measures its z from another datum.
HeightRange commonest_band(std::vector<HeightRange> actors);

/// One actor's z in a log where some rows lack it, and the vertical extent that this leaves its body.
class HeightProfile {
 public:
  /// Call with each of the actor's rows, in order of time.
  void add(const Row& row);

  /// The z of a row that has none: interpolated between the rows that have one, or 0 if no row does.
  double estimate(double time) const;

  /// Empty if no row has a z.
  HeightRange range() const { return range_; }
  /// Takes the actor's z to say nothing of its level.
  void set_on_other_datum() { is_on_other_datum_ = true; }
  /// True if the z changes as no slope could change it, as when a number stands for a missing one.
  bool is_erratic() const { return is_erratic_; }

  /// Makes the bounding box span every height at which the body may be. A log's z may be that of the ground,
  /// the body's centre or an antenna, so it only tells the levels of a bridge apart. `on_map` says
  /// that the rows are moved to the map's roads.
  void set_vertical_extent(ActorInfo& info, HeightRange log, bool on_map) const;

 private:
  struct Sample {
    double time = 0;
    double z = 0;
  };

  void check_step(Vec3 from, Vec3 to);

  HeightRange range_;
  Vec3 last_position_;  ///< That of `last_known_`.
  bool is_erratic_ = false;
  bool is_on_other_datum_ = false;
  std::optional<Sample> last_known_;
  std::vector<Sample> gap_ends_;  ///< The known heights just before and after each run of rows without z.
  std::optional<Vec2> gap_start_;
  bool in_gap_ = false;
  double gap_span_ = 0;     ///< The furthest that the actor has been from `gap_start_` in the present gap.
  double uncertainty_ = 0;  ///< How many metres `estimate` may be off in the gaps that have ended.
};

}  // namespace roadtest::csv
