#include "autopilot/navigator.hpp"

#include <utility>

namespace roadtest::autopilot {
namespace {

/// A roaming vehicle's origin stops this far before the end of the road.
constexpr double dead_end_margin = 4;
/// A change is best finished this far before the next thing to do: another change, a stop line, the goal.
constexpr double settling_distance = 14;

PathEnd change_within(Span window, const Track& target) {
  return {.kind = PathEnd::Kind::lane_change,
          .station = std::max(window.from + 1, window.to - tightest_change),
          .window = window,
          .target = &target};
}

/// Where the lane is last wide enough for a car.
double usable_length(const Track& track) {
  for (std::size_t i = track.chords.size(); i-- > 0;) {
    if (track.chords[i].width >= narrowest_lane) return track.chords[i].start + track.chords[i].length;
  }
  return track.length;
}

/// A roaming vehicle chooses among the ways that appeal most.
int appeal(const Track* way) { return (way->endless ? 2 : 0) + (way->hairpin ? 0 : 1); }

/// The window less its last metres, as far as that leaves room for a change.
Span with_time_to_settle(Span window, double limit) {
  window.to = std::min(window.to, std::max(limit - settling_distance, window.from + tightest_change));
  return window;
}

}  // namespace

double Navigator::take_route(const Route& route, const Network& network, Path& path) {
  read_legs(route, network);
  widen_windows();
  end_.reset();
  const auto steps = path.ahead();
  std::size_t kept = 1;
  while (kept < std::min(steps.size(), stages_.size()) && !stages_[kept - 1].window &&
         steps[kept].track == stages_[kept].track)
    ++kept;
  for (std::size_t i = 0; i < kept; ++i) steps[i].stage = i;
  path.truncate(kept);
  return path.end();
}

void Navigator::read_legs(const Route& route, const Network& network) {
  stages_.clear();
  const RouteLeg* before = nullptr;
  for (const RouteLeg& leg : route.legs) {
    const Track& track = *network.track_of(leg.lane);
    const bool changes =
        before && std::ranges::count(network.map().lane(before->lane).successors, leg.lane) == 0;
    if (changes) {
      const double from = network.locate({before->lane, before->to_s}).at;
      const Track& left = *stages_.back().track;
      const double to = left.nearest(track.point(network.locate({leg.lane, leg.from_s}).at));
      stages_.back().window = Span{from, std::max(from, to)};
    }
    if (!before || changes || leg.lane == track.lanes.front()) stages_.push_back({&track, track.length});
    before = &leg;
  }
  stages_.back().leave_by = network.locate({route.legs.back().lane, route.legs.back().to_s}).at;
}

/// A route names one short stretch for each change. Traffic may call for any other that serves as well.
void Navigator::widen_windows() {
  for (std::size_t i = stages_.size() - 1; i-- > 0;) {
    Stage& stage = stages_[i];
    if (!stage.window) continue;
    const Stage& next = stages_[i + 1];
    const double limit = stage.track->nearest(next.track->point(next.leave_by));
    const Span planned = *stage.window;
    double most = planned.length();
    for (const Opening& opening : stage.track->openings) {
      const Span usable = with_time_to_settle(opening.span.within({0, limit}), limit);
      const double ahead = usable.to - std::max(usable.from, planned.from);
      if (opening.to != next.track || ahead < most) continue;
      most = ahead;
      stage.window = usable;
    }
    stage.leave_by = stage.window->to;
  }
}

void Navigator::roam() {
  skips_change_ = end_ && end_->kind == PathEnd::Kind::lane_change;
  stages_.clear();
  end_.reset();
}

void Navigator::append(Path& path) {
  if (stages_.empty()) return append_at_random(path);
  const Step last = path.steps().back();
  const Stage& stage = stages_[last.stage];
  if (last.stage + 1 == stages_.size()) {
    end_ = PathEnd{.kind = PathEnd::Kind::goal, .station = last.start + stage.leave_by};
  } else if (stage.window) {
    end_ = change_within(stage.window->shifted(last.start), *stages_[last.stage + 1].track);
  } else {
    path.append(*stages_[last.stage + 1].track, last.stage + 1);
  }
}

void Navigator::append_at_random(Path& path) {
  const Step last = path.steps().back();
  const Track& track = *last.track;
  if (const bool skips = std::exchange(skips_change_, false); track.way_out && !skips) {
    const Span window = with_time_to_settle(track.way_out->span, track.length);
    end_ = change_within(window.shifted(last.start), *track.way_out->to);
    return;
  }
  if (track.successors.empty()) {
    end_ = PathEnd{.kind = PathEnd::Kind::dead_end,
                   .station = last.start + usable_length(track) - dead_end_margin};
    return;
  }
  int best = 0;
  for (const Track* next : track.successors) best = std::max(best, appeal(next));
  std::size_t choice = random_.below(std::ranges::count(track.successors, best, appeal));
  for (const Track* next : track.successors) {
    if (appeal(next) == best && choice-- == 0) return path.append(*next, 0);
  }
}

std::optional<double> Navigator::return_by(const Path& path) const {
  if (stages_.empty()) return std::nullopt;
  return path.step().start + stages_[path.step().stage].leave_by - settling_distance;
}

std::size_t Navigator::admit_change(const Step& from, TrackPoint to) {
  end_.reset();
  if (stages_.empty()) return 0;
  const Stage stage = stages_[from.stage];
  if (stage.window && stages_[from.stage + 1].track == to.track) return from.stage + 1;
  const double limit = to.track->nearest(stage.track->point(stage.leave_by));
  Span window{to.at, limit};
  for (const Opening& opening : to.track->openings) {
    if (opening.to == stage.track && opening.span.contains(to.at)) window = opening.span.within(window);
  }
  window = with_time_to_settle(window, limit);
  // The stage before this one is behind the vehicle, so its place is free.
  const Stage detour{.track = to.track, .leave_by = window.to, .window = window};
  if (from.stage == 0) {
    stages_.insert(stages_.begin(), detour);
    return 0;
  }
  stages_[from.stage - 1] = detour;
  return from.stage - 1;
}

}  // namespace roadtest::autopilot
