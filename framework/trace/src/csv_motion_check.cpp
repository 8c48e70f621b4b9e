#include "csv_motion_check.hpp"

#include <algorithm>
#include <cmath>
#include <string_view>

#include <fmt/core.h>

#include "motion.hpp"
#include "roadtest/geometry/angle.hpp"

namespace roadtest::csv {
namespace {

constexpr double segment_length = 2;
/// A contradiction that no usual mistake explains needs this many votes.
constexpr int quorum = 3;

/// A usual mistake, and the factor by which it makes the stated speeds exceed those of the positions.
struct SpeedUnit {
  double factor;
  std::string_view question;
};
constexpr std::array<SpeedUnit, 4> speed_units{
    {{to_kmh(1), "is speed in km/h? It must be in m/s"},
     {1 / from_mph(1), "is speed in mph? It must be in m/s"},
     {1000, "is time in milliseconds? It must be in seconds"},
     {to_kmh(1000), "is time in milliseconds, and speed in km/h? They must be in seconds and m/s"}}};

bool is_about(double value, double expected) {
  constexpr double tolerance = 1.25;
  return value < expected * tolerance && value > expected / tolerance;
}

/// True if a chord in the direction `course` fits a path whose heading goes from `from` to `to`.
bool fits_course(double from, double to, double course) {
  constexpr double tolerance = from_degrees(10);
  const double turn = wrapped(to - from);
  return std::abs(wrapped(from + turn / 2 - course)) <= tolerance + std::min(std::abs(turn), pi / 4);
}

}  // namespace

void MotionCheck::add(const Row& row) {
  const double step = row.time - previous_.time;
  if (stated_distance_ && row.speed) {
    *stated_distance_ += (std::abs(*previous_.speed) + std::abs(*row.speed)) / 2 * step;
  } else {
    stated_distance_.reset();
  }
  if (segment_start_ && !jumps(previous_, row)) {
    shortest_step_ = std::min(shortest_step_, step);
    previous_ = row;
    const double moved = distance(segment_start_->position.xy(), row.position.xy());
    if (moved < segment_length) return;
    top_speed_ = std::max(top_speed_, moved / (row.time - segment_start_->time));
    if (stated_distance_) vote_on_speed(*stated_distance_ / moved);
    note_shortfall(moved);
    if (segment_start_->yaw && row.yaw) vote_on_yaw(*segment_start_, row);
  }
  segment_start_ = previous_ = row;
  stated_distance_ = row.speed ? std::optional(0.0) : std::nullopt;
}

void MotionCheck::vote_on_speed(double ratio) {
  ++speed_votes_;
  if (!is_about(ratio, 1)) ++wrong_speeds_;
  for (std::size_t i = 0; i < speed_units.size(); ++i)
    speed_unit_votes_[i] += is_about(ratio, speed_units[i].factor) ? 1 : 0;
}

void MotionCheck::note_shortfall(double moved) {
  constexpr double tolerance = 1.1;
  constexpr double least_metres = 5;
  if (!stated_distance_ || moved <= tolerance * *stated_distance_) {
    shortfall_ = {};
    return;
  }
  if (shortfall_.segments++ == 0) shortfall_.start = segment_start_->time;
  shortfall_.metres += moved - *stated_distance_;
  // One segment alone may hold a short teleport.
  if (!understated_from_ && shortfall_.segments > 1 && shortfall_.metres > least_metres)
    understated_from_ = shortfall_.start;
}

std::string MotionCheck::understated_speed() const {
  if (!understated_from_) return "";
  return fmt::format(
      "moves faster from {} s on than its speeds say; correct the speeds or the times, or leave the speeds "
      "out",
      *understated_from_);
}

void MotionCheck::vote_on_yaw(const Row& from, const Row& to) {
  const Vec2 chord = to.position.xy() - from.position.xy();
  const double course = angle_of(chord);
  const bool may_reverse = length(chord) < top_reverse_speed * (to.time - from.time);
  const bool may_be_radians = std::max(std::abs(*from.yaw), std::abs(*to.yaw)) <= from_degrees(2 * pi);
  const bool fits_radians = may_be_radians && fits_course(to_degrees(*from.yaw), to_degrees(*to.yaw), course);
  const bool reverses = may_reverse && !fits_radians && fits_course(*from.yaw, *to.yaw, course + pi);
  ++yaw_votes_;
  if (!reverses && !fits_course(*from.yaw, *to.yaw, course)) ++wrong_yaws_;
  radian_votes_ += fits_radians ? 1 : 0;
  mirror_votes_ += fits_course(-*from.yaw, -*to.yaw, course) ? 1 : 0;
}

std::string MotionCheck::speed_fault() const {
  constexpr std::string_view fault = "has speeds that do not fit its positions and times";
  for (std::size_t i = 0; i < speed_units.size(); ++i) {
    if (2 * speed_unit_votes_[i] > speed_votes_) return fmt::format("{}: {}", fault, speed_units[i].question);
  }
  return std::string(wrong_speeds_ >= quorum && 2 * wrong_speeds_ > speed_votes_ ? fault : "");
}

std::string MotionCheck::time_fault() const {
  // Milliseconds that are read as seconds make even 100 m/s a crawl, and put rows a second or more apart.
  constexpr double crawl = 0.1;
  if (top_speed_ == 0 || speed_votes_ > 0 || top_speed_ > crawl || shortest_step_ < 1) return "";
  return fmt::format("never moves faster than {:.2g} m/s: is time in milliseconds? It must be in seconds",
                     top_speed_);
}

std::string MotionCheck::yaw_fault() const {
  constexpr std::string_view fault = "has a yaw that does not point along its path";
  // A mistake does not show on every course, so it only has to fit nearly all, and more than the yaw as
  // given.
  const auto explains = [&](int votes) {
    return 10 * votes >= 9 * yaw_votes_ && votes > yaw_votes_ - wrong_yaws_;
  };
  if (explains(radian_votes_)) return fmt::format("{}: is yaw in radians? It must be in degrees", fault);
  if (explains(mirror_votes_))
    return fmt::format("{}: is y or yaw mirrored? Yaw must grow from the x axis toward the y axis", fault);
  return std::string(wrong_yaws_ >= quorum && 2 * wrong_yaws_ > yaw_votes_ ? fault : "");
}

}  // namespace roadtest::csv
