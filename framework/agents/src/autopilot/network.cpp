#include "autopilot/network.hpp"

#include <cmath>

namespace roadtest::autopilot {
namespace {

constexpr double shortest_chord = 0.02;
constexpr double limit_without_record = from_kmh(30);

bool drivable(const Map& map, LaneId lane) { return driving_lanes.contains(map.lane(lane).type); }

std::optional<LaneId> only_drivable(const Map& map, std::span<const LaneId> lanes) {
  const auto is_drivable = [&](LaneId lane) { return drivable(map, lane); };
  if (std::ranges::count_if(lanes, is_drivable) != 1) return std::nullopt;
  return *std::ranges::find_if(lanes, is_drivable);
}

/// The lane that follows on the same track.
std::optional<LaneId> continuation(const Map& map, LaneId lane) {
  const auto next = only_drivable(map, map.lane(lane).successors);
  const bool joined = next && only_drivable(map, map.lane(*next).predecessors) == lane &&
                      map.lane(*next).junction == map.lane(lane).junction;
  return joined ? next : std::nullopt;
}

Chord chord_between(const CentrePoint& a, const CentrePoint& b, LaneId lane, double start) {
  const Vec2 step = b.position.xy() - a.position.xy();
  const double size = length(step);
  const bool tiny = size < shortest_chord;
  return {.from = a.position.xy(),
          .direction = tiny ? a.forward : step / size,
          .start = start,
          .length = size,
          .curvature = tiny ? 0 : cross(a.forward, b.forward) / size,
          .height = a.position.z,
          .climb = tiny ? 0 : (b.position.z - a.position.z) / size,
          .s = {a.s, b.s},
          .width = std::min(a.width, b.width),
          .lane = lane};
}

/// Over less than half a metre, a change of heading may be the exporter's noise, so a shorter chord takes the
/// mean curvature of the half metre around it.
void even_out_curvature(Track& track) {
  constexpr double stretch = 0.5;
  const std::vector<Chord> chords = track.chords;
  auto first = chords.begin();
  for (Chord& chord : track.chords) {
    if (chord.length >= stretch) continue;
    const double middle = chord.start + chord.length / 2;
    const Span around = Span{middle, middle}.grown(stretch / 2);
    while (first->start + first->length <= around.from) ++first;
    double turn = 0;
    for (auto near = first; near != chords.end() && near->start < around.to; ++near)
      turn += near->curvature * around.within({near->start, near->start + near->length}).length();
    chord.curvature = turn / stretch;
  }
}

/// The curvature with which a car rounds off a corner between two chords, beyond what they bend themselves.
double kink(const Chord& before, const Chord& after) {
  constexpr double rounding = 4;
  const double smooth = (before.curvature * before.length + after.curvature * after.length) / 2;
  return (cross(before.direction, after.direction) - smooth) / rounding;
}

void find_bends(Track& track) {
  const auto urgency = [](const Bend& bend) { return bend.speed_squared + 2 * gentle_braking * bend.at; };
  Bend ahead;
  for (std::size_t i = track.chords.size(); i-- > 0;) {
    Chord& chord = track.chords[i];
    chord.bend = ahead;
    double curvature = std::abs(chord.curvature);
    if (i > 0) curvature = std::max(curvature, std::abs(kink(track.chords[i - 1], chord)));
    const Bend here{.at = chord.start, .speed_squared = bend_speed_squared(curvature)};
    if (urgency(here) < urgency(ahead)) ahead = here;
  }
  track.first_bend = ahead;
}

bool is_hairpin(const Track& track) {
  constexpr double full_lock = 0.3;  // In 1/m.
  constexpr double negligible_turn = 0.3;
  double beyond_lock = 0;
  for (const Chord& chord : track.chords)
    beyond_lock += std::max(0.0, std::abs(chord.curvature) - full_lock) * chord.length;
  return track.in_junction && beyond_lock > negligible_turn;
}

/// The map tells a record only point by point, so each post stands at the last sample before its change.
void place_records(Track& track, const Map& map) {
  constexpr double spacing = 8;
  const int samples = static_cast<int>(track.length / spacing) + 1;
  const double pitch = track.length / samples;
  double last = -1;
  for (int i = 0; i < samples; ++i) {
    const double limit = map.speed_record(track.waypoint((i + 0.5) * pitch)).value_or(limit_without_record);
    if (limit != last) track.posts.push_back({.at = std::max(0.0, (i - 0.5) * pitch), .limit = limit});
    last = limit;
  }
}

}  // namespace

bool has_lane_beside(const Map& map, LaneId lane, Side side) {
  const Lane& own = map.lane(lane);
  const auto next = side == Side::left ? own.left : own.right;
  return next && drivable(map, *next) && map.lane(*next).with_s == own.with_s;
}

Network::Network(const Map& map) : map_(&map), lanes_(map.lanes().size()) {
  chain_lanes();
  for (Track& track : tracks_) {
    link(track);
    lay_chords(track);
    even_out_curvature(track);
    if (!track.in_junction) ease_pinches(track, map);
    find_bends(track);
    track.hairpin = is_hairpin(track);
    place_records(track, map);
    place_signals(track);
    track.first_cell = static_cast<std::uint32_t>(cell_count_);
    cell_count_ = track.cell_at(track.length) + 1;
  }
  find_conflicts(tracks_, map.objects());
  settle_precedence(tracks_, map);
  for (Track& track : tracks_) find_openings(track, *this);
  find_ways_out(tracks_);
}

void Network::chain_lanes() {
  std::vector<bool> continues(lanes_.size());
  for (std::size_t i = 0; i < lanes_.size(); ++i) {
    if (!drivable(*map_, id_at<LaneId>(i))) continue;
    if (const auto next = continuation(*map_, id_at<LaneId>(i))) continues[index_of(*next)] = true;
  }
  std::vector<bool> taken(lanes_.size());
  // A closed loop has no first lane, so it is left for the second round.
  for (const bool loops : {false, true}) {
    for (std::size_t i = 0; i < lanes_.size(); ++i) {
      if (taken[i] || continues[i] != loops || !drivable(*map_, id_at<LaneId>(i))) continue;
      Track& track = tracks_.emplace_back();
      track.index = static_cast<std::uint32_t>(tracks_.size() - 1);
      track.in_junction = map_->lanes()[i].junction.has_value();
      for (std::optional lane = id_at<LaneId>(i); lane && !taken[index_of(*lane)];
           lane = continuation(*map_, *lane)) {
        taken[index_of(*lane)] = true;
        track.lanes.push_back(*lane);
      }
    }
  }
  for (const Track& track : tracks_) {
    for (const LaneId lane : track.lanes) lanes_[index_of(lane)].track = &track;
  }
}

void Network::link(Track& track) const {
  for (const LaneId lane : map_->lane(track.lanes.back()).successors) {
    const Track* next = track_of(lane);
    if (next && next->lanes.front() == lane) track.successors.push_back(next);
  }
  for (const LaneId lane : map_->lane(track.lanes.front()).predecessors) {
    const Track* before = track_of(lane);
    if (before && before->lanes.back() == lane) track.predecessors.push_back(before);
  }
}

void Network::lay_chords(Track& track) {
  std::size_t most = 0;
  for (const LaneId lane : track.lanes) most += map_->centre_line(lane).size() - 1;
  track.chords.reserve(most);
  for (const LaneId lane : track.lanes) {
    LaneShare& share = lanes_[index_of(lane)];
    share.first_chord = static_cast<std::uint32_t>(track.chords.size());
    const auto points = map_->centre_line(lane);
    const CentrePoint* from = points.data();
    for (const CentrePoint& to : points.subspan(1)) {
      const Chord chord = chord_between(*from, to, lane, track.length);
      if (chord.length < shortest_chord) continue;
      track.chords.push_back(chord);
      track.length += chord.length;
      from = &to;
    }
    share.end_chord = static_cast<std::uint32_t>(track.chords.size());
  }
  if (track.chords.empty()) {
    const auto points = map_->centre_line(track.lanes.front());
    track.chords.push_back(chord_between(points.front(), points.back(), track.lanes.front(), 0));
    // With some length, no walk along a loop of such tracks goes on for ever.
    track.length = track.chords.front().length = shortest_chord;
  }
}

void Network::place_signals(Track& track) const {
  for (const LaneId lane : track.lanes) {
    for (const SignalLine& source : map_->signal_lines(lane)) {
      const Signal& signal = map_->signal(source.signal);
      const double at = locate(source.at).at;
      if (signal.kind == SignalKind::speed_limit) {
        track.posts.push_back({.at = at, .limit = signal.speed_limit, .sign = true});
        continue;
      }
      Line line{.at = at, .signal = source.signal, .kind = signal.kind};
      for (const LaneId way : source.ways) line.ways.push_back(track_of(way));
      track.lines.push_back(std::move(line));
    }
  }
  std::ranges::stable_sort(track.posts, {}, &Post::at);
}

TrackPoint Network::locate(Waypoint waypoint) const {
  const auto& [track, first, end] = lanes_[index_of(waypoint.lane)];
  if (first == end) return {track, first < track->chords.size() ? track->chords[first].start : track->length};
  const Lane& lane = map_->lane(waypoint.lane);
  const auto ends_before = [&](const Chord& chord) {
    return lane.progress(chord.s.to) < lane.progress(waypoint.s);
  };
  const Chord& chord = *std::partition_point(&track->chords[first], &track->chords[end - 1], ends_before);
  const double share = chord.s.length() != 0 ? (waypoint.s - chord.s.from) / chord.s.length() : 0;
  return {track, chord.start + chord.length * std::clamp(share, 0.0, 1.0)};
}

std::optional<TrackPoint> Network::beside(TrackPoint place, Side side) const {
  const auto next = map_->beside(place.track->waypoint(place.at), side);
  if (!next || !track_of(next->lane)) return std::nullopt;
  return locate(*next);
}

}  // namespace roadtest::autopilot
