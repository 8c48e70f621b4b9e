#include "autopilot/lookout.hpp"

#include <cmath>

#include "roadtest/geometry/polygon.hpp"

namespace roadtest::autopilot {
namespace {

/// The least room to the side with which it passes, and the room under which it passes slowly.
constexpr double vehicle_berth = 0.2;
constexpr double walker_berth = 0.3;
constexpr double tight_berth = 0.5;
constexpr double tight_speed = 5;
/// The gap that it leaves behind what is parked, from which it can still pull out.
constexpr double pulling_out_gap = 6;
/// What stands further than this to the side is not looked at closely.
constexpr double surely_clear = 1.5;
/// How many seconds before a walker would step into its way it takes notice.
constexpr double notice_on_the_road = 5;
constexpr double notice_off_the_road = 2.5;

}  // namespace

Leader Lookout::look(const Scene& scene, bool at_everyone) {
  if (!car_.options.ignore_vehicles) follow_tracks(scene);
  if (!at_everyone && !scene.has_strays()) return leader_;
  // No point of the path is further from its middle than half its length.
  const Span watched{path_.station(), std::max(front(), std::min(horizon_, path_.end() + car_.nose))};
  const Vec2 middle = path_.point(watched.middle());
  const double radius = watched.length() / 2 + car_.length();
  if (at_everyone) {
    world_.neighbours().for_each_within(middle, radius + scene.stray_reach(), [&](std::uint32_t actor) {
      if (id_at<ActorId>(actor) != car_.id) watch(scene.describe(world_, id_at<ActorId>(actor)));
    });
  } else {
    // A path strays from the straight line between its ends by only as much as its length allows.
    const Span whole{path_.station() - car_.tail, watched.to};
    const Segment beeline{path_.point(whole.from), path_.point(whole.to)};
    const double slack = whole.length() * whole.length() - distance_squared(beeline.from, beeline.to);
    const double bulge = path_.shifting() ? infinity : std::sqrt(std::max(slack, 0.0)) / 2;
    scene.for_each_stray(middle, radius, [&](const Stray& stray) {
      if (stray.actor != car_.id && distance(beeline, stray.box.centre.xy()) <= bulge + range_for(stray))
        watch(stray);
    });
  }
  return leader_;
}

void Lookout::follow_tracks(const Scene& scene) {
  Leader nearest;
  for (const Step& step : path_.ahead()) {
    if (step.start > horizon_ || step.start > front() + nearest.gap + design_length) break;
    const Span watched = Span{path_.station(), horizon_}.shifted(-step.start);
    scene.for_each_occupant(*step.track, watched,
                            [&](const Occupant& occupant) { consider(occupant, step.start, nearest); });
    for (const Box* object : step.track->obstacles)
      watch({.object = object, .kind = ActorKind::prop, .box = *object, .parked = true});
    for (const Fork& fork : step.track->forks) {
      if (watched.from > fork.shared) continue;
      Leader turning;
      scene.for_each_occupant(*fork.other, {watched.from, fork.shared}, [&](const Occupant& occupant) {
        if (occupant.span.from < fork.shared) consider(occupant, step.start, turning);
      });
      if (turning.exists()) keep_behind(turning);
    }
  }
  if (nearest.exists()) keep_behind(nearest);
}

void Lookout::consider(const Occupant& occupant, double start, Leader& nearest) {
  const double gap = start + occupant.span.from - front();
  if (gap >= nearest.gap || start + occupant.span.middle() <= path_.station()) return;
  if (occupant.actor == car_.id || occupant.kind == Occupant::Kind::loose) return;
  if (occupant.kind == Occupant::Kind::asking) {
    if (gap > 1 + braking_distance(car_.speed))
      pace_.follow(gap, 0, car_.options.min_gap, car_.options.headway);
    return;
  }
  nearest = {.gap = gap, .speed = occupant.speed, .car = occupant.car, .actor = occupant.actor};
}

void Lookout::keep_behind(const Leader& leader) {
  const bool may_pass =
      leader.parked && car_.options.overtakes && !car_.path.shifting() && &path_ == &car_.path;
  const double min_gap = may_pass ? std::max(car_.options.min_gap, pulling_out_gap) : car_.options.min_gap;
  if (leader.speed == 0 && !leader.car) {
    pace_.stop_after(leader.gap - min_gap);
  } else {
    pace_.follow(leader.gap, leader.speed, min_gap, car_.options.headway);
  }
  if (leader.gap < leader_.gap) leader_ = leader;
}

void Lookout::watch(const Stray& stray) {
  const bool walker = stray.kind == ActorKind::walker;
  if (walker ? car_.options.ignore_walkers : car_.options.ignore_vehicles) return;
  const auto sighting = sight(stray);
  if (!sighting) return;
  if (dot(stray.velocity, stray.velocity) < standstill * standstill) {
    watch_standing(stray, *sighting);
  } else if (walker) {
    watch_walker(stray, *sighting);
  } else {
    watch_vehicle(stray, *sighting);
  }
}

/// How far from the centre line a stray can be, and still matter.
double Lookout::range_for(const Stray& stray) const {
  if (stray.kind != ActorKind::walker) return infinity;
  const double line = path_.shifting() ? std::abs(path_.way_out().by) + std::abs(path_.way_back().by) : 0;
  const double swept = line + car_.half_size.y + car_.nose + stray.box.half_size.x + stray.box.half_size.y;
  return swept + std::max(surely_clear, notice_on_the_road * length(stray.velocity));
}

std::optional<Lookout::Sighting> Lookout::sight(const Stray& stray) const {
  const Box& box = stray.box;
  const double bottom = box.centre.z - box.half_size.z;
  const auto found = path_.project(with_z(box.centre.xy(), bottom), {path_.station() - car_.tail, horizon_},
                                   range_for(stray));
  if (!found) return std::nullopt;
  const bool overhead = bottom > found->height + 2 * car_.half_size.z + 1;
  if (overhead || box.centre.z + box.half_size.z < found->height - 1) return std::nullopt;

  const Vec2 forward = found->chord->direction;
  const Span stations = Span{found->station, found->station}.grown(half_extent_along(box, forward));
  if (stations.to < path_.station() || stations.from > horizon_) return std::nullopt;
  // The vehicle sweeps what lies between its lines before and after the stray, and its nose swings out.
  const double before = path_.line(std::max(stations.from - car_.tail, path_.station())).offset;
  const double after = path_.line(stations.to + car_.nose).offset;
  const double swing = car_.nose * car_.nose * std::clamp(found->chord->curvature, -0.2, 0.2);
  const Span swept =
      Span{std::min(before, after) - std::max(swing, 0.0), std::max(before, after) - std::min(swing, 0.0)}
          .grown(car_.half_size.y + half_extent_along(box, right_of(forward)));
  const double side = found->offset - swept.middle();
  return Sighting{.stations = stations,
                  .side_gap = std::abs(side) - swept.length() / 2,
                  .breadth = swept.length(),
                  .speed = dot(stray.velocity, forward),
                  .closing = cross(forward, stray.velocity) * (side < 0 ? 1 : -1)};
}

/// The origin keeps to the line, and the body points along where the line has just been.
Box Lookout::body_at(double station) const {
  const Vec2 origin = path_.point(station);
  const Vec2 forward = normalized(origin - path_.point(station - 0.6 * car_.length()));
  return {.centre = with_z(origin + forward * (car_.nose - car_.half_size.x), 0),
          .forward = forward,
          .half_size = car_.half_size};
}

/// Slides the vehicle's outline along the line, to find where it would come too near.
void Lookout::watch_standing(const Stray& stray, const Sighting& sighting) {
  constexpr double least_stride = 0.25;
  if (sighting.side_gap > surely_clear) return;
  const bool walker = stray.kind == ActorKind::walker;
  // What is already nearer than the berth is in the way only if it comes nearer still.
  const double present = separation(body_at(path_.station()), stray.box).gap;
  const double berth = std::min(walker ? walker_berth : vehicle_berth, present - 0.02);
  const double last = std::min(sighting.stations.to + car_.tail, horizon_);
  double narrowest = infinity;
  double station = std::max(path_.station(), sighting.stations.from - car_.nose - surely_clear);
  while (station < last) {
    const double gap = separation(body_at(station), stray.box).gap;
    if (gap < berth) {
      return keep_behind({.gap = station - path_.station() + std::max(gap, 0.0),
                          .actor = stray.actor,
                          .object = stray.object,
                          .parked = stray.parked,
                          .walker = walker});
    }
    narrowest = std::min(narrowest, gap);
    station += std::max(least_stride, (gap - berth) / 2);
  }
  if (narrowest < tight_berth) pace_.slow_to(tight_speed * tight_speed, sighting.stations.from - front());
}

bool Lookout::meets(const Sighting& sighting, double margin) const {
  const double enters = sighting.side_gap / sighting.closing;
  const double leaves = (sighting.side_gap + sighting.breadth) / sighting.closing;
  const double gaining = car_.speed - std::max(sighting.speed, 0.0);
  const double distance = sighting.stations.from - front();
  const double arrives = time_to_cover(distance, std::max(gaining, 0.0), car_.cruise);
  const double passes = (sighting.stations.to - path_.station() + car_.tail) / std::max(gaining, 1.0);
  return enters < passes + margin && leaves + margin > arrives;
}

void Lookout::watch_walker(const Stray& stray, const Sighting& sighting) {
  constexpr double least_closing = 0.3;
  constexpr double margin = 1.5;  // Seconds.
  const double gap = sighting.stations.from - front();
  const bool beside = sighting.stations.to < front();
  if (beside) {
    // To wait for someone who waits for the car to pass would be to wait for ever.
    constexpr double patience = 3;
    const bool steps_in = sighting.side_gap < walker_berth && sighting.closing > least_closing;
    if (steps_in && car_.stood < patience) pace_.stop_after(0);
    return;
  }
  bool in_the_way = sighting.side_gap < walker_berth;
  if (!in_the_way && sighting.closing > least_closing) {
    const double enters = sighting.side_gap / sighting.closing;
    const bool can_stop = braking_distance(car_.speed) < gap;
    const LaneId lane = world_.lane_position(stray.actor).waypoint.lane;
    const bool on_roadway = roadway_lanes.contains(world_.map().lane(lane).type);
    in_the_way = enters < (on_roadway ? notice_on_the_road : notice_off_the_road) &&
                 meets(sighting, on_roadway && can_stop ? 2 * margin : margin / 2);
  }
  if (!in_the_way) return;
  const double toward = std::min(sighting.speed, 0.0) * car_.speed / gentle_braking;
  keep_behind({.gap = gap + toward, .actor = stray.actor, .walker = true});
}

void Lookout::watch_vehicle(const Stray& stray, const Sighting& sighting) {
  constexpr double least_closing = 0.3;
  constexpr double cut_in_notice = 1.5;
  constexpr double margin = 1;
  if (sighting.stations.middle() < path_.station()) return;
  const Leader leader{.gap = sighting.stations.from - front(), .speed = sighting.speed, .actor = stray.actor};
  if (sighting.side_gap < vehicle_berth) return keep_behind(leader);
  // An autopilot shows where it is going. Of any other, only its course and speed tell.
  if (stray.autopilot || sighting.closing < least_closing) return;
  const bool coming = sighting.side_gap < sighting.closing * cut_in_notice ||
                      sighting.side_gap < braking_distance(sighting.closing);
  if (!coming) return;
  if (sighting.speed > sighting.closing) return keep_behind(leader);
  if (meets(sighting, margin)) pace_.stop_after(leader.gap - car_.options.min_gap);
}

bool heads_into_someone(const World& world, const Car& car) {
  constexpr double reaction_time = 0.4;
  const double reach =
      tight_berth + car.speed * reaction_time + braking_distance(car.speed, car.hard_braking);
  Box ahead = world.frame().body(car.id);
  ahead.centre += with_z(ahead.forward * (ahead.half_size.x + reach / 2), 0);
  ahead.half_size.x = reach / 2;
  bool touches = false;
  world.neighbours().for_each_within(ahead.centre.xy(), reach + design_length, [&](std::uint32_t actor) {
    touches = touches ||
              (id_at<ActorId>(actor) != car.id && touch(ahead, world.frame().body(id_at<ActorId>(actor))));
  });
  return touches;
}

}  // namespace roadtest::autopilot
