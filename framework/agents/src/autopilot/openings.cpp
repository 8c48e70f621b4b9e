// Finds where lanes can be changed, and which changes lead out of a dead end.

#include "autopilot/network.hpp"

namespace roadtest::autopilot {
namespace {

bool is_guarded(TrackPoint place) {
  return std::ranges::any_of(place.track->guarded, [&](Span span) { return span.contains(place.at); });
}

/// The track that one may change to from here, or null.
const Track* neighbour(TrackPoint place, Side side, const Network& network) {
  const Map& map = network.map();
  const Waypoint here = place.track->waypoint(place.at);
  const auto there = map.lane_change(here, side);
  if (!there || !network.track_of(there->lane)) return nullptr;
  if (map.width(*there) < narrowest_lane) return nullptr;
  const TrackPoint target = network.locate(*there);
  // Where a lane tapers away, its traffic must be out of it before the two overlap.
  const bool tapered = map.width(here) < narrowest_lane / 2;
  return tapered || is_guarded(place) || is_guarded(target) ? nullptr : target.track;
}

/// How far one can drive from a track's exit when that is for ever.
constexpr double for_ever = 1e9;

/// By track, how far one can drive from its exit without a lane change.
std::vector<double> ranges_in_lane(std::span<const Track> tracks) {
  std::vector<double> ranges(tracks.size(), for_ever);
  std::vector<std::vector<const Track*>> before(tracks.size());
  std::vector<std::size_t> unsettled;
  std::vector<const Track*> settled;
  for (const Track& track : tracks) {
    unsettled.push_back(track.successors.size());
    for (const Track* next : track.successors) before[next->index].push_back(&track);
    if (track.successors.empty()) settled.push_back(&track);
  }
  while (!settled.empty()) {
    const Track& track = *settled.back();
    settled.pop_back();
    double& range = ranges[track.index] = 0;
    for (const Track* next : track.successors) range = std::max(range, next->length + ranges[next->index]);
    for (const Track* earlier : before[track.index]) {
      if (--unsettled[earlier->index] == 0) settled.push_back(earlier);
    }
  }
  return ranges;
}

/// Raises a track's range to what its successors and neighbours offer. Returns whether it rose.
bool improve(Track& track, std::span<double> ranges) {
  constexpr double worth_a_change = 20;
  double best = 0;
  for (const Track* next : track.successors)
    best = std::max(best, std::min(for_ever, next->length + ranges[next->index]));
  if (best > for_ever / 2) best = for_ever;
  track.way_out = nullptr;
  double to_beat = best;
  for (const Opening& opening : track.openings) {
    const double beyond = opening.to->length - opening.to->nearest(track.point(opening.span.to));
    const double gain = beyond - (track.length - opening.span.to);
    const double there = ranges[opening.to->index];
    const double range = (there > for_ever / 2 ? there : there + gain) - worth_a_change;
    // Of two openings to one track the later serves more of its traffic.
    const bool later = track.way_out && track.way_out->to == opening.to;
    if (range > to_beat || later) {
      track.way_out = &opening;
      to_beat = std::max(to_beat, range);
    }
  }
  const bool rose = to_beat > ranges[track.index] + 1;
  ranges[track.index] = std::max(ranges[track.index], to_beat);
  return rose;
}

}  // namespace

void find_openings(Track& track, const Network& network) {
  constexpr double spacing = 4;
  if (track.in_junction) return;
  const int samples = static_cast<int>(track.length / spacing) + 1;
  const double pitch = track.length / samples;
  for (const Side side : {Side::left, Side::right}) {
    const auto has_neighbour = [&](LaneId lane) { return has_lane_beside(network.map(), lane, side); };
    if (std::ranges::none_of(track.lanes, has_neighbour)) continue;
    const Track* last = nullptr;
    for (int i = 0; i < samples; ++i) {
      const Track* to = neighbour({&track, (i + 0.5) * pitch}, side, network);
      if (to && to != last) track.openings.push_back({.span = {i * pitch, 0}, .side = side, .to = to});
      if (to) track.openings.back().span.to = (i + 1) * pitch;
      last = to;
    }
  }
  std::erase_if(track.openings,
                [](const Opening& opening) { return opening.span.length() < tightest_change; });
}

void find_ways_out(std::span<Track> tracks) {
  constexpr int most_rounds = 32;
  std::vector<double> ranges = ranges_in_lane(tracks);
  bool rising = true;
  for (int round = 0; rising && round < most_rounds; ++round) {
    rising = false;
    for (Track& track : tracks) {
      if (ranges[track.index] < for_ever && improve(track, ranges)) rising = true;
    }
  }
  for (Track& track : tracks) track.endless = ranges[track.index] > for_ever / 2;
}

}  // namespace roadtest::autopilot
