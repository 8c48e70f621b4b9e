#pragma once

#include <deque>
#include <optional>

#include "csv_rows.hpp"

/// A fix is a measured position. A logger that is faster than its receiver holds each fix for several rows.
namespace roadtest::csv {

/// The most seconds for which a fix is taken to be held, and the most by which smoothing looks ahead or back.
inline constexpr double fix_horizon = 2;

/// Finds how one actor's fixes were logged, and how its path runs.
class FixStatistics {
 public:
  /// Call with each of the actor's rows, in order of time.
  void add(const Row& row);

  /// True if the actor's position is often repeated just before it changes.
  bool are_held() const;
  /// The standard deviation of the noise in x and in y, or 0 for a smooth path.
  double noise() const;
  double mean_interval() const { return seconds_ / moves_; }
  /// The highest speed from one fix to the next.
  double top_speed() const { return top_speed_; }

 private:
  std::optional<Row> fix_;
  std::optional<Row> fix_before_;
  bool is_repeated_ = false;
  int moves_ = 0;
  int held_moves_ = 0;
  double seconds_ = 0;
  double top_speed_ = 0;

  /// How far `fix_before_` lies from the chord between its neighbours. Noise makes successive residuals point
  /// in opposite directions, and acceleration makes them point the same way.
  std::optional<Vec2> residual_;
  int residual_pairs_ = 0;
  int zigzags_ = 0;
  double zigzag_sum_ = 0;
};

/// One actor's rows within `fix_horizon` of the present, with held positions replaced by interpolated ones.
class FixWindow {
 public:
  explicit FixWindow(const FixStatistics& fixes) : fixes_(&fixes) {}

  void push(const Row& row);
  /// The next row. All rows up to `fix_horizon` after it must have been pushed.
  Row pop();
  /// The velocity of a least-squares line through the fixes around the row that was popped last, or zero if
  /// noise explains it. Empty if the fixes need no smoothing.
  std::optional<Vec2> smoothed_velocity() const;

 private:
  struct Entry {
    Row row;
    bool is_repeat = false;
  };

  void interpolate_hold(const Row& next_fix);

  const FixStatistics* fixes_;
  std::deque<Entry> entries_;
  std::size_t popped_ = 0;  ///< How many of `entries_` are in the past.
};

}  // namespace roadtest::csv
