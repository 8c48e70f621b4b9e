// Settles who gives way at each conflict. Every track gets one rank, so no circle of tracks waits on itself.

#include <cmath>

#include "autopilot/network.hpp"
#include "roadtest/geometry/angle.hpp"

namespace roadtest::autopilot {
namespace {

constexpr double longest_roundabout = 400;
constexpr double widest_roundabout_radius = 80;
constexpr double negligible_length = 3;

/// How far the track turns across the oncoming traffic: to the left where traffic keeps right.
double turn_across(const Track& track, const Map& map) {
  double turn = 0;
  for (const Chord& chord : track.chords) turn += chord.curvature * chord.length;
  return map.road(map.lane(track.lanes.front()).road).left_hand_traffic ? turn : -turn;
}

/// Whether `goal` can be reached within `room` metres by circling alone. `visits` bounds the search.
bool circles_to(const Track& from, const Track& goal, double room, std::span<const double> turns,
                int& visits) {
  return std::ranges::any_of(from.successors, [&](const Track* next) {
    const bool circles =
        next->length < negligible_length || turns[next->index] > next->length / widest_roundabout_radius;
    if (!circles || next->length > room || --visits < 0) return false;
    return next == &goal || circles_to(*next, goal, room - next->length, turns, visits);
  });
}

/// Whether a stop or yield sign stands within `reach` before the exit of `track`, for those who take `way`.
bool signed_to_yield(const Track& track, const Track& way, double reach) {
  const auto yields = [&](const Line& line) {
    return line.kind != SignalKind::light && track.length - line.at < reach &&
           (line.ways.empty() || std::ranges::count(line.ways, &way) > 0);
  };
  if (std::ranges::any_of(track.lines, yields)) return true;
  return track.length < reach && track.predecessors.size() == 1 && !track.predecessors[0]->in_junction &&
         signed_to_yield(*track.predecessors[0], way, reach - track.length);
}

bool is_ramp(const Track& track, const Map& map) {
  const LaneType type = map.lane(track.lanes.back()).type;
  return type == LaneType::on_ramp || type == LaneType::entry || track.pinched ||
         track.chords.back().width < narrowest_lane;
}

/// How far the track turns over its last metres, which at a merge tells the ramp from the main road.
double final_turn(const Track& track) {
  constexpr double stretch = 60;
  return std::abs(
      angle_between(track.chord_at(track.length - stretch).direction, track.chords.back().direction));
}

std::vector<double> rank_tracks(std::span<const Track> tracks, const Map& map) {
  constexpr double sign_reach = 25;
  constexpr double least_turn = from_degrees(35);
  constexpr int most_visits = 200;
  // Each outweighs all that follow it, and the last outweighs any angle.
  constexpr double for_a_sign = -64;
  constexpr double on_a_roundabout = 32;
  constexpr double leaving_a_roundabout = 16;
  constexpr double on_a_ramp = -8;
  constexpr double turning_across = -4;

  std::vector<double> turns;
  for (const Track& track : tracks) turns.push_back(turn_across(track, map));
  std::vector<bool> ring;
  for (const Track& track : tracks) {
    int visits = most_visits;
    ring.push_back(circles_to(track, track, longest_roundabout, turns, visits));
  }
  std::vector<double> ranks;
  for (const Track& track : tracks) {
    const auto on_ring = [&](const Track* before) { return ring[before->index]; };
    double rank = -final_turn(track);
    if (signed_to_yield(track, track, sign_reach + (track.in_junction ? track.length : 0)))
      rank += for_a_sign;
    if (ring[track.index]) rank += on_a_roundabout;
    if (std::ranges::any_of(track.predecessors, on_ring)) rank += leaving_a_roundabout;
    if (is_ramp(track, map)) rank += on_a_ramp;
    if (track.in_junction && turns[track.index] > least_turn) rank += turning_across;
    ranks.push_back(rank);
  }
  return ranks;
}

}  // namespace

void settle_precedence(std::span<Track> tracks, const Map& map) {
  constexpr double least_difference = from_degrees(3);
  const std::vector<double> ranks = rank_tracks(tracks, map);
  for (Track& track : tracks) {
    for (Conflict& conflict : track.conflicts) {
      const double lead = ranks[track.index] - ranks[conflict.other->index];
      if (lead > least_difference) conflict.precedence = Precedence::goes_first;
      if (lead < -least_difference) conflict.precedence = Precedence::gives_way;
    }
  }
}

}  // namespace roadtest::autopilot
