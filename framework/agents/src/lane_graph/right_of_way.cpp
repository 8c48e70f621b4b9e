// Assigns the right of way at each conflict. Each chain gets one rank, so yielding can never form a cycle.

#include <cmath>

#include "lane_graph/build.hpp"
#include "roadtest/geometry/angle.hpp"

namespace roadtest {
namespace {

constexpr double longest_roundabout = 400;
constexpr double widest_roundabout_radius = 80;
constexpr double negligible_length = 3;

/// The angle by which the chain turns across oncoming traffic: to the left in right-hand traffic.
double turn_across(const LaneChain& chain, const Map& map) {
  double turn = 0;
  for (const Chord& chord : chain.chords) turn += chord.curvature * chord.length;
  return map.road(map.lane(chain.lanes.front()).road).left_hand_traffic ? turn : -turn;
}

/// True if `goal` is within `room` metres along chains that all curve as a roundabout does. `visits` bounds
/// the search.
bool loops_to(const LaneChain& from, const LaneChain& goal, double room, std::span<const double> turns,
              int& visits) {
  return std::ranges::any_of(from.successors, [&](const LaneChain* next) {
    const bool circles =
        next->length < negligible_length || turns[next->index] > next->length / widest_roundabout_radius;
    if (!circles || next->length > room || --visits < 0) return false;
    return next == &goal || loops_to(*next, goal, room - next->length, turns, visits);
  });
}

/// True if a stop or yield sign for traffic bound for `way` stands within `reach` metres of the chain's exit.
bool has_yield_sign(const LaneChain& chain, const LaneChain& way, double reach) {
  const auto yields = [&](const StopLine& line) {
    return line.kind != SignalKind::light && chain.length - line.at < reach &&
           (line.ways.empty() || std::ranges::count(line.ways, &way) > 0);
  };
  if (std::ranges::any_of(chain.stop_lines, yields)) return true;
  return chain.length < reach && chain.predecessors.size() == 1 && !chain.predecessors[0]->in_junction &&
         has_yield_sign(*chain.predecessors[0], way, reach - chain.length);
}

bool is_ramp(const LaneChain& chain, const Map& map) {
  const LaneType type = map.lane(chain.lanes.back()).type;
  return type == LaneType::on_ramp || type == LaneType::entry || chain.has_lane_closure ||
         chain.chords.back().width < min_lane_width;
}

/// The angle by which the chain turns in its last 60 m, which at a merge tells the ramp from the main road.
double final_turn(const LaneChain& chain) {
  constexpr double stretch = 60;
  return std::abs(
      angle_between(chain.chord_at(chain.length - stretch).direction, chain.chords.back().direction));
}

std::vector<double> rank_chains(std::span<const LaneChain> chains, const Map& map) {
  constexpr double sign_reach = 25;
  constexpr double least_turn = from_degrees(35);
  constexpr int max_visits = 200;
  // The terms of a chain's priority rank. Each outweighs the sum of those below it, and the last outweighs
  // `final_turn`.
  constexpr double for_a_sign = -64;
  constexpr double on_a_roundabout = 32;
  constexpr double leaving_a_roundabout = 16;
  constexpr double on_a_ramp = -8;
  constexpr double turning_across = -4;

  std::vector<double> turns;
  for (const LaneChain& chain : chains) turns.push_back(turn_across(chain, map));
  std::vector<bool> ring;
  for (const LaneChain& chain : chains) {
    int visits = max_visits;
    ring.push_back(loops_to(chain, chain, longest_roundabout, turns, visits));
  }
  std::vector<double> ranks;
  for (const LaneChain& chain : chains) {
    const auto on_ring = [&](const LaneChain* before) { return ring[before->index]; };
    double rank = -final_turn(chain);
    if (has_yield_sign(chain, chain, sign_reach + (chain.in_junction ? chain.length : 0))) rank += for_a_sign;
    if (ring[chain.index]) rank += on_a_roundabout;
    if (std::ranges::any_of(chain.predecessors, on_ring)) rank += leaving_a_roundabout;
    if (is_ramp(chain, map)) rank += on_a_ramp;
    if (chain.in_junction && turns[chain.index] > least_turn) rank += turning_across;
    ranks.push_back(rank);
  }
  return ranks;
}

}  // namespace

void assign_right_of_way(std::span<LaneChain> chains, const Map& map) {
  constexpr double least_difference = from_degrees(3);
  const std::vector<double> ranks = rank_chains(chains, map);
  for (LaneChain& chain : chains) {
    for (LaneConflict& conflict : chain.conflicts) {
      const double lead = ranks[chain.index] - ranks[conflict.other->index];
      if (lead > least_difference) conflict.right_of_way = RightOfWay::has_priority;
      if (lead < -least_difference) conflict.right_of_way = RightOfWay::yields;
    }
  }
}

}  // namespace roadtest
