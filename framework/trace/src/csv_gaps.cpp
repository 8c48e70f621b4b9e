#include "csv_gaps.hpp"

#include <algorithm>
#include <cmath>

#include "roadtest/geometry/angle.hpp"
#include "roadtest/geometry/sweep.hpp"

namespace roadtest::csv {

bool RowGap::can_be_filled() const {
  constexpr double longest_seconds = 5;
  constexpr double same_place = 1;
  if (distance(before.position.xy(), after.position.xy()) <= same_place) return true;
  return after.time - before.time <= longest_seconds && !jumps(before, after);
}

Row RowGap::row_at(double time) const {
  const bool has_yaw = before.yaw && after.yaw;
  const bool has_speed = before.speed && after.speed;
  const auto moving_point = [&](const Row& row) {
    const Vec2 forward = direction(has_yaw ? *row.yaw : 0);
    return MovingBox{{.centre = row.position, .forward = forward}, forward * (has_speed ? *row.speed : 0)};
  };
  const double seconds = after.time - before.time;
  const double fraction = (time - before.time) / seconds;
  const Box point = Sweep(moving_point(before), moving_point(after), seconds).at(fraction);

  Row row = after;
  row.time = time;
  row.position = point.centre;
  row.yaw = has_yaw ? std::optional(angle_of(point.forward)) : std::nullopt;
  row.speed = has_speed ? std::optional(std::lerp(*before.speed, *after.speed, fraction)) : std::nullopt;
  return row;
}

LogGap RowGap::unfilled(const std::string& actor) const {
  const Vec2 from = before.position.xy();
  const Vec2 to = after.position.xy();
  const double mean_speed = distance(from, to) / (after.time - before.time);
  return {
      .actor = actor,
      .start = before.time,
      .end = after.time,
      .from = from,
      .to = to,
      .speed = std::max({mean_speed, std::abs(before.speed.value_or(0)), std::abs(after.speed.value_or(0))})};
}

}  // namespace roadtest::csv
