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
  /// `stated` is the length of the last step by its rows' speeds, if both have one.
  void extend_segment(const Row& row, std::optional<double> stated);
  void extend_shortfall(const Row& from, const Row& to, std::optional<double> stated);
  void vote_on_speed(double ratio);
  void vote_on_yaw(const Row& from, const Row& to);

  struct Segment {
    Row start;
    std::optional<Row> middle{};
    bool lacks_speed = false;
    double stated = 0;  ///< The integral of the stated speed.
    double least_speed = infinity;
    double top_speed = 0;
  };
  Segment segment_;
  std::optional<Row> previous_;
  bool has_moved_ = false;
  bool states_speeds_ = false;
  double top_speed_ = 0;  ///< The highest speed of a step, by the positions and times.
  double shortest_step_ = infinity;

  int speed_votes_ = 0;
  int wrong_speeds_ = 0;
  std::array<int, 4> speed_unit_votes_{};  ///< By the index into `speed_units`.

  /// A stretch of the path that is longer than its stated speeds make it. It is measured along chords of a
  /// segment's length, since noise lengthens shorter ones.
  struct Shortfall {
    double start = 0;
    Vec2 corner;  ///< Where the present chord starts.
    double moved_to_corner = 0;
    double stated = 0;
    double largest_leap = 0;  ///< The most metres by which one step exceeds its speeds.
  };
  std::optional<Shortfall> shortfall_;
  std::optional<double> understated_from_;

  int yaw_votes_ = 0;
  int wrong_yaws_ = 0;
  int radian_votes_ = 0;
  int mirror_votes_ = 0;
};

}  // namespace roadtest::csv
