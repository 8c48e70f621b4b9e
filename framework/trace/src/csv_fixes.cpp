#include "csv_fixes.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "csv_gaps.hpp"

namespace roadtest::csv {

void FixStatistics::add(const Row& row) {
  constexpr double least_noise = 1e-3;
  if (fix_ && fix_->position.xy() == row.position.xy()) {
    is_repeated_ = true;
    return;
  }
  const bool was_repeated = std::exchange(is_repeated_, false);
  if (fix_) {
    const double step = row.time - fix_->time;
    top_speed_ = std::max(top_speed_, distance(fix_->position.xy(), row.position.xy()) / step);
    if (step > fix_horizon || jumps(*fix_, row)) {
      fix_.reset();
    } else {
      ++moves_;
      held_moves_ += was_repeated ? 1 : 0;
      seconds_ += step;
    }
  }
  std::optional<Vec2> residual;
  if (fix_ && fix_before_) {
    const double fraction = (fix_->time - fix_before_->time) / (row.time - fix_before_->time);
    residual = (fix_->position - lerp(fix_before_->position, row.position, fraction)).xy();
  }
  if (residual && residual_) {
    ++residual_pairs_;
    // For white noise, the mean of this is its variance.
    const double variance = -dot(*residual, *residual_) / 2;
    if (variance > least_noise * least_noise) {
      ++zigzags_;
      zigzag_sum_ += variance;
    }
  }
  residual_ = residual;
  fix_before_ = std::exchange(fix_, row);
}

bool FixStatistics::are_held() const { return held_moves_ >= 3 && 4 * held_moves_ > moves_; }

double FixStatistics::noise() const {
  constexpr int least_zigzags = 8;
  const bool is_noisy = zigzags_ >= least_zigzags && 2 * zigzags_ > residual_pairs_;
  return is_noisy ? std::sqrt(zigzag_sum_ / residual_pairs_) : 0;
}

void FixWindow::push(const Row& row) {
  const bool is_repeat = !entries_.empty() && entries_.back().row.position.xy() == row.position.xy();
  if (!is_repeat && !entries_.empty() && entries_.back().is_repeat) interpolate_hold(row);
  entries_.push_back({row, is_repeat});
}

void FixWindow::interpolate_hold(const Row& next_fix) {
  constexpr double least_speed = 0.5;
  std::size_t first = entries_.size() - 1;
  while (first > 0 && entries_[first].is_repeat) --first;
  const RowGap hold{entries_[first].row, next_fix};
  if (entries_[first].is_repeat || first + 1 < popped_ || next_fix.time - hold.before.time > fix_horizon ||
      jumps(hold.before, next_fix))
    return;
  // A lone hold is told from a halt by the stated speed, or else by the leap that ends it.
  const Row& last = entries_.back().row;
  const bool was_moving = last.speed ? std::abs(*last.speed) > least_speed : jumps(last, next_fix);
  if (!was_moving && (last.speed == 0 || !fixes_->are_held())) return;
  for (std::size_t i = first + 1; i < entries_.size(); ++i) {
    Row& row = entries_[i].row;
    const Row between = hold.row_at(row.time);
    row.position = between.position;
    if (row.yaw == hold.before.yaw && between.yaw) row.yaw = between.yaw;
  }
}

Row FixWindow::pop() {
  const Row row = entries_[popped_++].row;
  for (; entries_.front().row.time < row.time - fix_horizon; --popped_) entries_.pop_front();
  return row;
}

std::optional<Vec2> FixWindow::smoothed_velocity() const {
  constexpr double wanted_error = 0.02;  // m/s
  constexpr double significance = 4;     // Standard errors.
  const double noise = fixes_->noise();
  if (noise == 0) return std::nullopt;
  // The slope's variance over a span T is 12 * noise^2 * interval / T^3.
  const double span = std::cbrt(12 * noise * noise * fixes_->mean_interval() / (wanted_error * wanted_error));
  const Row& now = entries_[popped_ - 1].row;
  const double reach = std::min(std::max(span / 2, 1.5 * fixes_->mean_interval()), fix_horizon);

  double count = 0;
  double sum_t = 0;
  double sum_tt = 0;
  Vec2 sum_p;
  Vec2 sum_tp;
  for (const auto& [row, is_repeat] : entries_) {
    const double t = row.time - now.time;
    if (is_repeat || std::abs(t) > reach || (t < 0 ? jumps(row, now) : jumps(now, row))) continue;
    const Vec2 p = (row.position - now.position).xy();
    ++count;
    sum_t += t;
    sum_tt += t * t;
    sum_p = sum_p + p;
    sum_tp = sum_tp + p * t;
  }
  if (count < 2) return std::nullopt;
  const double spread = sum_tt - sum_t * sum_t / count;
  const Vec2 velocity = (sum_tp - sum_p * (sum_t / count)) / spread;
  return length(velocity) > significance * noise / std::sqrt(spread) ? velocity : Vec2{};
}

}  // namespace roadtest::csv
