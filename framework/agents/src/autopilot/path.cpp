#include "autopilot/path.hpp"

#include <cmath>

namespace roadtest::autopilot {
namespace {

/// Adds what is still to come of a shift, so that the line is 0 once all shifts are over.
void add_remainder(Sideways& line, const Shift& shift, double station) {
  if (station >= shift.span.to) return;
  line.offset -= shift.by;
  if (station <= shift.span.from) return;
  const double length = shift.span.length();
  const double t = (station - shift.span.from) / length;
  line.offset += shift.by * t * t * (3 - 2 * t);
  line.slope += shift.by * 6 * t * (1 - t) / length;
  line.curvature += shift.by * (6 - 12 * t) / (length * length);
}

}  // namespace

Path::Path() {
  constexpr std::size_t ample = 48;
  steps_.reserve(ample);
}

void Path::restart(TrackPoint place, std::size_t stage, Vec2 position) {
  steps_.assign(1, {place.track, station_ - place.at, stage});
  current_ = 0;
  chord_ = &place.track->chord_at(place.at);
  chord_station_ = steps_.front().start + chord_->start;
  out_ = back_ = {};
  follow(position);
}

void Path::forget_before(double station) {
  while (current_ > 0 && steps_.front().end() < station) {
    steps_.erase(steps_.begin());
    --current_;
  }
}

bool Path::next_chord() {
  if (chord_ != &step().track->chords.back()) {
    ++chord_;
  } else if (current_ + 1 < steps_.size()) {
    chord_ = steps_[++current_].track->chords.data();
  } else {
    return false;
  }
  chord_station_ = step().start + chord_->start;
  return true;
}

void Path::join_centre(double length) {
  out_ = {};
  back_ = {.span = {station_, station_ + length}, .by = -offset_};
}

void Path::swerve(double offset, Span out, Span back) {
  out_ = {.span = out, .by = offset - offset_};
  back_ = {.span = back, .by = -offset};
}

Sideways Path::line(double station) const {
  Sideways line;
  add_remainder(line, out_, station);
  add_remainder(line, back_, station);
  return line;
}

Vec2 Path::point(double station) const {
  const Step* step = steps_.data();
  while (step != &steps_.back() && step->end() < station) ++step;
  const Chord& chord = step->track->chord_at(station - step->start);
  return chord.point(station - step->start) + right_of(chord.direction) * line(station).offset;
}

std::optional<Projection> Path::project(Vec3 point, Span stations, double range) const {
  constexpr double same_level = 3.5;
  constexpr double worth_a_leap = 4;
  Projection best;
  double least = range * range;
  for (const Step& step : steps_) {
    if (std::max(step.start, stations.from) > stations.to) break;
    if (step.end() < stations.from && &step != &steps_.back()) continue;
    const Chord* last = &step.track->chords.back();
    for (const Chord* chord = &step.track->chord_at(stations.from - step.start);
         chord <= last && step.start + chord->start <= stations.to; ++chord) {
      const Vec2 away = point.xy() - chord->from;
      const double along = dot(away, chord->direction);
      const double inside = std::clamp(along, 0.0, chord->length);
      const double offset = cross(chord->direction, away);
      const double squared = offset * offset + (along - inside) * (along - inside);
      if (squared >= least) {
        if (squared < least + worth_a_leap * worth_a_leap) continue;
        // The line needs at least this much of its length to come nearer than the best so far.
        const double leap = std::sqrt(squared) - std::sqrt(least);
        stations.from = std::max(stations.from, step.start + chord->start + chord->length + leap);
        if (stations.from > std::min(step.end(), stations.to)) break;
        while (chord < last && step.start + chord[1].start + chord[1].length < stations.from) ++chord;
        continue;
      }
      const double height = chord->height + chord->climb * inside;
      if (std::abs(point.z - height) > same_level) continue;
      least = squared;
      best = {
          .station = step.start + chord->start + along, .offset = offset, .chord = chord, .height = height};
    }
  }
  return best.chord ? std::optional(best) : std::nullopt;
}

}  // namespace roadtest::autopilot
