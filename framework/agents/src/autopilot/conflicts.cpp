// Finds where the ground that vehicles sweep on one track overlaps that of another.

#include <cmath>

#include "autopilot/network.hpp"
#include "roadtest/geometry/bounds_tree.hpp"

namespace roadtest::autopilot {
namespace {

constexpr double disc_spacing = 1;
constexpr double piece_length = 12;
/// Two places that lie this near along the way are one vehicle's, or its follower's.
constexpr double in_line = 8;
constexpr double headroom = 3;

/// A slice of the ground that a vehicle of the design size sweeps.
struct Disc {
  Vec2 centre;
  double radius;
  double height;
  double at;
};

/// The sharpest curvature that bears on a place: a vehicle's nose gets there while it is still in the bend
/// behind.
double sharpest_before(const Track& track, const Chord& chord, double at) {
  constexpr double nose = 3.5;
  constexpr double tightest = 0.2;
  double sharpest = chord.curvature;
  for (const Chord* behind = &chord; behind != track.chords.data() && behind->start > at - nose;) {
    if (std::abs((--behind)->curvature) > std::abs(sharpest)) sharpest = behind->curvature;
  }
  return std::clamp(sharpest, -tightest, tightest);
}

/// In a bend the nose swings out, the flank cuts in a little, and the driver strays from the line.
Disc disc_at(const Track& track, const Chord& chord, double at) {
  constexpr double spare = 0.15;
  constexpr double swing = 2.7;  // Metres for each 1/m of curvature, as is the next.
  constexpr double widening = 5.3;
  constexpr double running_wide = 3;
  const double curvature = sharpest_before(track, chord, at);
  const double wide = track.hairpin ? running_wide * at / track.length : 0;
  return {.centre = chord.point(at) - right_of(chord.direction) * (swing * curvature),
          .radius = design_width / 2 + spare + widening * std::abs(curvature) + wide,
          .height = chord.height_at(at),
          .at = at};
}

/// A few metres of a track. Its discs are made only when it lies near enough to another to need them.
struct Piece {
  const Track* track;
  Span span;
  std::vector<Disc> discs;

  std::span<const Disc> swept() {
    if (!discs.empty()) return discs;
    const int count = static_cast<int>(span.length() / disc_spacing) + 1;
    discs.reserve(count);
    for (int i = 0; i < count; ++i) {
      const double at = span.from + span.length() * (i + 0.5) / count;
      discs.push_back(disc_at(*track, track->chord_at(at), at));
    }
    return discs;
  }

  Bounds bounds() const {
    Bounds all;
    const Chord* last = &track->chord_at(span.to);
    for (const Chord* chord = &track->chord_at(span.from); chord <= last; ++chord) {
      const Span part = span.within({chord->start, chord->start + chord->length});
      for (const double at : {part.from, part.to}) {
        const Disc disc = disc_at(*track, *chord, at);
        all.include(disc.centre - Vec2{disc.radius, disc.radius});
        all.include(disc.centre + Vec2{disc.radius, disc.radius});
      }
    }
    return all;
  }
};

std::vector<Piece> cut_into_pieces(std::span<const Track> tracks) {
  std::vector<Piece> pieces;
  for (const Track& track : tracks) {
    const int count = static_cast<int>(track.length / piece_length) + 1;
    for (int i = 0; i < count; ++i)
      pieces.push_back({.track = &track, .span = {track.length * i / count, track.length * (i + 1) / count}});
  }
  return pieces;
}

/// Elsewhere, tracks run side by side in lanes of their own.
bool may_overlap(const Track& track) {
  const auto forks = [](const Track* before) { return before->successors.size() > 1; };
  const auto merges = [](const Track* next) { return next->predecessors.size() > 1; };
  return track.in_junction || track.pinched || std::ranges::any_of(track.predecessors, forks) ||
         std::ranges::any_of(track.successors, merges);
}

/// The way from one track's exit to another's entry, where that is short.
double way_between(const Track& from, const Track& to, int hops = 4) {
  double least = infinity;
  for (const Track* next : from.successors) {
    if (next == &to) return 0;
    if (hops > 0 && next->length < in_line)
      least = std::min(least, next->length + way_between(*next, to, hops - 1));
  }
  return least;
}

Span hull(Span a, Span b) { return {std::min(a.from, b.from), std::max(a.to, b.to)}; }

std::optional<Conflict> overlap(Piece& a, Piece& b) {
  const double a_to_b = way_between(*a.track, *b.track) + a.track->length;
  const double b_to_a = way_between(*b.track, *a.track) + b.track->length;
  const auto theirs = b.swept();
  std::optional<Conflict> found;
  for (const Disc& mine : a.swept()) {
    for (const Disc& other : theirs) {
      const double reach = mine.radius + other.radius;
      if (distance_squared(mine.centre, other.centre) >= reach * reach) continue;
      if (std::abs(mine.height - other.height) > headroom) continue;
      if (a_to_b + other.at - mine.at < in_line || b_to_a + mine.at - other.at < in_line) continue;
      const Conflict touch{.here = {mine.at, mine.at}, .other = b.track, .there = {other.at, other.at}};
      if (!found) found = touch;
      found->here = hull(found->here, touch.here);
      found->there = hull(found->there, touch.there);
    }
  }
  return found;
}

/// Adds an overlap to those of its track, joined with all that it adjoins.
void join(std::vector<Conflict>& overlaps, Conflict added) {
  std::erase_if(overlaps, [&](const Conflict& known) {
    const bool adjoins = known.other == added.other && known.here.grown(in_line).meets(added.here) &&
                         known.there.grown(in_line).meets(added.there);
    if (adjoins) added = {hull(known.here, added.here), added.other, hull(known.there, added.there)};
    return adjoins;
  });
  overlaps.push_back(added);
}

bool is_fork(const Track& track, const Conflict& overlap) {
  const auto& others = overlap.other->predecessors;
  return overlap.here.from < disc_spacing && overlap.there.from < disc_spacing &&
         std::ranges::find_first_of(track.predecessors, others) != track.predecessors.end();
}

void record(Track& track, const Conflict& overlap) {
  const Span here = overlap.here.grown(disc_spacing / 2);
  const Span there = overlap.there.grown(disc_spacing / 2);
  if (is_fork(track, overlap)) {
    track.forks.push_back({.other = overlap.other, .shared = there.to});
  } else {
    track.conflicts.push_back({.here = here.within({0, track.length}),
                               .other = overlap.other,
                               .there = there.within({0, overlap.other->length})});
  }
}

void guard(Track& track) {
  if (track.conflicts.empty()) return;
  if (track.in_junction) {
    track.guarded = {{0, track.length}};
    return;
  }
  for (const Conflict& conflict : track.conflicts) track.guarded.push_back(conflict.here);
  std::ranges::stable_sort(track.guarded, {}, &Span::from);
}

bool intrudes(const Box& box, Piece& piece) {
  return std::ranges::any_of(piece.swept(), [&](const Disc& disc) {
    return distance(nearest_point(box, disc.centre), disc.centre) < disc.radius &&
           std::abs(box.centre.z - disc.height) < box.half_size.z + headroom;
  });
}

void find_obstacles(std::span<Track> tracks, std::span<Piece> pieces, const BoundsTree& tree,
                    const Box& box) {
  Bounds bounds;
  for (const Vec2 corner : corners(box)) bounds.include(corner);
  tree.for_each_overlapping(bounds, [&](std::size_t i) {
    auto& obstacles = tracks[pieces[i].track->index].obstacles;
    if ((obstacles.empty() || obstacles.back() != &box) && intrudes(box, pieces[i]))
      obstacles.push_back(&box);
  });
}

}  // namespace

void find_conflicts(std::span<Track> tracks, std::span<const MapObject> objects) {
  std::vector<Piece> pieces = cut_into_pieces(tracks);
  std::vector<Bounds> bounds;
  bounds.reserve(pieces.size());
  for (const Piece& piece : pieces) bounds.push_back(piece.bounds());
  const BoundsTree tree(bounds);
  for (const MapObject& object : objects) find_obstacles(tracks, pieces, tree, object.box);

  std::vector<std::vector<Conflict>> overlaps(tracks.size());
  for (std::size_t i = 0; i < pieces.size(); ++i) {
    const Track& track = *pieces[i].track;
    if (!may_overlap(track)) continue;
    tree.for_each_overlapping(bounds[i], [&](std::size_t j) {
      const Track& other = *pieces[j].track;
      if (&other == &track || (j < i && may_overlap(other))) return;
      if (const auto found = overlap(pieces[i], pieces[j])) join(overlaps[track.index], *found);
    });
  }
  for (Track& track : tracks) {
    for (const Conflict& found : overlaps[track.index]) {
      record(track, found);
      record(tracks[found.other->index], {.here = found.there, .other = &track, .there = found.here});
    }
  }
  for (Track& track : tracks) guard(track);
}

}  // namespace roadtest::autopilot
