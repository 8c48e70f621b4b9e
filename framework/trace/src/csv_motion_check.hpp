#pragma once

#include <array>
#include <optional>
#include <string>

#include "csv_rows.hpp"
#include "roadtest/geometry/units.hpp"

namespace roadtest::csv {

/// Finds times, speeds and yaws that contradict one actor's positions, as when they are in another unit.
///
/// The actor's path is cut into segments that are long enough to outweigh noise. Each segment then votes, so
/// that a skid or a collision gives no warning.
class MotionCheck {
 public:
  /// Call with each of the actor's rows, in order of time.
  void add(const Row& row);

  /// Each describes a contradiction, as words that follow the actor's name, or is empty.
  std::string speed_fault() const;
  std::string time_fault() const;
  std::string yaw_fault() const;
  /// Likewise, for a stretch of the path on which the stated speeds are too low.
  std::string understated_speed() const;

 private:
  void vote_on_speed(double ratio);
  void note_shortfall(double moved);
  void vote_on_yaw(const Row& from, const Row& to);

  std::optional<Row> segment_start_;
  Row previous_;
  /// The integral of the stated speed over this segment. Empty if one of its rows states none.
  std::optional<double> stated_distance_;
  double top_speed_ = 0;  ///< The highest mean speed of a segment, by the positions and times.
  double shortest_step_ = infinity;

  int speed_votes_ = 0;
  int wrong_speeds_ = 0;
  std::array<int, 4> speed_unit_votes_{};  ///< By the index into `speed_units`.

  /// Successive segments that are longer than their stated speeds make them.
  struct Shortfall {
    double start = 0;
    int segments = 0;
    double metres = 0;
  };
  Shortfall shortfall_;
  std::optional<double> understated_from_;

  int yaw_votes_ = 0;
  int wrong_yaws_ = 0;
  int radian_votes_ = 0;
  int mirror_votes_ = 0;
};

}  // namespace roadtest::csv
