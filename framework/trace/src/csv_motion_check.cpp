#include "csv_motion_check.hpp"

#include <algorithm>
#include <cmath>
#include <string_view>
#include <utility>

#include <fmt/core.h>

#include "motion.hpp"
#include "roadtest/geometry/angle.hpp"

namespace roadtest::csv {
namespace {

/// Noise or drift of 1 m in each axis puts two fixes of one place at most this many metres apart.
constexpr double noise_span = 7;
constexpr double segment_length = 20;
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
  constexpr double tolerance = from_degrees(20);
  const double turn = wrapped(to - from);
  return std::abs(wrapped(from + turn / 2 - course)) <= tolerance + std::min(std::abs(turn), pi / 4);
}

double metres_between(const Row& from, const Row& to) {
  return distance(from.position.xy(), to.position.xy());
}

}  // namespace

void MotionCheck::add(const Row& row) {
  const std::optional<Row> previous = std::exchange(previous_, row);
  if (!previous || (jumps(*previous, row) && metres_between(*previous, row) > noise_span)) {
    segment_ = {.start = row};
    shortfall_.reset();
    return;
  }
  const double step = row.time - previous->time;
  shortest_step_ = std::min(shortest_step_, step);
  top_speed_ = std::max(top_speed_, metres_between(*previous, row) / step);
  std::optional<double> stated;
  if (previous->speed && row.speed) stated = (std::abs(*previous->speed) + std::abs(*row.speed)) / 2 * step;
  states_speeds_ = states_speeds_ || stated;
  extend_shortfall(*previous, row, stated);
  extend_segment(row, stated);
}

void MotionCheck::extend_segment(const Row& row, std::optional<double> stated) {
  if (stated) {
    segment_.stated += *stated;
    segment_.least_speed = std::min(segment_.least_speed, std::abs(*row.speed));
    segment_.top_speed = std::max(segment_.top_speed, std::abs(*row.speed));
  } else {
    segment_.lacks_speed = true;
  }
  const double moved = metres_between(segment_.start, row);
  has_moved_ = has_moved_ || moved > noise_span;
  if (!segment_.middle && moved >= segment_length / 2) segment_.middle = row;
  if (moved < segment_length) return;

  // The chord stands for the path only if the actor neither turned sharply nor stopped to reverse.
  constexpr double longest_detour = 1.1;
  const Row& middle = *segment_.middle;
  if (metres_between(segment_.start, middle) + metres_between(middle, row) < longest_detour * moved) {
    if (!segment_.lacks_speed && 2 * segment_.least_speed >= segment_.top_speed)
      vote_on_speed(segment_.stated / moved);
    if (segment_.start.yaw && row.yaw) vote_on_yaw(segment_.start, row);
  }
  segment_ = {.start = row};
}

void MotionCheck::vote_on_speed(double ratio) {
  ++speed_votes_;
  if (!is_about(ratio, 1)) ++wrong_speeds_;
  for (std::size_t i = 0; i < speed_units.size(); ++i)
    speed_unit_votes_[i] += is_about(ratio, speed_units[i].factor) ? 1 : 0;
}

void MotionCheck::extend_shortfall(const Row& from, const Row& to, std::optional<double> stated) {
  constexpr double tolerance = 1.1;
  if (!stated) return shortfall_.reset();
  if (!shortfall_) shortfall_ = Shortfall{.start = from.time, .corner = from.position.xy()};
  Shortfall& stretch = *shortfall_;
  const double chord = distance(stretch.corner, to.position.xy());
  const double moved = stretch.moved_to_corner + chord;
  stretch.stated += *stated;
  if (moved <= tolerance * stretch.stated) return shortfall_.reset();
  // One step alone may be a short teleport.
  stretch.largest_leap = std::max(stretch.largest_leap, metres_between(from, to) - *stated);
  if (!understated_from_ && moved - stretch.stated - stretch.largest_leap > noise_span)
    understated_from_ = stretch.start;
  if (chord < segment_length) return;
  stretch.corner = to.position.xy();
  stretch.moved_to_corner = moved;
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
  if (!has_moved_ || states_speeds_ || top_speed_ > crawl || shortest_step_ < 1) return "";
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
