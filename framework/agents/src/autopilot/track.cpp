#include "autopilot/track.hpp"

namespace roadtest::autopilot {

const Chord& Track::chord_at(double at) const {
  const auto starts_later = [](double metres, const Chord& chord) { return metres < chord.start; };
  return *(std::upper_bound(chords.begin() + 1, chords.end(), at, starts_later) - 1);
}

Waypoint Track::waypoint(double at) const {
  const Chord& chord = chord_at(at);
  const double share = chord.length > 0 ? std::clamp((at - chord.start) / chord.length, 0.0, 1.0) : 0;
  const auto [low, high] = std::minmax(chord.s.from, chord.s.to);
  return {.lane = chord.lane, .s = std::clamp(chord.s.from + chord.s.length() * share, low, high)};
}

double Track::nearest(Vec2 point) const {
  double least = infinity;
  double found = 0;
  for (const Chord& chord : chords) {
    const double at = chord.start + std::clamp(dot(point - chord.from, chord.direction), 0.0, chord.length);
    const double away = distance_squared(chord.point(at), point);
    if (away < least) {
      least = away;
      found = at;
    }
  }
  return found;
}

}  // namespace roadtest::autopilot
