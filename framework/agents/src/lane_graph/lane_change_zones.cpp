// Finds where lanes can be changed, and which changes lead out of a dead end.

#include "lane_graph/build.hpp"

namespace roadtest {
namespace {

bool in_conflict_zone(ChainPoint place) {
  return std::ranges::any_of(place.chain->conflict_zones, [&](Span span) { return span.contains(place.at); });
}

/// The chain to which a lane change from this place is allowed, or null.
const LaneChain* change_target(ChainPoint place, Side side, const LaneGraph& graph) {
  const Map& map = graph.map();
  const Waypoint here = place.chain->waypoint(place.at);
  const auto there = map.lane_change(here, side);
  if (!there || !graph.chain_of(there->lane)) return nullptr;
  if (map.width(*there) < min_lane_width) return nullptr;
  const ChainPoint target = graph.locate(*there);
  // Traffic must leave a tapering lane before it overlaps the next lane, so no change starts after that.
  const bool tapered = map.width(here) < min_lane_width / 2;
  return tapered || in_conflict_zone(place) || in_conflict_zone(target) ? nullptr : target.chain;
}

/// The range, in metres, of a chain from which traffic can drive on without end.
constexpr double unlimited_range = 1e9;

/// Each chain's range: how far a car can drive from the chain's exit without changing lane.
std::vector<double> ranges_in_lane(std::span<const LaneChain> chains) {
  std::vector<double> ranges(chains.size(), unlimited_range);
  std::vector<std::vector<const LaneChain*>> before(chains.size());
  std::vector<std::size_t> pending_successors;
  std::vector<const LaneChain*> ready;
  for (const LaneChain& chain : chains) {
    pending_successors.push_back(chain.successors.size());
    for (const LaneChain* next : chain.successors) before[next->index].push_back(&chain);
    if (chain.successors.empty()) ready.push_back(&chain);
  }
  while (!ready.empty()) {
    const LaneChain& chain = *ready.back();
    ready.pop_back();
    double& range = ranges[chain.index] = 0;
    for (const LaneChain* next : chain.successors)
      range = std::max(range, next->length + ranges[next->index]);
    for (const LaneChain* earlier : before[chain.index]) {
      if (--pending_successors[earlier->index] == 0) ready.push_back(earlier);
    }
  }
  return ranges;
}

/// Raises a chain's range to the best that its successors and lane changes offer. Returns true if it rose.
bool relax_range(LaneChain& chain, std::span<double> ranges) {
  constexpr double lane_change_cost = 20;
  double best = 0;
  for (const LaneChain* next : chain.successors)
    best = std::max(best, std::min(unlimited_range, next->length + ranges[next->index]));
  if (best > unlimited_range / 2) best = unlimited_range;
  chain.required_change = nullptr;
  double to_beat = best;
  for (const LaneChangeZone& zone : chain.lane_change_zones) {
    const double beyond = zone.to->length - zone.to->nearest(chain.point(zone.span.to));
    const double gain = beyond - (chain.length - zone.span.to);
    const double there = ranges[zone.to->index];
    const double range = (there > unlimited_range / 2 ? there : there + gain) - lane_change_cost;
    // Of two zones that lead to the same chain, the later is taken, since more traffic can still reach it.
    const bool later = chain.required_change && chain.required_change->to == zone.to;
    if (range > to_beat || later) {
      chain.required_change = &zone;
      to_beat = std::max(to_beat, range);
    }
  }
  const bool rose = to_beat > ranges[chain.index] + 1;
  ranges[chain.index] = std::max(ranges[chain.index], to_beat);
  return rose;
}

}  // namespace

void find_lane_change_zones(LaneChain& chain, const LaneGraph& graph) {
  constexpr double spacing = 4;
  if (chain.in_junction) return;
  const int samples = static_cast<int>(chain.length / spacing) + 1;
  const double interval = chain.length / samples;
  for (const Side side : {Side::left, Side::right}) {
    const auto has_neighbour = [&](LaneId lane) { return has_lane_beside(graph.map(), lane, side); };
    if (std::ranges::none_of(chain.lanes, has_neighbour)) continue;
    const LaneChain* last = nullptr;
    for (int i = 0; i < samples; ++i) {
      const LaneChain* to = change_target({&chain, (i + 0.5) * interval}, side, graph);
      if (to && to != last)
        chain.lane_change_zones.push_back({.span = {i * interval, 0}, .side = side, .to = to});
      if (to) chain.lane_change_zones.back().span.to = (i + 1) * interval;
      last = to;
    }
  }
  std::erase_if(chain.lane_change_zones,
                [](const LaneChangeZone& zone) { return zone.span.length() < min_lane_change_length; });
}

void find_required_changes(std::span<LaneChain> chains) {
  constexpr int max_rounds = 32;
  std::vector<double> ranges = ranges_in_lane(chains);
  bool rising = true;
  for (int round = 0; rising && round < max_rounds; ++round) {
    rising = false;
    for (LaneChain& chain : chains) {
      if (ranges[chain.index] < unlimited_range && relax_range(chain, ranges)) rising = true;
    }
  }
  for (LaneChain& chain : chains) chain.endless = ranges[chain.index] > unlimited_range / 2;
}

}  // namespace roadtest
