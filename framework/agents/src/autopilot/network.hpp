#pragma once

#include <optional>
#include <span>
#include <vector>

#include "autopilot/track.hpp"

namespace roadtest::autopilot {

/// A map's driving lanes as tracks. Tracks point at each other, so it stays where it is made.
class Network {
 public:
  explicit Network(const Map& map);
  Network(const Network&) = delete;
  Network& operator=(const Network&) = delete;

  const Map& map() const { return *map_; }
  std::span<const Track> tracks() const { return tracks_; }
  std::size_t cell_count() const { return cell_count_; }

  /// Null unless it is a driving lane.
  const Track* track_of(LaneId lane) const { return lanes_[index_of(lane)].track; }
  /// The waypoint must be on a driving lane.
  TrackPoint locate(Waypoint waypoint) const;
  /// On the next driving lane to that side, whatever the mark between and whichever way it runs.
  std::optional<TrackPoint> beside(TrackPoint place, Side side) const;

 private:
  /// The chords of one lane. A lane of next to no length has none.
  struct LaneShare {
    const Track* track = nullptr;
    std::uint32_t first_chord = 0;
    std::uint32_t end_chord = 0;
  };

  void chain_lanes();
  void link(Track& track) const;
  void lay_chords(Track& track);
  void place_signals(Track& track) const;

  const Map* map_;
  std::vector<Track> tracks_;
  std::vector<LaneShare> lanes_;  ///< By LaneId.
  std::size_t cell_count_ = 0;
};

/// Whether the next lane on that side is for driving, and goes the same way.
bool has_lane_beside(const Map& map, LaneId lane, Side side);

/// The later phases of building a Network.
void ease_pinches(Track& track, const Map& map);
void find_conflicts(std::span<Track> tracks, std::span<const MapObject> objects);
void settle_precedence(std::span<Track> tracks, const Map& map);
void find_openings(Track& track, const Network& network);
void find_ways_out(std::span<Track> tracks);

}  // namespace roadtest::autopilot
